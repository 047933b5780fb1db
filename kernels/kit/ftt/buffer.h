/* SPDX-License-Identifier: MIT */
/* Reading and writing the driver's buffers, wherever they live, from BRISC and NCRISC. */
#ifndef FTT_BUFFER_H
#define FTT_BUFFER_H

#include <ftt/noc.h>

/**
 * ftt_arg_buffer() - The buffer that an argument names.
 * @arg: The argument word.
 *
 * Return: The buffer, from the operand's offset on. ``->bytes`` is its length.
 */
ftt_inline const struct ftt_buffer *ftt_arg_buffer(u32 arg)
{
	return (const struct ftt_buffer *)arg;
}

/**
 * ftt_buffer_l1() - Where an L1 buffer lies, on this core as on every other.
 * @buffer: The buffer.
 *
 * Return: Its address.
 */
ftt_inline u32 ftt_buffer_l1(const struct ftt_buffer *buffer)
{
	return buffer->address + buffer->offset;
}

/**
 * ftt_buffer_phase() - What an L1 address must be, modulo 64, to match a place.
 * @buffer: The buffer.
 * @offset: The place in it.
 *
 * Return: 0 to 63.
 */
ftt_inline u32 ftt_buffer_phase(const struct ftt_buffer *buffer, u64 offset)
{
	return (buffer->offset + offset) % 64;
}

/* 2^32 over the golden ratio. */
#define FTT_STRIPE_SPREAD	0x9e3779b9

/*
 * The bank of the stripe at @place in @row. If every row started at bank 0, a column of
 * tiles would often lie in one bank; this turns the rows evenly for any stride.
 */
ftt_inline u32 ftt_stripe_bank(u32 row, u32 place, u32 banks, u32 spread)
{
	u32 bank = place + (u32)((u64)(row * spread) * banks >> 32);

	return bank - (banks & -(bank >= banks));
}

/**
 * ftt_read_id() - Like ftt_read(), counted under an id of your choice.
 * @buffer: The buffer.
 * @offset: Where in it.
 * @to: Where in L1.
 * @bytes: Any number.
 * @id: For ftt_noc_done() and ftt_noc_wait().
 */
void ftt_read_id(const struct ftt_buffer *buffer, u64 offset, u32 to, u32 bytes, u32 id);

/**
 * ftt_write_id() - Like ftt_write(), under an id of your choice and without flushing stores.
 * @buffer: The buffer.
 * @offset: Where in it.
 * @from: Where in L1.
 * @bytes: Any number.
 * @id: For ftt_noc_done() and ftt_noc_wait().
 */
void ftt_write_id(const struct ftt_buffer *buffer, u64 offset, u32 from, u32 bytes, u32 id);

/**
 * ftt_read() - Start reading a buffer into L1; ftt_read_wait() finishes it.
 * @buffer: The buffer. Staying within it is up to you.
 * @offset: Where in it.
 * @to: Where in L1, matching ftt_buffer_phase() modulo 64.
 * @bytes: Any number.
 */
ftt_inline void ftt_read(const struct ftt_buffer *buffer, u64 offset, u32 to, u32 bytes)
{
	ftt_read_id(buffer, offset, to, bytes, FTT_ID_READ);
}

/**
 * ftt_write() - Start writing L1 to a buffer; ftt_write_wait() finishes it.
 * @buffer: The buffer. Staying within it is up to you.
 * @offset: Where in it.
 * @from: Where in L1, matching ftt_buffer_phase() modulo 16. Variables are not in L1.
 * @bytes: Any number.
 */
ftt_inline void ftt_write(const struct ftt_buffer *buffer, u64 offset, u32 from, u32 bytes)
{
	ftt_flush_stores();
	ftt_write_id(buffer, offset, from, bytes, FTT_ID_WRITE);
}

#endif
