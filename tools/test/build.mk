# SPDX-License-Identifier: GPL-2.0-only
# The tests. CHIP=library runs them on another chip library; SUITES='words' picks some by name.

.PHONY: test soak kunit lint

test:
	tools/test/run $(SUITES)

soak:
	FTT_LONG=1 tools/test/run $(SUITES)

kunit:
	tools/test/kunit

lint:
	tools/test/lint
