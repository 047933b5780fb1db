// SPDX-License-Identifier: GPL-2.0-only
/*
 * ATTENTION: TRISC0 unpacks what attention_math.c computes on, and TRISC2 packs each task's end.
 *
 * A task has one block to screen its queries, one for each step, and one to finish. TRISC0 waits
 * for a step before it begins that block, so in a stopped job all three still agree on it.
 */
#include <ftt/exact.h>

#include "attention.h"

#define DST_ROW_BYTES	(FTT_ATT_FACE_COLUMNS * sizeof(float))
#define PACKED_ROWS	4

static __attribute__((__noinline__)) void configure(u32 word, u32 value, u32 users)
{
	tt_configure(word, value, users);
}

static __attribute__((__noinline__)) void unpack(u32 source, u32 address)
{
	ftt_unpack(source, address);
}

static __attribute__((__noinline__)) u32 take(struct ftt_cb *cb)
{
	return ftt_cb_take(cb);
}

static __attribute__((__noinline__)) void begin_block(void)
{
	ftt_block_begin();
}

/* Only fp32 goes to Dst, and only bf16 to SrcA. */
static __attribute__((__noinline__)) void aim_unpacker(u32 format)
{
	bool to_dst = format == FTT_TILE_FP32;

	configure(TT_CFG_UNPACK(TT_SRC_A, TT_UNPACK_TILE), TT_UNPACK_TILE_OF(format),
		  TT_UNPACKER(TT_SRC_A));
	ftt_unpack_transpose(format, false);
	configure(TT_CFG_UNPACK(TT_SRC_A, TT_UNPACK_PLAIN), to_dst ? TT_UNPACK_TO_DST | 1 : 1, 0);
	configure(TT_CFG_SRC_A_START, TT_SRC_A_ROW_0, 0);
	tt_push(TT_SETC16(TT_THREAD_SRC_A_SET, to_dst ? 0 : TT_ROW_FROM_ADDRESS));
	tt_issue(TT_SETADCXX(1 << TT_SRC_A, FTT_TILE_DIM * FTT_TILE_DIM - 1));
}

/* Fills @rows of Dst from @first, once TRISC1 allows it. */
static __attribute__((__noinline__)) void unpack_to_dst(u32 address, u32 first, u32 rows)
{
	aim_unpacker(FTT_TILE_FP32);
	tt_issue(TT_SEMWAIT(FTT_GRANT_SEMAPHORE, TT_WHILE_ZERO));
	tt_issue(TT_SEMGET(FTT_GRANT_SEMAPHORE));
	for_each_piece(row, count, rows, TT_TILE_ROWS) {
		configure(TT_CFG_UNPACK(TT_SRC_A, TT_UNPACK_ADDRESS),
			  ftt_tile_address(address + row * DST_ROW_BYTES), 0);
		configure(TT_CFG_SRC_A_START, TT_SRC_A_ROW_0 + (first + row) * FTT_ATT_FACE_COLUMNS, 0);
		tt_push(TT_SETADCXX(1 << TT_SRC_A, count * FTT_ATT_FACE_COLUMNS - 1));
		tt_issue(TT_UNPACR_TO_DST);
		tt_issue(TT_STALLWAIT(TT_UNPACKER(TT_SRC_A)));
	}
	tt_issue(TT_SEMPOST(FTT_LOADED_SEMAPHORE));
	aim_unpacker(FTT_TILE_BF16);
}

/* Leaves the faces of SrcA untransposed again. */
static __attribute__((__noinline__)) void unpack_keys(u32 keys, u32 queries, u32 bytes)
{
	ftt_unpack_transpose(FTT_TILE_BF16, true);
	for (u32 at = 0; at < bytes; at += FTT_TILE_BYTES) {
		unpack(TT_SRC_A, keys + at);
		unpack(TT_SRC_B, queries + at);
	}
	ftt_unpack_transpose(FTT_TILE_BF16, false);
}

/* The weights overwrite whatever tile is in SrcB. */
ftt_inline void unpack_values(const u32 *pages, u32 count, u32 key_bytes, u32 page_bytes)
{
	unpack(TT_SRC_B, pages[0]);
	for (u32 i = 0; i < count; i++)
		for (u32 at = key_bytes; at < page_bytes; at += FTT_TILE_BYTES)
			unpack(TT_SRC_A, pages[i] + at);
}

ftt_inline void unpack_sums(const struct ftt_op_plan *op, u32 page)
{
	const u32 rows = attention_of(op)->rows, first = attention_of(op)->mask_at;

	for (u32 merged = 0, faces; (faces = faces_to_merge(op, merged)); merged += faces)
		unpack_to_dst(page + merged * rows * DST_ROW_BYTES, first + (merged ? rows : 0),
			      faces * rows);
}

