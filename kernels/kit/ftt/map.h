/* SPDX-License-Identifier: MIT */
/*
 * Makes a whole program of one element-wise function. The cores take tiles in turn: BRISC reads
 * them, the TRISCs convert them and apply the function, and NCRISC writes the results.
 */
#ifndef FTT_MAP_H
#define FTT_MAP_H

#include <ftt/buffer.h>
#include <ftt/cb.h>
#include <ftt/exact.h>
#include <ftt/print.h>

/* The registers that hold the inputs, in fp32. FTT_X starts as FTT_A, and ends as the result. */
enum { FTT_X = 0, FTT_A = 4, FTT_B, FTT_C };

#define FTT_MAP_VERSION		1
#define FTT_MAP_INPUTS		3
#define FTT_MAP_PARAMS		4
/* What the program returns if a tensor reaches past the end of its buffer. */
#define FTT_MAP_TOO_SMALL	1

/* Dst holds two tiles' inputs, so that one is packed while the next is computed. */
#define FTT_MAP_HALF_TILES	4

/* Print this many rows and columns of each core's first tiles. */
#ifndef FTT_MAP_PRINT
#define FTT_MAP_PRINT		0
#endif

/* Its arguments, as libtt gives them. Operand 0 is the result, and each has its circular buffer. */
struct ftt_map_args {
	u32 tiles;
	u32 last_elements;		/* in the last tile */
	u8 format[1 + FTT_MAP_INPUTS];
	u32 param[FTT_MAP_PARAMS];
	const struct ftt_buffer *operand[1 + FTT_MAP_INPUTS];
};

#define ftt_map_args	((const struct ftt_map_args *)FTT_L1_ARGS(FTT_PROCESSOR))

/**
 * ftt_map_param() - Set a register to a number that the program was launched with.
 * @reg: The register.
 * @n: Which of them, from 0 to 3. Those that were not given are zero.
 */
ftt_inline void ftt_map_param(u32 reg, u32 n)
{
	ftt_vector_set(reg, ftt_map_args->param[n]);
}

#define ftt_map_for_each_tile(tile) \
	for (u32 tile = ftt_core_index(); tile < ftt_map_args->tiles; tile += ftt_group->cores)

/* How much of an operand's tile there is. */
ftt_inline u32 ftt_map_bytes(const struct ftt_cb *cb, u32 tile)
{
	if (tile + 1 < ftt_map_args->tiles)
		return cb->page_bytes;
	return cb->page_bytes / (FTT_TILE_DIM * FTT_TILE_DIM) * ftt_map_args->last_elements;
}

/* Every processor asks first, so that nothing is written if anything is amiss. */
static inline bool ftt_map_fits(u32 inputs)
{
	u32 last = ftt_map_args->tiles - 1;

	for (u32 i = 0; i <= inputs; i++) {
		struct ftt_cb cb = ftt_cb_open(i);

		if ((u64)last * cb.page_bytes + ftt_map_bytes(&cb, last) >
		    ftt_map_args->operand[i]->bytes)
			return false;
	}
	return true;
}

ftt_inline void ftt_map_show(u32 operand, u32 tile, u32 page)
{
	static const char *const names[] = { "the result", "a", "b", "c" };

	if (!FTT_MAP_PRINT || tile != ftt_core_index())
		return;
	ftt_printf("tile %u of %s\n", tile, names[operand]);
	ftt_print_tile(page, ftt_map_args->format[operand], 0, FTT_MAP_PRINT, 0, FTT_MAP_PRINT);
}

static inline void ftt_map_read(struct ftt_cb *cbs, u32 inputs)
{
	ftt_map_for_each_tile(tile) {
		u32 pages[1 + FTT_MAP_INPUTS];

		for (u32 i = 1; i <= inputs; i++) {
			pages[i] = ftt_cb_reserve(&cbs[i]);
			ftt_read(ftt_map_args->operand[i], (u64)tile * cbs[i].page_bytes, pages[i],
				 ftt_map_bytes(&cbs[i], tile));
		}
		ftt_read_wait();
		for (u32 i = 1; i <= inputs; i++) {
			ftt_map_show(i, tile, pages[i]);
			ftt_cb_push(&cbs[i]);
		}
		ftt_gives_up();
	}
}

