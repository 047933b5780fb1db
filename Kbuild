# SPDX-License-Identifier: GPL-2.0-only

# Out of tree there is no Kconfig to ask.
ifneq ($(KBUILD_EXTMOD),)
CONFIG_DRM_ACCEL_FOUNDRY_TT := m
CONFIG_DRM_ACCEL_FOUNDRY_TT_KAPI ?= y
ifeq ($(CONFIG_DRM_ACCEL_FOUNDRY_TT_KAPI),y)
CONFIG_DRM_ACCEL_FOUNDRY_TT_EXAMPLE := m
ccflags-y += -DCONFIG_DRM_ACCEL_FOUNDRY_TT_KAPI=1
endif
# "make clean" reads this file without the kernel's configuration.
ifdef CONFIG_MODULES
ifneq ($(firstword $(shell printf '%s\n' 6.12 $(VERSION).$(PATCHLEVEL) | sort -V)),6.12)
$(error foundry_tt needs Linux 6.12 or later, and this is $(VERSION).$(PATCHLEVEL))
else ifndef CONFIG_DRM_ACCEL
$(error foundry_tt needs a kernel built with CONFIG_DRM_ACCEL)
endif
endif
endif

subdir-ccflags-y := -I$(src) -I$(src)/include -I$(src)/include/uapi \
	-I$(src)/drivers/accel/foundry_tt

ftt-lib := $(addprefix lib/, arena.o cut.o elf.o grid.o interlude.o place.o plan.o reason.o \
	room.o tlb.o)
ftt-lib += $(patsubst $(src)/%.c,%.o,$(sort $(wildcard $(src)/lib/ops/*.c)))

include $(src)/include/foundry_tt/protocol.mk
CFLAGS_drivers/accel/foundry_tt/hw/boot.o := $(FTT_VERSION_FLAGS)

# The layers, from the hardware up. Each includes only those before it.
ftt-y := $(addprefix hw/, arc.o boot.o chip.o clock.o dma.o link.o noc.o)

ftt-y += $(addprefix exec/, account.o cards.o chunk.o code.o dump.o encode.o park.o \
	partition.o pool.o queue.o recover.o reset.o sched.o trace.o turn.o user.o)

ftt-y += $(addprefix mem/, evict.o heap.o memory.o overlap.o pages.o scrub.o)

ftt-y += $(addprefix file/, arena.o args.o bo.o client.o eviction.o group.o ioctl.o list.o op.o \
	mapping.o program.o submit.o)

ftt-$(CONFIG_DRM_ACCEL_FOUNDRY_TT_KAPI) += $(addprefix kapi/, dispatcher.o notifier.o service.o)

ftt-y += $(addprefix monitor/, admin.o debugfs.o fdinfo.o netlink.o notify.o sysfs.o usage.o)

ftt-y += drv.o params.o pci.o power.o

obj-$(CONFIG_DRM_ACCEL_FOUNDRY_TT) += foundry_tt.o
foundry_tt-y := $(ftt-lib) $(addprefix drivers/accel/foundry_tt/, $(ftt-y))

obj-$(CONFIG_DRM_ACCEL_FOUNDRY_TT_EXAMPLE) += samples/foundry_tt_example.o
# Only the rig asks for this one.
ifeq ($(CONFIG_DRM_ACCEL_FOUNDRY_TT_KAPI),y)
obj-$(FOUNDRY_TT_TEST) += tools/selftests/client/foundry_tt_test.o
endif

obj-$(CONFIG_DRM_ACCEL_FOUNDRY_TT_KUNIT_TEST) += $(if $(CONFIG_DRM_ACCEL_FOUNDRY_TT),,$(ftt-lib)) kunit/
