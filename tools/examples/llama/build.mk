# SPDX-License-Identifier: GPL-2.0-only
# tt-llama, and the program through which tests see its logits.

LLAMA := tools/examples/llama
LLAMA_OBJECTS := $(call objects,$(filter-out %/main.c,$(wildcard $(LLAMA)/*.c)))

PRODUCT += $(B)/bin/tt-llama
TESTING += $(B)/bin/llama-logits

$(LLAMA_OBJECTS): HOST_CFLAGS += -D_FILE_OFFSET_BITS=64

$(B)/bin/ftt-bench: $(LLAMA_OBJECTS)
$(B)/bin/tt-llama: $(call objects,$(LLAMA)/main.c) $(LLAMA_OBJECTS) $(LIBTT)
$(B)/bin/llama-logits: $(call objects,$(LLAMA)/test/logits.c) $(LLAMA_OBJECTS) $(LIBTT)
$(B)/bin/tt-llama $(B)/bin/llama-logits:
	$(call say,LD)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -lm -o $@
