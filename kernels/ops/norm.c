// SPDX-License-Identifier: GPL-2.0-only
/*
 * RMS_NORM and LAYER_NORM. Squares span twice the range of fp32, and each has its own way round.
 *
 * RMS_NORM sums them twice in one pass: as they are, and after scaling the values down. If epsilon
 * is too small to hide what underflows, another pass sums them scaled up. At least one sum neither
 * overflows nor loses anything that matters, and the row's factor comes from that.
 *
 * LAYER_NORM first finds the power of two that brings a row near one. Its second pass finds the
 * mean, and its third the variance about that, and what the mean lost in rounding. So the size of
 * the mean costs no precision, and a constant row has no deviation at all.
 */
#include "sweep.h"

#define ROOT_OF_SCALE	0x1p40f
#define SCALE		(ROOT_OF_SCALE * ROOT_OF_SCALE)
/* The plain sum is used if its mean, with epsilon, lies between these. */
#define LEAST_PLAIN	0x1p-80f
#define MOST_PLAIN	0x1p126f

/*
 * No normalised value exceeds the root of the longest row. Where there is a bias they are this much
 * smaller until it has been added, so that no product overflows that the bias would bring back.
 */
#define HEADROOM	0x1p11f

enum { X };

static void open_norm(struct sweep *sweep, const struct ftt_op_plan *op, const struct part *part)
{
	sweep_open(sweep, op, part);
	if (ON_MATH && !(sweep->flags & FTT_SWEEP_HAS_B))
		ftt_for_each_place(place, sweep->flow.exact.places)
			ftt_vector_store(TT_ONE, SWEEP_B + place);
}

/* Turns X, a mean square, into the factor that normalises its row. */
static void invert(const struct sweep *sweep)
{
	ftt_vector_rsqrt();
	if (sweep->flags & FTT_SWEEP_HAS_C)
		tt_issue(TT_SFPMULI(X, FTT_BF16(1 / HEADROOM)));
}

ftt_inline void add_bias(u32 place)
{
	enum { BIAS = 1, FACTOR };

	ftt_vector_load(BIAS, place);
	ftt_vector_constant(FACTOR, 1 / HEADROOM);
	tt_issue(TT_SFPMAD(X, BIAS, FACTOR, X));
	tt_issue(TT_SFPMULI(X, FTT_BF16(HEADROOM)));
}

/* Sets register 1 to epsilon times the square of register 2. */
static void scale_epsilon(const struct sweep *sweep)
{
	sweep_word(sweep, 1, FTT_SWEEP_PARAMETER);
	tt_issue(TT_SFPMUL(1, 1, 2));
	ftt_vector_mul(1, 1, 2);
}

/* Registers that hold their value for a group of rows. */
enum { SQUARES_SCALE = 6, SAFE_FACTOR };

static __attribute__((__noinline__)) void add_squares(u32 columns)
{
	enum { SCALED = 1 };

#pragma GCC unroll 4
	for (u32 i = 0; i < FTT_VECTOR_QUARTERS; i++) {
		sweep_skip_padding(columns, ftt_vector_place(0, 0, i));
		ftt_vector_load(X, SWEEP_A + ftt_vector_place(0, 0, i));
		tt_issue(TT_SFPMUL(SCALED, X, SQUARES_SCALE));
		tt_issue(TT_SFPMAD(FIRST, X, X, FIRST));
		tt_issue(TT_SFPMAD(SECOND, SCALED, SCALED, SECOND));
	}
}

static void add_plain_and_smaller(const struct sweep *sweep, u32 back, u32 columns)
{
	ftt_vector_constant(SQUARES_SCALE, 1 / SCALE);
	add_squares(columns);
}

static void add_plain_and_larger(const struct sweep *sweep, u32 back, u32 columns)
{
	ftt_vector_constant(SQUARES_SCALE, SCALE);
	add_squares(columns);
}

/* Turns the sums of squares into means plus epsilon. Register 2 has the scale of the second. */
static void find_means(const struct sweep *sweep)
{
	enum { EPSILON = 1, RECIPROCAL };

	scale_epsilon(sweep);
	sweep_word(sweep, RECIPROCAL, FTT_SWEEP_RECIPROCAL);
	tt_issue(TT_SFPMAD(SECOND, SECOND, RECIPROCAL, EPSILON));
	sweep_word(sweep, EPSILON, FTT_SWEEP_PARAMETER);
	tt_issue(TT_SFPMAD(FIRST, FIRST, RECIPROCAL, EPSILON));
}

