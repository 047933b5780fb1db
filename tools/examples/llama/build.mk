# SPDX-License-Identifier: GPL-2.0-only
# tt-llama, with its kernels inside it, and the program through which tests see its logits.

LLAMA := tools/examples/llama
LLAMA_OBJECTS := $(call objects,$(filter-out %/main.c,$(wildcard $(LLAMA)/*.c)))
LLAMA_IMAGES := $(addprefix $(FTT_OUT)$(LLAMA)/kernels/,embed.brisc.elf \
	$(foreach program,rope attention silu,$(FTT_PROCESSORS:%=$(program).%.elf)))

PRODUCT += $(B)/bin/tt-llama
TESTING += $(B)/bin/llama-logits

# Every token fetches each image several times, so they are kept small.
$(LLAMA_IMAGES): FTT_STACK_CHECK := 0
$(LLAMA_IMAGES): FTT_CFLAGS += -s -Wshadow $(WERROR)
$(LLAMA_IMAGES): $(wildcard $(LLAMA)/kernels/*.h)

$(LLAMA_OBJECTS): HOST_CFLAGS += -D_FILE_OFFSET_BITS=64 -Wa,-I$(FTT_OUT)$(LLAMA)/kernels
$(call objects,$(LLAMA)/programs.c): $(LLAMA_IMAGES)

$(B)/bin/ftt-bench: $(LLAMA_OBJECTS)
$(B)/bin/tt-llama: $(call objects,$(LLAMA)/main.c) $(LLAMA_OBJECTS) $(LIBTT)
$(B)/bin/llama-logits: $(call objects,$(LLAMA)/test/logits.c) $(LLAMA_OBJECTS) $(LIBTT)
$(B)/bin/tt-llama $(B)/bin/llama-logits:
	$(call say,LD)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -lm -o $@
