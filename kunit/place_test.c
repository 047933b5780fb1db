// SPDX-License-Identifier: GPL-2.0-only
/* The L1 map, and the placement of images in it. */
#include <foundry_tt/l1.h>

#include "image.h"
#include "place.h"

#define SLAB		12288
#define TRISC2_SLAB	0x21000
#define FIRMWARE	FTT_PROCESSORS

#define TEXT(at, bytes)	{ at, at, bytes, bytes }
#define SMALL_TEXT	TEXT(BRISC_SLAB, 64)

/* Built images depend on these, so they are written out a second time here. */
static const struct {
	const char *name;
	u32 actual, expected;
} l1_map_rows[] = {
	{ "size", FTT_L1_BYTES, 0x180000 },
	{ "staging", FTT_L1_STAGING, 0x9f80 },
	{ "end of the configuration", FTT_L1_CONFIG + FTT_CONFIG_BYTES, 0x25400 },
	{ "circular-buffer descriptors", FTT_L1_CBS, 0x14000 },
	{ "their size", FTT_CBS * FTT_CB_BYTES, 64 * 4 * 4 },
	{ "first arguments", FTT_L1_ARGS(FTT_BRISC), 0x14400 },
	{ "last arguments", FTT_L1_ARGS(FTT_TRISC2), 0x14600 },
	{ "BRISC's slab", FTT_L1_SLAB(FTT_BRISC), BRISC_SLAB },
	{ "NCRISC's slab", FTT_L1_SLAB(FTT_NCRISC), 0x18000 },
	{ "TRISC0's slab", FTT_L1_SLAB(FTT_TRISC0), 0x1b000 },
	{ "TRISC1's slab", FTT_L1_SLAB(FTT_TRISC1), 0x1e000 },
	{ "TRISC2's slab", FTT_L1_SLAB(FTT_TRISC2), TRISC2_SLAB },
	{ "circular-buffer arena", FTT_L1_CB_ARENA, 0x26000 },
	{ "work queue", FTT_L1_QUEUE, 0x170000 },
	{ "its ring", FTT_RING_SLOTS * FTT_SLOT_BYTES, 1024 * 32 },
};

TEST_ROWS(l1_map)
{
	KUNIT_EXPECT_EQ(test, row->actual, row->expected);
}

static int place(struct kunit *test, const struct load *loads, u32 processor,
		 struct ftt_reason *why)
{
	struct image *image = ftt_test_image(test, loads);
	struct ftt_elf elf;

	KUNIT_ASSERT_EQ_MSG(test, ftt_elf_parse(&elf, image, sizeof(*image), why), 0, "%s",
			    why->text);
	return processor == FIRMWARE ? ftt_place_firmware(&elf, why) :
				       ftt_place_kernel(&elf, processor, why);
}

