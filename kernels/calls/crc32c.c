// SPDX-License-Identifier: GPL-2.0-only
/* CRC32C, a word at a time. Its tables would take a third of the resident space. */
#define OVERLAY 1
#include "call.h"

#define POLYNOMIAL	0x82f63b78

/* Entry [n][byte] is the remainder of that byte followed by n zeros. The assembler divides. */
extern const u32 crc32c_table[4][256];
asm(".pushsection " OVERLAY_SECTION ".rodata, \"a\"\n"
	".balign 4\n"
	"crc32c_table:\n"
	".set .Lentry, 0\n"
	".rept 4 * 256\n"
	"	.set .Lcrc, .Lentry % 256\n"
	"	.rept 8 * (.Lentry / 256 + 1)\n"
	"		.set .Lcrc, (.Lcrc >> 1) ^ ((.Lcrc & 1) * " STRING(POLYNOMIAL) ")\n"
	"	.endr\n"
	"	.word .Lcrc\n"
	"	.set .Lentry, .Lentry + 1\n"
	".endr\n"
	".popsection");

DEFINE_CALL(FTT_CALL_CRC32C)
{
	u32 crc = call->first ? call->params[0] : call->value;
	const u8 *at = call->input, *end;

	if (call->params[1] > call->input_bytes || call->output_bytes)
		return FTT_CALL_REFUSED;
	end = at + call->input_bytes - call->params[1];
	for (const u8 *words_end = end - (u32)end % sizeof(u32); at < words_end; at += sizeof(u32)) {
		crc ^= *(const u32 *)at;
		crc = crc32c_table[3][(u8)crc] ^ crc32c_table[2][(u8)(crc >> 8)] ^
		      crc32c_table[1][(u8)(crc >> 16)] ^ crc32c_table[0][crc >> 24];
	}
	for (; at < end; at++)
		crc = crc32c_table[0][(u8)crc ^ *at] ^ crc >> 8;
	call->value = crc;
	return FTT_CALL_DONE;
}
