# SPDX-License-Identifier: GPL-2.0-only
# The simulated card: the chip model, and the bridge that shows it to a guest.

include $(wildcard tools/sim/model/build.mk)
