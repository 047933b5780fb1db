# SPDX-License-Identifier: GPL-2.0-only
# libtt, shared and static. A program in this tree includes <tt.h> and links $(LIBTT).

LIBTT := $(B)/lib/libtt.a
LIBTT_SONAME := libtt.so.1
LIBTT_OBJECTS := $(call objects,$(wildcard tools/libtt/*.c))

HOST_CFLAGS += -Itools/libtt
PRODUCT += $(LIBTT) $(B)/lib/$(LIBTT_SONAME) $(B)/lib/libtt.so

# Offsets for mmap() lie above 4 GiB, also for 32-bit callers.
$(LIBTT_OBJECTS): HOST_CFLAGS += -fPIC -fno-semantic-interposition -D_FILE_OFFSET_BITS=64 \
	-fopenmp-simd

$(LIBTT): $(LIBTT_OBJECTS)
	$(call say,AR)
	rm -f $@
	$(AR) rcsD $@ $^

$(B)/lib/$(LIBTT_SONAME): $(LIBTT_OBJECTS) tools/libtt/libtt.map
	$(call say,LD)
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(LIBTT_SONAME),-z,defs \
		-Wl,--version-script=tools/libtt/libtt.map $(LIBTT_OBJECTS) -o $@

$(B)/lib/libtt.so: $(B)/lib/$(LIBTT_SONAME)
	ln -sf $(LIBTT_SONAME) $@
