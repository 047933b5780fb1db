// SPDX-License-Identifier: GPL-2.0-only
/* The encoding of a window's aim, against words worked out from the register's table. */
#include "grid.h"
#include "suite.h"
#include "tlb.h"

#define XY FTT_NOC_XY

static const struct {
	const char *name;
	u32 start, end;
	u64 address;
	u32 words[FTT_TLB_WORDS], offset;
} encoding_rows[] = {
	{ "a core's L1", 0, XY(1, 2), 0x170000, { 0, 0x40800, 0x40 }, 0x170000 },
	{ "the ARC", 0, XY(8, 0), 0x80030408, { 0x400, 0x4000, 0x40 }, 0x30408 },
	{ "the end of a bank", 0, XY(18, 23), 0xfeffffff,
	  { 0x7f7, 0x2e9000, 0x40 }, 0x1fffff },
	{ "all 64 address bits", 0, 0, U64_MAX, { U32_MAX, 0x7ff, 0x40 }, 0x1fffff },
	{ "every core", XY(1, 2), XY(16, 11), 0xffb121b0,
	  { 0x7fd, 0x40968000, 0x60 }, 0x1121b0 },
	{ "a start row across two words", XY(10, 11), XY(10, 11), 0,
	  { 0, 0x65165000, 0x61 } },
};

TEST_ROWS(encoding)
{
	struct ftt_tlb tlb = row->start ?
		ftt_tlb_multicast(row->start, row->end, row->address) :
		ftt_tlb_unicast(row->end, row->address);

	KUNIT_EXPECT_MEMEQ(test, tlb.words, row->words, sizeof(tlb.words));
	KUNIT_EXPECT_EQ(test, ftt_tlb_offset(row->address), row->offset);
}

static struct kunit_case cases[] = {
	ROWS(encoding),
	{}
};

SUITE(tlb, cases);
