# SPDX-License-Identifier: GPL-2.0-only
# The examples. Only the suite that runs the Rust one builds it, since nothing else needs rustc.

TESTING += $(B)/examples/matmul

$(B)/examples/matmul: $(call objects,tools/examples/matmul.c) $(B)/lib/libtt.a
	$(call say,LD)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -o $@

$(B)/examples/matmul-rust: tools/examples/rust/matmul.rs
	$(call say,RUSTC)
	MAKEFLAGS= rustc --edition 2021 -O $< -o $@

include $(wildcard tools/examples/*/build.mk)
