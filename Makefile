# SPDX-License-Identifier: GPL-2.0-only
# The entry point of every build. Each part has a build.mk, which adds to
# PRODUCT (what is installed) and TESTING (what the rig and the tests need).
# Everything is written under build/.

B := build
# The kernel to build for: the running one if it has headers, else the rig's.
KDIR ?= $(or $(wildcard /lib/modules/$(shell uname -r)/build),lean)
CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wshadow -Wmissing-prototypes -Wno-unused-parameter $(WERROR)
HOST_CFLAGS = -std=gnu11 -D_GNU_SOURCE $(WARNINGS) -MMD -MP -Iinclude/uapi -idirafter include \
	$(CPPFLAGS) $(CFLAGS)

ifneq ($(V),1)
MAKEFLAGS += --silent
endif
say = printf '  %-8s%s\n' $(1) $@; mkdir -p $(@D)

# $(call objects,SOURCES): where the host objects of C sources go.
objects = $(patsubst %.c,$(B)/obj/%.o,$(1))

# The driver's table of ops, with its checks and planners, for programs on the host.
OP_TABLE := $(call objects,lib/plan.c lib/reason.c $(wildcard lib/ops/*.c))
$(OP_TABLE): HOST_CFLAGS += -Wno-missing-field-initializers

.DELETE_ON_ERROR:
.PHONY: all module product testing demo clean
all: product module

# The parts that others link with come first.
LIBRARIES := firmware/build.mk kernels/build.mk tools/libtt/build.mk tools/sim/build.mk
include $(LIBRARIES) $(filter-out $(LIBRARIES),$(wildcard tools/*/build.mk Documentation/build.mk))

product: $(PRODUCT)
testing: $(PRODUCT) $(TESTING)

module:
	tools/vm/module '$(KDIR)' >/dev/null

demo:
	tools/vm/run --cards 0 --no-load -- true </dev/null
	tools/vm/demo $(B)/demo

$(B)/obj/%.o: %.c
	$(call say,CC)
	$(CC) $(HOST_CFLAGS) -c $< -o $@

clean:
	rm -rf $(B)

-include $(if $(wildcard $(B)/obj),$(shell find $(B)/obj -name '*.d'))
