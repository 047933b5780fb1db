# SPDX-License-Identifier: GPL-2.0-only
# The ftt command. It checks images with the driver's own code from lib/.

FTT_PACKAGES := json-c libnl-genl-3.0 ncursesw
FTT_OBJECTS := $(call objects,$(wildcard tools/ftt/*.c))

PRODUCT += $(B)/bin/ftt

$(FTT_OBJECTS): HOST_CFLAGS += -D_FILE_OFFSET_BITS=64 \
	$(patsubst -I%,-isystem %,$(shell pkg-config --cflags-only-I $(FTT_PACKAGES)))

$(B)/bin/ftt: $(FTT_OBJECTS) $(call objects,lib/elf.c lib/place.c lib/reason.c) $(B)/lib/libtt.a
	$(call say,LD)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $$(pkg-config --libs $(FTT_PACKAGES)) -o $@

TESTING += $(foreach processor,brisc ncrisc,$(FTT_OUT)tools/test/ftt/probe.$(processor).elf)
