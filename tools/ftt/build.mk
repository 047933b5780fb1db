# SPDX-License-Identifier: GPL-2.0-only
# The ftt command, with the kernels of ftt check inside it. It checks images and ops with the
# driver's own code from lib/. "make digests" records the model's results for ftt check.

FTT_PACKAGES := json-c libnl-genl-3.0 ncursesw
FTT_OBJECTS := $(call objects,$(wildcard tools/ftt/*.c tools/ftt/check/*.c))
CHECK_KERNELS := $(FTT_OUT)tools/ftt/check/kernels
CHECK_IMAGES := $(addprefix $(CHECK_KERNELS)/,sum.brisc.elf misbehave.trisc1.elf \
	$(foreach program,add multiply,$(FTT_PROCESSORS:%=$(program).%.elf)))

PRODUCT += $(B)/bin/ftt

$(FTT_OBJECTS): HOST_CFLAGS += -D_FILE_OFFSET_BITS=64 -Wa,-I$(CHECK_KERNELS) \
	$(patsubst -I%,-isystem %,$(shell pkg-config --cflags-only-I $(FTT_PACKAGES)))

$(CHECK_IMAGES): FTT_CFLAGS += -s $(WERROR)
$(CHECK_IMAGES): $(wildcard tools/ftt/check/kernels/*.h)
$(call objects,tools/ftt/check/programs.c): $(CHECK_IMAGES)
$(CHECK_KERNELS)/sum.brisc.elf: kernels/examples/sum.c $(FTT_DEPS)
	$(call ftt_link,brisc,$(FTT_KIT)/kernel.lds.S,kernels/examples/sum.c)

$(B)/bin/ftt: $(FTT_OBJECTS) $(call objects,lib/elf.c lib/place.c) $(OP_TABLE) $(LIBTT)
	$(call say,LD)
	$(CC) $(CFLAGS) $(LDFLAGS) $(filter %.o,$^) $(LIBTT) $$(pkg-config --libs $(FTT_PACKAGES)) \
		-pthread -lm -o $@

TESTING += $(B)/bin/ftt-digests \
	$(foreach processor,brisc ncrisc,$(FTT_OUT)tools/test/ftt/probe.$(processor).elf)

$(B)/bin/ftt-digests: $(call objects,tools/test/ftt/digests.c tools/ftt/check/problem.c) $(LIBTT)
	$(call say,LD)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -lm -o $@

.PHONY: digests
digests:
	mkdir -p $(B)
	env -u CHIP tools/vm/run -- ftt-digests >$(B)/digests.h
	cp $(B)/digests.h tools/ftt/check/digests.h