static inline void ftt_map_write(struct ftt_cb *out)
{
	ftt_map_for_each_tile(tile) {
		u32 page = ftt_cb_take(out);

		ftt_map_show(0, tile, page);
		ftt_write(ftt_map_args->operand[0], (u64)tile * out->page_bytes, page,
			  ftt_map_bytes(out, tile));
		ftt_write_wait();
		ftt_cb_pop(out);
	}
}

/* The inputs lie in Dst from tile @first on, and the result takes the place of the first. */
ftt_inline void ftt_map_apply(struct ftt_exact *exact, u32 first, u32 inputs, void (*function)(void))
{
	ftt_dst_acquire();
	for (u32 i = 0; i < inputs; i++)
		ftt_exact_load(exact, ftt_map_args->format[1 + i], 0, first + i);
	ftt_for_each_place(place, exact->places) {
		for (u32 i = 0; i < inputs; i++)
			ftt_vector_load(FTT_A + i, (first + i) * TT_TILE_ROWS + place);
		ftt_vector_move(FTT_X, FTT_A);
		function();
		ftt_vector_end_if();
		ftt_exact_store(exact, first * TT_TILE_ROWS + place);
	}
	ftt_dst_commit(&(struct ftt_dst){});
}

ftt_inline void ftt_map_compute(struct ftt_cb *cbs, u32 inputs, void (*function)(void))
{
	struct ftt_exact exact;
	u32 first = 0;

	ftt_exact_open(&exact, ftt_map_args->format[0], FTT_TILE_DIM);
	ftt_map_for_each_tile(tile) {
		ftt_block_begin();
		if (FTT_PROCESSOR == FTT_TRISC0) {
			for (u32 i = 1; i <= inputs; i++)
				ftt_exact_load(&exact, ftt_map_args->format[i], ftt_cb_take(&cbs[i]),
					       first + i - 1);
			tt_drain();
			for (u32 i = 1; i <= inputs; i++)
				ftt_cb_pop(&cbs[i]);
		} else if (FTT_PROCESSOR == FTT_TRISC1) {
			ftt_map_apply(&exact, first, inputs, function);
		} else {
			ftt_exact_pack(first, ftt_cb_reserve(cbs));
			ftt_cb_push(cbs);
		}
		first ^= FTT_MAP_HALF_TILES;
	}
	ftt_exact_close(&exact);
}

ftt_inline u32 ftt_map(u32 inputs, void (*function)(void))
{
	struct ftt_cb cbs[1 + FTT_MAP_INPUTS];

	if (!ftt_map_fits(inputs))
		return FTT_MAP_TOO_SMALL;
	for (u32 i = 0; i <= inputs; i++)
		cbs[i] = ftt_cb_open(i);
	if (FTT_PROCESSOR == FTT_BRISC)
		ftt_map_read(cbs, inputs);
	else if (FTT_PROCESSOR == FTT_NCRISC)
		ftt_map_write(cbs);
	else
		ftt_map_compute(cbs, inputs, function);
	return 0;
}

/**
 * FTT_MAP() - Define an element-wise program. The function body that follows is its arithmetic.
 * @inputs: How many it has: 1, 2 or 3.
 *
 * The body works on 32 elements at a time, with the functions of <ftt/vector.h>. It finds the
 * inputs in registers FTT_A, FTT_B and FTT_C, and the first also in FTT_X, where it leaves the
 * result. It may overwrite every register.
 */
#define FTT_MAP(inputs)									\
	_Static_assert((inputs) >= 1 && (inputs) <= FTT_MAP_INPUTS, "FTT_MAP takes 1 to 3 inputs"); \
	static __attribute__((__no_instrument_function__)) void ftt_map_function(void);	\
	u32 entry(const u32 *args)							\
	{										\
		asm(".pushsection .ftt_map, \"\"\n.word %0, %1\n.popsection"		\
		    :: "i"(FTT_MAP_VERSION), "i"(inputs));				\
		return ftt_map(inputs, ftt_map_function);				\
	}										\
	static void ftt_map_function(void)

#endif