/* A row's factor may lie outside fp32, so it is the product of FIRST and SECOND. */
static void find_rms_factors(const struct sweep *sweep, bool has_larger)
{
	enum { LIMIT = 1, PLAIN };

	ftt_vector_constant(2, 1 / SCALE);
	find_means(sweep);
	ftt_vector_move(PLAIN, FIRST);
	ftt_vector_move(X, FIRST);
	ftt_vector_constant(FIRST, 1);
	ftt_vector_constant(LIMIT, MOST_PLAIN);
	ftt_vector_if_less(LIMIT, PLAIN);
	ftt_vector_move(X, SECOND);
	ftt_vector_constant(FIRST, 1 / ROOT_OF_SCALE);
	ftt_vector_end_if();
	if (has_larger) {
		ftt_vector_constant(LIMIT, LEAST_PLAIN);
		ftt_vector_if_less(PLAIN, LIMIT);
		ftt_vector_load(X, SWEEP_SAVED(0));
		ftt_vector_constant(FIRST, ROOT_OF_SCALE);
		ftt_vector_end_if();
	}
	invert(sweep);
	tt_issue(TT_SFPMUL(SECOND, X, FIRST));
	/* Beside an infinity, finite values become zero whatever their weights. */
	ftt_vector_if_zero(X);
	ftt_vector_constant(FIRST, 0);
	ftt_vector_end_if();
	sweep_spread(sweep, SWEEP_PAIR(0));
}

/*
 * A value that is tiny beside its row underflows when it is normalised, though a large weight
 * would bring it back. There the weight is applied first, to a factor that cannot overflow it.
 */
ftt_inline void weigh(u32 quarter, u32 back)
{
	enum { NORMAL = 1, WEIGHTED, WEIGHT };

	ftt_vector_load(X, SWEEP_A + quarter);
	tt_push(TT_SFPLOAD(WEIGHT, SWEEP_B + quarter) - back);
	tt_issue(TT_SFPMUL(NORMAL, X, FIRST));
	tt_issue(TT_SFPMUL(WEIGHTED, WEIGHT, SAFE_FACTOR));
	tt_issue(TT_SFPMUL(NORMAL, NORMAL, SECOND));
	tt_issue(TT_SFPMUL(WEIGHTED, WEIGHTED, X));
	tt_issue(TT_SFPMUL(X, NORMAL, WEIGHT));
	ftt_vector_abs(NORMAL, NORMAL);
	ftt_vector_if_zero(NORMAL);
	tt_issue(TT_SFPMUL(X, WEIGHTED, SECOND));
	ftt_vector_end_if();
}

static void scale_by_rms(const struct sweep *sweep, u32 out)
{
	const struct ftt_exact exact = sweep->flow.exact;
	const bool has_bias = sweep->flags & FTT_SWEEP_HAS_C;

	sweep_for_each_group(back, sweep) {
		sweep_load_pair(FIRST, SECOND, SWEEP_PAIR(0));
		ftt_vector_move(SAFE_FACTOR, FIRST);
		tt_issue(TT_SFPSWAP(SAFE_FACTOR, TT_ONE));
#pragma GCC unroll 4
		for (u32 i = 0; i < FTT_VECTOR_QUARTERS; i++) {
			const u32 quarter = ftt_vector_place(0, 0, i);

			weigh(quarter, back);
			if (__builtin_expect(has_bias, 0))
				add_bias(SWEEP_C + quarter - back);
			ftt_exact_store(&exact, out + quarter);
		}
	}
}

u32 op_rms_norm(const struct ftt_op_plan *op, const struct part *part)
{
	const bool needs_larger = op->words[FTT_SWEEP_PARAMETER] < FTT_LEAST_PLAIN_EPSILON;
	struct sweep sweep;

	open_norm(&sweep, op, part);
	for (u32 left = part->rows; left; left--) {
		if (needs_larger)
			sweep_pass(&sweep, BY_SUM, MATH_ONLY(add_plain_and_larger));
		if (needs_larger && ON_MATH) {
			ftt_vector_constant(2, SCALE);
			find_means(&sweep);
			ftt_vector_store(SECOND, SWEEP_SAVED(0));
		}
		sweep_pass(&sweep, BY_SUM, MATH_ONLY(add_plain_and_smaller));
		if (ON_MATH)
			find_rms_factors(&sweep, needs_larger);
		sweep_write(&sweep, MATH_ONLY(scale_by_rms));
	}
	return flow_close(&sweep.flow);
}

/* Has the next pass measure from SECOND, after scaling by FIRST. */
static void set_centre(const struct sweep *sweep)
{
	ftt_vector_store(FIRST, SWEEP_SAVED(0));
	ftt_vector_store(SECOND, SWEEP_SAVED(1));
	sweep_spread(sweep, SWEEP_PAIR(0));
}

