# SPDX-License-Identifier: GPL-2.0-only
# The published experiments, with their kernel inside, for ftt-bench and for ftt check.

CALIBRATION_OBJECTS := $(call objects,$(wildcard tools/calibration/*.c))
CALIBRATION_IMAGES := $(patsubst %,$(FTT_OUT)tools/calibration/kernels/traffic.%.elf,brisc ncrisc)

$(CALIBRATION_IMAGES): FTT_STACK_CHECK := 0
$(CALIBRATION_IMAGES): FTT_CFLAGS += -s -Wshadow $(WERROR)
$(CALIBRATION_IMAGES): tools/calibration/experiment.h

$(CALIBRATION_OBJECTS): HOST_CFLAGS += -Wa,-I$(FTT_OUT)tools/calibration/kernels
$(call objects,tools/calibration/measure.c): $(CALIBRATION_IMAGES)

$(B)/bin/ftt $(B)/bin/ftt-bench: $(CALIBRATION_OBJECTS)
