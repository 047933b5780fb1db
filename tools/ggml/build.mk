# SPDX-License-Identifier: GPL-2.0-only
# "make ggml GGML_SRC=DIR": the backend for the ggml in DIR, a tree of ggml or of llama.cpp.
# ggml's ABI changes with each release, so each build has a GGML_OUT of its own.

GGML_OUT ?= $(B)/lib
GGML_ROOT := $(patsubst %/src/ggml-backend-impl.h,%,$(firstword $(wildcard \
	$(GGML_SRC)/src/ggml-backend-impl.h $(GGML_SRC)/ggml/src/ggml-backend-impl.h)))
GGML_VERSION ?= $(shell sed -n 's/^set.GGML_VERSION_\(MAJOR\|MINOR\|PATCH\) \([0-9]*\).*/\2/p' \
	$(GGML_ROOT)/CMakeLists.txt 2>/dev/null | paste -sd.)
GGML_CFLAGS = -isystem $(GGML_ROOT)/include -isystem $(GGML_ROOT)/src \
	-Wno-missing-field-initializers -DBUILT_FOR_GGML='"$(GGML_VERSION)"' \
	$(shell grep -qs mmap_support $(GGML_ROOT)/include/ggml-backend.h && echo -DHAS_MMAP_SUPPORT)
GGML_OBJECTS := $(patsubst tools/ggml/%.c,$(GGML_OUT)/ggml-ftt/%.o,$(wildcard tools/ggml/*.c))

.PHONY: ggml ggml-check
ggml: $(GGML_OUT)/libggml-ftt.so

ggml-check:
	$(if $(GGML_ROOT),,$(error GGML_SRC must name the source tree of your ggml or llama.cpp))
	$(if $(GGML_VERSION),,$(error $(GGML_ROOT) does not state its version: set GGML_VERSION))

# This changes whenever the objects were built for another ggml.
$(GGML_OUT)/ggml-ftt/built-for: ggml-check
	mkdir -p $(@D)
	{ echo $(GGML_VERSION); cat $(GGML_ROOT)/include/*.h $(GGML_ROOT)/src/ggml*-impl.h | cksum; } >$@.new
	cmp -s $@.new $@ && rm $@.new || mv $@.new $@

$(GGML_OUT)/ggml-ftt/%.o: tools/ggml/%.c $(GGML_OUT)/ggml-ftt/built-for
	$(call say,CC)
	$(CC) $(HOST_CFLAGS) $(GGML_CFLAGS) -fPIC -fopenmp -fvisibility=hidden -c $< -o $@

# ggml's own functions come from the program that loads the backend.
$(GGML_OUT)/libggml-ftt.so: $(GGML_OBJECTS) $(LIBTT)
	$(call say,LD)
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,--exclude-libs,ALL $^ -fopenmp -lm -o $@

-include $(wildcard $(GGML_OUT)/ggml-ftt/*.d)
