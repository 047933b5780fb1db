# SPDX-License-Identifier: GPL-2.0-only

# Out of tree there is no Kconfig to ask.
ifneq ($(KBUILD_EXTMOD),)
CONFIG_DRM_ACCEL_FOUNDRY_TT := m
CONFIG_DRM_ACCEL_FOUNDRY_TT_EXAMPLE := m
# "make clean" reads this file without the kernel's configuration.
ifdef CONFIG_MODULES
ifneq ($(firstword $(shell printf '%s\n' 6.12 $(VERSION).$(PATCHLEVEL) | sort -V)),6.12)
$(error foundry_tt needs Linux 6.12 or later, and this is $(VERSION).$(PATCHLEVEL))
else ifndef CONFIG_DRM_ACCEL
$(error foundry_tt needs a kernel built with CONFIG_DRM_ACCEL)
endif
endif
endif

subdir-ccflags-y := -I$(src) -I$(src)/include -I$(src)/include/uapi

ftt-lib := $(addprefix lib/, arena.o elf.o grid.o op.o place.o plan.o reason.o tlb.o)

# The layers, from the hardware up. Each calls only those before it.
ftt-hardware := params.o dma.o noc.o arc.o boot.o chip.o
ftt-execution := slabs.o commands.o queue.o pool.o usage.o group.o trace.o
ftt-services := cards.o scrub.o dispatcher.o service.o
ftt-objects := client.o heap.o lease.o pages.o buffer.o bump.o program.o list.o
ftt-policy := submit.o dump.o recover.o reset.o
ftt-edges := ioctl.o netlink.o notify.o sysfs.o show.o drv.o

obj-$(CONFIG_DRM_ACCEL_FOUNDRY_TT) += foundry_tt.o
foundry_tt-y := $(ftt-lib) $(addprefix drivers/accel/foundry_tt/, $(ftt-hardware) \
	$(ftt-execution) $(ftt-services) $(ftt-objects) $(ftt-policy) $(ftt-edges))

obj-$(CONFIG_DRM_ACCEL_FOUNDRY_TT_EXAMPLE) += samples/foundry_tt_example.o
# Only the rig asks for this one.
obj-$(FOUNDRY_TT_TEST) += tools/selftests/client/foundry_tt_test.o

obj-$(CONFIG_DRM_ACCEL_FOUNDRY_TT_KUNIT_TEST) += $(if $(CONFIG_DRM_ACCEL_FOUNDRY_TT),,$(ftt-lib)) kunit/