/*
 * Brings the larger of a row's largest magnitude and the root of epsilon between 2 and 4, and takes
 * its greatest element for the centre. A row that is not finite gets a scale of zero, and so NaN.
 */
static void choose_scale(const struct sweep *sweep, u32 epsilon)
{
	ftt_vector_set(X,
		       epsilon ? (epsilon + ftt_float_bits(1)) / 2 : ftt_float_bits(__FLT_MIN__));
	ftt_vector_sort(SECOND, X);
	tt_issue(TT_SFPCLEARMAN(X, X));
	ftt_vector_constant(SECOND, __builtin_inff());
	tt_issue(TT_SFPISUB(X, SECOND));
	tt_issue(TT_SFPMUL(SECOND, FIRST, X));
	ftt_vector_move(FIRST, X);
	set_centre(sweep);
}

static void find_mean(const struct sweep *sweep)
{
	sweep_word(sweep, X, FTT_SWEEP_RECIPROCAL);
	ftt_vector_load(SECOND, SWEEP_SAVED(1));
	tt_issue(TT_SFPMAD(SECOND, FIRST, X, SECOND));
	ftt_vector_load(FIRST, SWEEP_SAVED(0));
	set_centre(sweep);
}

/* Finds what is left of the mean, and the factor. */
static void find_layer_factors(const struct sweep *sweep, u32 epsilon)
{
	enum { EPSILON = 1, OTHER };

	sweep_word(sweep, X, FTT_SWEEP_RECIPROCAL);
	tt_issue(TT_SFPMUL(FIRST, FIRST, X));
	tt_issue(TT_SFPMUL(X, SECOND, X));
	tt_issue(TT_SFPMAD_MINUS(X, FIRST, FIRST, X));
	ftt_vector_load(OTHER, SWEEP_SAVED(0));
	scale_epsilon(sweep);
	/* However large a constant row is, its epsilon must not vanish. */
	ftt_vector_set(OTHER, epsilon ? ftt_float_bits(__FLT_MIN__) : 0);
	ftt_vector_sort(OTHER, EPSILON);
	ftt_vector_add(X, X, EPSILON);
	invert(sweep);
	ftt_vector_move(SECOND, X);
	sweep_spread(sweep, SWEEP_PAIR(1));
}

static void scale_by_deviation(const struct sweep *sweep, u32 out)
{
	enum { WEIGHT = 1, POWER = 4, CENTRE, REST, FACTOR };
	const struct ftt_exact exact = sweep->flow.exact;
	const bool has_bias = sweep->flags & FTT_SWEEP_HAS_C;

	sweep_for_each_group(back, sweep) {
		sweep_load_pair(POWER, CENTRE, SWEEP_PAIR(0));
		sweep_load_pair(REST, FACTOR, SWEEP_PAIR(1));
		ftt_vector_negate(CENTRE, CENTRE);
		ftt_for_each_place(quarter, FTT_PLACE_QUARTERS) {
			ftt_vector_load(X, SWEEP_A + quarter);
			tt_issue(TT_SFPMAD(X, X, POWER, CENTRE));
			tt_issue(TT_SFPMAD_MINUS(X, REST, TT_ONE, X));
			ftt_vector_load(WEIGHT, SWEEP_B + quarter - back);
			tt_issue(TT_SFPMUL(X, X, FACTOR));
			tt_issue(TT_SFPMUL(X, X, WEIGHT));
			if (has_bias)
				add_bias(SWEEP_C + quarter - back);
			ftt_exact_store(&exact, out + quarter);
		}
	}
}

u32 op_layer_norm(const struct ftt_op_plan *op, const struct part *part)
{
	const u32 epsilon = op->words[FTT_SWEEP_PARAMETER];
	struct sweep sweep;

	open_norm(&sweep, op, part);
	for (u32 left = part->rows; left; left--) {
		sweep_pass(&sweep, BY_MAX, MATH_ONLY(sweep_extremes));
		if (ON_MATH)
			choose_scale(&sweep, epsilon);
		sweep_pass(&sweep, BY_SUM, MATH_ONLY(sweep_deviations));
		if (ON_MATH)
			find_mean(&sweep);
		sweep_pass(&sweep, BY_SUM, MATH_ONLY(sweep_deviations));
		if (ON_MATH)
			find_layer_factors(&sweep, epsilon);
		sweep_write(&sweep, MATH_ONLY(scale_by_deviation));
	}
	return flow_close(&sweep.flow);
}