ftt_inline void unpack_tasks(const struct ftt_op_plan *op, const struct part *part)
{
	const volatile struct ftt_attention *shape = attention_of(op);
	struct ftt_cb cb[FTT_ATT_CBS], *keys = &cb[FTT_ATT_CB_KEYS];
	u32 others = part->j ? 0 : op->tiles.parts_n - 1, key_bytes;

	for (u32 id = 0; id < FTT_ATT_CBS; id++)
		cb[id] = ftt_cb_open(id);
	key_bytes = cb[FTT_ATT_CB_QUERIES].page_bytes;
	ftt_unpack_init(FTT_TILE_BF16);
	if (shape->rows <= TT_FACE_ROWS)
		ftt_unpack_thin(TT_SRC_B);
	for_each_task(tasks, op, part) {
		u32 queries = take(&cb[FTT_ATT_CB_QUERIES]), span[FTT_ATT_MAX_SPAN], count = 0;

		begin_block();
		unpack_keys(queries, queries, key_bytes);
		for_each_step(n, op, part) {
			const struct ftt_attention_step *step = (void *)take(&cb[FTT_ATT_CB_STEPS]);

			begin_block();
			if (step->live) {
				span[count] = take(keys);
				if (n < shape->kept)
					span[count] = cb[FTT_ATT_CB_KEPT].base + n * keys->page_bytes;
				unpack_keys(span[count++], queries, key_bytes);
			}
			if (step->biased) {
				if (op->format[FTT_ATT_CB_STEPS] == FTT_TILE_FP32)
					unpack_to_dst((u32)step->mask, shape->mask_at, 2 * shape->mask_rows);
				else
					unpack(TT_SRC_A, (u32)step->mask);
				tt_drain();
			}
			ftt_cb_pop(&cb[FTT_ATT_CB_STEPS]);
			if (count == shape->span || (count && n + op->tiles.parts_n >= op->tiles.kt)) {
				unpack_values(span, count, key_bytes, keys->page_bytes);
				tt_drain();
				ftt_cb_pop(keys);
				count = 0;
			}
		}
		tt_drain();
		ftt_cb_pop(&cb[FTT_ATT_CB_QUERIES]);
		ftt_wait(shape->arrived == others, FTT_WAIT_SEMAPHORE, 0);
		begin_block();
		for (u32 i = 0; i < others; i++)
			unpack_sums(op, ftt_cb_advance(&cb[FTT_ATT_CB_SUMS]));
	}
}

/* The first core of a task packs its result, and each of the others its sums, as they are. */
ftt_inline void pack_tasks(const struct ftt_op_plan *op, const struct part *part)
{
	u32 first = part->j ? 0 : attention_of(op)->rows, rows = sum_rows(op) - first;
	struct ftt_cb out = ftt_cb_open(FTT_ATT_CB_OUT);

	ftt_pack_init(1);
	if (part->j || op->format[FTT_ATT_CB_OUT] == FTT_TILE_FP32) {
		configure(TT_CFG_PACK_FORMAT, TT_PACK_FORMAT(FTT_TILE_FP32, FTT_TILE_FP32), 0);
		configure(TT_CFG_PACK_STRIDES, DST_ROW_BYTES << 16, 0);
	}
	configure(TT_CFG_PACK_DST, FTT_ATT_DST_SUMS + first, 0);
	configure(TT_CFG_PACK_ADDRESS, ftt_tile_address(out.base), 0);
	for_each_task(tasks, op, part) {
		begin_block();
		for_each_step(n, op, part)
			begin_block();
		begin_block();
		ftt_cb_reserve(&out);
		ftt_pack_acquire();
		for (u32 row = PACKED_ROWS; row < rows; row += PACKED_ROWS)
			tt_issue(TT_PACR(0, 0));
		tt_issue(TT_PACR(1, 1));
		tt_issue(TT_STALLWAIT(TT_PACKER));
		tt_issue(TT_SEMGET(FTT_DST_SEMAPHORE));
		tt_drain();
		ftt_cb_push(&out);
	}
}

/* These two are short of room, and have time to spare. */
__attribute__((__cold__)) u32 op_attention(const struct ftt_op_plan *op, const struct part *part)
{
	if (FTT_PROCESSOR == FTT_TRISC0)
		unpack_tasks(op, part);
	else if (FTT_PROCESSOR == FTT_TRISC1)
		attention_math(op, part);
	else
		pack_tasks(op, part);
	return 0;
}
