// SPDX-License-Identifier: GPL-2.0-only
/* UNARY and GATED: the functions, most of them in a second, cheaper form for results in bf16. */
#include "map.h"

/* INPUT outlasts the kit's functions. */
enum { T = 1, U, INPUT = 4 };

#define LOG2_E		(1 / FTT_LN_2)

static void multiply_lanes(void)
{
	tt_issue(TT_SFPMUL(X, X, FACTOR));
}

/* The product may overflow though the sum does not, and then half of each is added. */
static void scale_lanes(void)
{
	ftt_vector_move(INPUT, X);
	tt_issue(TT_SFPMAD(X, X, FACTOR, OFFSET));
	ftt_vector_constant(U, __builtin_inff());
	ftt_vector_abs(T, X);
	tt_issue(TT_SFPLE(U, T));
	ftt_vector_move(T, OFFSET);
	tt_issue(TT_SFPMULI(INPUT, FTT_BF16(0.5f)));
	tt_issue(TT_SFPMULI(T, FTT_BF16(0.5f)));
	tt_issue(TT_SFPMAD(X, INPUT, FACTOR, T));
	tt_issue(TT_SFPMULI(X, FTT_BF16(2)));
	ftt_vector_end_if();
}

static void neg_lanes(void)
{
	ftt_vector_negate(X, X);
}

static void abs_lanes(void)
{
	ftt_vector_abs(X, X);
}

/* A product's NaN is positive, and so the greater. */
static void relu_lanes(void)
{
	ftt_vector_mul(X, X, TT_ONE);
	tt_issue(TT_SFPSWAP(TT_ZERO, X));
}

/*
 * INPUT / (1 + e ^ (-slope * X)). The divisor is scaled down, since the quotient is still a normal
 * number where it overflows. That is undone in whichever factor cannot underflow from it.
 */
ftt_inline void times_sigmoid(double slope, enum ftt_precision precision)
{
	enum { DOWN = 8 };
	const float scale = 1.0f / (1 << DOWN);

	ftt_vector_power(-slope * LOG2_E, DOWN, precision);
	tt_issue(TT_SFPADDI(X, FTT_BF16(scale)));
	ftt_vector_invert(precision);
	tt_issue(TT_SFPGT(X, TT_ONE));
	tt_issue(TT_SFPMULI(X, FTT_BF16(scale)));
	ftt_vector_else();
	tt_issue(TT_SFPMULI(INPUT, FTT_BF16(scale)));
	ftt_vector_end_if();
	tt_issue(TT_SFPMUL(X, X, INPUT));
}

ftt_inline void silu(enum ftt_precision precision)
{
	ftt_vector_move(INPUT, X);
	times_sigmoid(1, precision);
}

/* 1 + tanh(u) is twice the sigmoid of 2u. The cubic is monic, so that it rounds only twice. */
ftt_inline void gelu_tanh(enum ftt_precision precision)
{
	const double cubic = 0.044715, root_of_two_over_pi = 0.797884560802865356;

	ftt_vector_move(INPUT, X);
	ftt_vector_horner(X, X, 1 / cubic, T);
	tt_issue(TT_SFPMUL(X, X, INPUT));
	times_sigmoid(2 * root_of_two_over_pi * cubic, precision);
}

/*
 * The normal distribution's tail beyond |x| is e ^ (-x^2 / 2) times a ratio, which a polynomial in
 * 1 / (1 + c|x|) gives with a small relative error, however thin the tail is.
 */
