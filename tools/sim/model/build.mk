# SPDX-License-Identifier: GPL-2.0-only
# The chip model. Link-time optimisation lets its many small files inline into one another.

MODEL_OBJECTS := $(call objects,$(wildcard tools/sim/model/*.c))
MODEL_CFLAGS := -O3 -flto -fno-trapping-math -fPIC -fvisibility=hidden -fno-strict-aliasing

$(MODEL_OBJECTS): HOST_CFLAGS += $(MODEL_CFLAGS)

$(B)/lib/libftt-model.so: $(MODEL_OBJECTS)
	$(call say,LD)
	$(CC) $(CFLAGS) $(MODEL_CFLAGS) -flto-partition=one $(LDFLAGS) -shared -Wl,-z,defs \
		-Wl,-soname,$(@F) $^ -o $@

TESTING += $(B)/lib/libftt-model.so

$(B)/bin/ftt-model-test: $(call objects,$(wildcard tools/sim/model/test/*.c)) \
			 $(B)/lib/libftt-model.so
	$(call say,LD)
	$(CC) $(LDFLAGS) -Wl,-rpath,'$$ORIGIN/../lib' $^ -o $@

TESTING += $(B)/bin/ftt-model-test
