# SPDX-License-Identifier: GPL-2.0-only
# The fuzzers. "make fuzz" shares FUZZ_SECONDS among them.

FUZZ_SECONDS ?= 600
FUZZ_CC ?= clang
FUZZ_FLAGS := -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all

fuzz_elf := lib/elf.c lib/place.c
fuzz_op := lib/plan.c $(wildcard lib/ops/*.c)
fuzz_npy := tools/ftt/npy.c
fuzz_dump := tools/ftt/dump.c tools/ftt/text.c lib/place.c

.PHONY: fuzz
fuzz:
	tools/fuzz/run $(FUZZ_SECONDS)

$(B)/fuzz/%: tools/fuzz/%.c \
		$(wildcard lib/* lib/ops/* include/*/* include/uapi/*/* tools/ftt/* tools/fuzz/*.h)
	$(call say,FUZZ)
	$(FUZZ_CC) -std=gnu11 -D_GNU_SOURCE -Wall -Iinclude/uapi -Itools/libtt -idirafter include \
		$(FUZZ_FLAGS) $< $(fuzz_$*) lib/reason.c -o $@
