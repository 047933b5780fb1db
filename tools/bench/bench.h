/* SPDX-License-Identifier: GPL-2.0-only */
/* What the benchmarks share. They run in the guest, and exit at the first error. */
#ifndef BENCH_H
#define BENCH_H

#include <stdbool.h>
#include <tt.h>

#define ARRAY_SIZE(a)	(sizeof(a) / sizeof(*(a)))
#define CLOCKS_PER_MICROSECOND 1350

/* The chip library's reply to a command, to be read with value(). */
struct reply {
	char text[1024];
};

extern int card;

void must(int err);
double seconds(void);
struct reply ask(const char *command);
double value(const struct reply *reply, const char *key);
struct tt_group group_of(uint32_t width, uint32_t height);
struct tt_buffer buffer_of(uint64_t size, enum drm_ftt_placement placement);
uint32_t list_of(const struct tt_group *group, const struct drm_ftt_op *ops, uint32_t count);
void run_list(const struct tt_group *group, uint32_t list);
void start_counting(void);
struct reply measure(const struct tt_group *group, uint32_t list);
double dram_percent(const struct reply *stats, double bytes);
double microseconds(const struct reply *stats);
void figure(const char *name, double result, const char *unit, const char *comparison,
	    double target, const char *kind, const char *reference);
__attribute__((format(printf, 4, 5)))
void untargeted(const char *name, double result, const char *reference, const char *unit, ...);

#define BF16	DRM_FTT_FORMAT_BF16
#define BFP8	DRM_FTT_FORMAT_BFP8
#define BFP4	DRM_FTT_FORMAT_BFP4
#define INT4	DRM_FTT_FORMAT_INT4

/* What a product is measured on. Its weights are stored as models have them, unless ``by_rows``. */
struct shape {
	uint32_t m, k, n;
	enum drm_ftt_format format;
	uint32_t width, height;
	bool by_rows;
};

/* A product as an op in a list: its clocks by the card's counters, and what the model counted. */
struct product {
	struct shape shape;
	double clocks;
	struct reply stats;
};

struct product measure_product(struct shape shape);
double size_of_weights(struct shape shape);
double busy_percent(const struct product *product);
double peak_percent(const struct product *product);
double teraflops(const struct product *product);

void bench_launch(void);
void bench_sharing(void);
void bench_memory(void);
void bench_matmul(void);
void bench_shapes(void);
void bench_llama(void);
void bench_attention(void);
void bench_rows(void);
void bench_calls(void);
void bench_calibration(const char *words);
void bench_seconds(void);
void bench_shape(int count, char **words);

#endif