static const struct {
	const char *name;
	u32 processor;
	struct load loads[IMAGE_LOADS];
	const char *says;
} placement_rows[] = {
	{ "a full slab", FTT_BRISC, { TEXT(BRISC_SLAB, SLAB) } },
	{ "a word too large", FTT_BRISC, { TEXT(BRISC_SLAB, SLAB + 4) },
	  "takes 12292 bytes of the slab; the limit is 12288" },
	{ "text that grows in memory", FTT_BRISC, { { BRISC_SLAB, BRISC_SLAB, 4, SLAB + 1 } },
	  "too large" },
	{ "part way into the slab", FTT_TRISC2, { TEXT(TRISC2_SLAB + SLAB - 4, 4) } },
	{ "another's slab", FTT_BRISC, { TEXT(TRISC2_SLAB, 4) },
	  "(trisc2 slab), expected the brisc" },
	{ "just below the slab", FTT_BRISC, { TEXT(BRISC_SLAB - 4, 8) }, "in no slab" },
	{ "no such processor", U32_MAX, { SMALL_TEXT }, "no processor" },
	{ "empty text", FTT_BRISC, { { BRISC_SLAB, BRISC_SLAB, 0, 4 } }, "empty" },
	{ "text loaded elsewhere", FTT_BRISC, { { BRISC_SLAB, BRISC_SLAB + 64, 4, 4 } },
	  "but loads" },
	{ "data in place", FTT_BRISC, { SMALL_TEXT, { BRISC_SLAB + 64, BRISC_SLAB + 64, 8, 99 } } },
	{ "data moved in the slab", FTT_BRISC,
	  { SMALL_TEXT, { BRISC_SLAB + 72, BRISC_SLAB + 64, 8, 99 } } },
	{ "data moved onto itself", FTT_BRISC,
	  { SMALL_TEXT, { BRISC_SLAB + 68, BRISC_SLAB + 64, 8, 8 } },
	  "over the bytes that segment 1" },
	{ "bss over data's source", FTT_BRISC,
	  { SMALL_TEXT, { PRIVATE, BRISC_SLAB + 64, 8, 8 }, { BRISC_SLAB + 68, 0, 0, 4 } },
	  "segment 2 executes at 0x15044, over the bytes that segment 1" },
	{ "text over data's source", FTT_BRISC,
	  { { BRISC_SLAB, BRISC_SLAB, 64, 68 }, { PRIVATE, BRISC_SLAB + 64, 8, 8 } },
	  "over the bytes" },
	{ "data loaded past the slab", FTT_BRISC,
	  { SMALL_TEXT, { PRIVATE, BRISC_SLAB + SLAB - 4, 8, 8 } }, "too large" },
	{ "data that starts at the slab's end", FTT_BRISC,
	  { TEXT(BRISC_SLAB, SLAB), { PRIVATE, BRISC_SLAB + SLAB, 8, 8 } }, "takes 12296 bytes" },
	{ "data loaded in private RAM", FTT_BRISC, { SMALL_TEXT, { PRIVATE, PRIVATE, 4, 4 } },
	  "segment 1 loads at 0xffb00000" },
	{ "data executing elsewhere in L1", FTT_BRISC,
	  { SMALL_TEXT, { FTT_L1_CB_ARENA, BRISC_SLAB + 64, 4, 4 } }, "executes at 0x26000" },
	{ "bss over registers", FTT_BRISC, { SMALL_TEXT, { PRIVATE + 0x20000, 0, 0, 4 } },
	  "executes at" },
	{ "bss loaded anywhere", FTT_BRISC, { SMALL_TEXT, { PRIVATE, 4, 0, 64 } } },
	{ "an empty segment anywhere", FTT_BRISC, { SMALL_TEXT, { 4, 4, 0, 0 } } },
	{ "all of BRISC's RAM", FTT_BRISC, { SMALL_TEXT, { PRIVATE, 0, 0, 8192 - 512 } } },
	{ "BRISC's stack", FTT_BRISC, { SMALL_TEXT, { PRIVATE, 0, 0, 8192 - 511 } },
	  "limit is 7680" },
	{ "a TRISC's stack", FTT_TRISC2, { TEXT(TRISC2_SLAB, 4), { PRIVATE, 0, 0, 4096 - 511 } },
	  "limit is 3584" },
	{ "the largest firmware", FIRMWARE,
	  { TEXT(FTT_L1_FIRMWARE, FTT_L1_STAGING - FTT_L1_FIRMWARE),
	    { PRIVATE, FTT_L1_STAGING, 8, 16 } } },
	{ "firmware text into staging", FIRMWARE,
	  { TEXT(FTT_L1_FIRMWARE, FTT_L1_STAGING - FTT_L1_FIRMWARE + 4) }, "too large" },
	{ "firmware data before staging", FIRMWARE,
	  { TEXT(FTT_L1_FIRMWARE, 4), { PRIVATE, FTT_L1_STAGING - 4, 4, 4 } }, "the staging area" },
	{ "firmware data on the ops' code", FIRMWARE,
	  { TEXT(FTT_L1_FIRMWARE, 4), { PRIVATE, FTT_L1_BRISC_OPS - 4, 8, 8 } }, "too large" },
	{ "a kernel as firmware", FIRMWARE, { SMALL_TEXT }, "expected firmware" },
};

TEST_ROWS(placement)
{
	struct ftt_reason why;

	expect_outcome(test, place(test, row->loads, row->processor, &why), &why, 0, row->says);
}

/* The shapes of the vendor's firmware, whose data has its load address outside L1. */
static const struct {
	const char *name;
	u32 entry, text_bytes, text_limit, data_file_bytes, data_bytes, data_limit;
} vendor_shape_rows[] = {
	{ "brisc", 0x3840, 0x11b0, 0x1c00, 4, 0x828, 0x1f00 },
	{ "ncrisc", 0x5440, 0x438, 0x600, 4, 0x814, 0x1f00 },
	{ "trisc0", 0x5a40, 0x3e4, 0x600, 0, 0x420, 0xf40 },
	{ "trisc1", 0x6040, 0x244, 0x600, 0, 0x1c, 0xf40 },
	{ "trisc2", 0x6640, 0x3b4, 0x600, 0, 0x420, 0xf00 },
};

TEST_ROWS(vendor_shape)
{
	const struct load loads[] = {
		{ row->entry, row->entry, row->text_bytes, row->text_bytes, row->text_limit },
		{ PRIVATE, PRIVATE, row->data_file_bytes, row->data_bytes, row->data_limit },
		{}
	};
	struct ftt_reason why;

	expect_outcome(test, place(test, loads, FTT_BRISC, &why), &why, 0,
		       "expected the brisc slab");
}

static struct kunit_case cases[] = {
	ROWS(l1_map),
	ROWS(placement),
	ROWS(vendor_shape),
	{}
};

SUITE(place, cases);