ftt_inline void gelu(enum ftt_precision precision)
{
	enum { RATIO = FACTOR };

	ftt_vector_move(INPUT, X);
	ftt_vector_abs(X, X);
	ftt_vector_constant(T, precision == FTT_FINE ? 0.3125f : 0.375f);
	tt_issue(TT_SFPMAD(X, X, T, TT_ONE));
	ftt_vector_invert(precision);
	if (precision == FTT_FINE) {
		ftt_vector_constant(RATIO, 0.0351814628f);
		ftt_vector_horner(RATIO, X, -0.135164067f, T);
		ftt_vector_horner(RATIO, X, 0.139203817f, T);
		ftt_vector_horner(RATIO, X, -0.00340587273f, T);
		ftt_vector_horner(RATIO, X, 0.104778409f, T);
		ftt_vector_horner(RATIO, X, 0.109872192f, T);
		ftt_vector_horner(RATIO, X, 0.124869481f, T);
		ftt_vector_horner(RATIO, X, 0.124664679f, T);
	} else {
		ftt_vector_constant(RATIO, -0.09075927734375f);
		ftt_vector_horner(RATIO, X, 0.2005615234375f, T);
		ftt_vector_horner(RATIO, X, 0.08331298828125f, T);
		ftt_vector_horner(RATIO, X, 0.1578369140625f, T);
		ftt_vector_horner(RATIO, X, 0.1490478515625f, T);
	}
	tt_issue(TT_SFPMUL(RATIO, RATIO, X));
	tt_issue(TT_SFPMUL(X, INPUT, INPUT));
	ftt_vector_power(-LOG2_E / 2, 0, precision);

	/* The tail itself underflows before its product with x does. */
	tt_issue(TT_SFPMUL(U, RATIO, INPUT));
	tt_issue(TT_SFPMAD_MINUS(T, RATIO, X, TT_ONE));
	tt_issue(TT_SFPMUL(X, X, U));
	tt_issue(TT_SFPSETCC_POSITIVE(INPUT));
	tt_issue(TT_SFPMUL(X, T, INPUT));
	ftt_vector_end_if();
}

ftt_inline void sigmoid(enum ftt_precision precision)
{
	ftt_vector_power(-LOG2_E, 0, precision);
	tt_issue(TT_SFPADDI(X, FTT_BF16(1)));
	ftt_vector_constant(T, __builtin_inff());
	tt_issue(TT_SFPLE(X, T));
	ftt_vector_invert(precision);
	ftt_vector_end_if();
}

ftt_inline void exponential(enum ftt_precision precision)
{
	ftt_vector_power(LOG2_E, 0, precision);
}

ftt_inline void logarithm(enum ftt_precision precision)
{
	ftt_vector_log_plus(TT_ZERO, precision);
}

static void sqrt_lanes(void)
{
	ftt_vector_sqrt();
}

static void rsqrt_lanes(void)
{
	ftt_vector_rsqrt();
}

#define DEFINE_BOTH(name)							\
	static void name##_lanes(void) { name(FTT_FINE); }			\
	static void coarse_##name##_lanes(void) { name(FTT_COARSE); }
#define BOTH(name)	{ name##_lanes, coarse_##name##_lanes }
#define ONLY(name)	{ name##_lanes, name##_lanes }

DEFINE_BOTH(silu)
DEFINE_BOTH(gelu)
DEFINE_BOTH(gelu_tanh)
DEFINE_BOTH(ftt_vector_tanh_to)
DEFINE_BOTH(sigmoid)
DEFINE_BOTH(exponential)
DEFINE_BOTH(logarithm)

static map_function *const functions[FTT_FUNCTIONS][2] = {
	[FTT_FUNCTION_SCALE] = ONLY(scale),
	[FTT_FUNCTION_NEG] = ONLY(neg),
	[FTT_FUNCTION_ABS] = ONLY(abs),
	[FTT_FUNCTION_RELU] = ONLY(relu),
	[FTT_FUNCTION_SILU] = BOTH(silu),
	[FTT_FUNCTION_GELU] = BOTH(gelu),
	[FTT_FUNCTION_GELU_TANH] = BOTH(gelu_tanh),
	[FTT_FUNCTION_TANH] = BOTH(ftt_vector_tanh_to),
	[FTT_FUNCTION_SIGMOID] = BOTH(sigmoid),
	[FTT_FUNCTION_EXP] = BOTH(exponential),
	[FTT_FUNCTION_LOG] = BOTH(logarithm),
	[FTT_FUNCTION_SQRT] = ONLY(sqrt),
	[FTT_FUNCTION_RSQRT] = ONLY(rsqrt),
};

static u32 apply(const struct ftt_op_plan *op, const struct part *part, u32 flags)
{
	u32 function = op->words[FTT_MAP_FUNCTION];
	bool coarse = op->format[FTT_CB_OUT] == FTT_TILE_BF16;

	if (function == FTT_FUNCTION_SCALE)
		flags |= MAP_SCALES;
	return map(op, part, flags, function == FTT_FUNCTION_SCALE && !op->words[FTT_MAP_OFFSET] ?
				    multiply_lanes : functions[function][coarse]);
}

u32 op_unary(const struct ftt_op_plan *op, const struct part *part)
{
	return apply(op, part, 0);
}

u32 op_gated(const struct ftt_op_plan *op, const struct part *part)
{
	return apply(op, part, MAP_TWO_INPUTS | MAP_TIMES_Y);
}
