# SPDX-License-Identifier: GPL-2.0-only
# The tests. CHIP=library runs them on another chip library; SUITES='words' picks some by name.

SOAK_PARTS := $(addprefix soak-,timed selftests qemu builds llama accuracy)
.PHONY: test soak $(SOAK_PARTS) soak-rest kunit lint

test:
	tools/test/run $(SUITES)

soak:
	FTT_LONG=1 tools/test/run $(SUITES)

# The parts of soak. The last has every suite that the others lack.
soak-timed := load fuzz
soak-selftests := selftests
soak-qemu := qemu
soak-builds := kernels packaging in-kernel-page
soak-llama := llama-cpp ggml
soak-accuracy := accuracy
soak-rest := $(addprefix -,$(foreach part,$(SOAK_PARTS),$($(part))))

$(SOAK_PARTS) soak-rest:
	FTT_LONG=1 tools/test/run $($@)

kunit:
	tools/test/kunit

lint:
	tools/test/lint
