# SPDX-License-Identifier: GPL-2.0-only
# The example kernels, which the selftests run.

TESTING += $(addprefix $(FTT_OUT)kernels/examples/,hello.brisc.elf mish.ftt sum.brisc.elf \
	$(FTT_PROCESSORS:%=squares.%.elf))
