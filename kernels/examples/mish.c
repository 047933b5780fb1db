// SPDX-License-Identifier: MIT
/* The Mish activation: x * tanh(log(1 + exp(x))). */
#include <ftt/map.h>

FTT_MAP(1)
{
	ftt_vector_exp();
	ftt_vector_log1p();
	ftt_vector_tanh();
	ftt_vector_mul(FTT_X, FTT_X, FTT_A);
}
