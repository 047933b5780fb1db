# SPDX-License-Identifier: GPL-2.0-only
# The tests. CHIP=library runs them on another chip library; SUITES='words' picks some by name.

.PHONY: test soak soak-timed soak-selftests soak-qemu soak-builds soak-rest kunit lint

test:
	tools/test/run $(SUITES)

soak:
	FTT_LONG=1 tools/test/run $(SUITES)

# The parts of soak. The last has every suite that the others lack.
soak-timed := load fuzz
soak-selftests := selftests
soak-qemu := qemu
soak-builds := kernels packaging in-kernel-page
soak-rest := $(addprefix -,$(soak-timed) $(soak-selftests) $(soak-qemu) $(soak-builds))

soak-timed soak-selftests soak-qemu soak-builds soak-rest:
	FTT_LONG=1 tools/test/run $($@)

kunit:
	tools/test/kunit

lint:
	tools/test/lint
