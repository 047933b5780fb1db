// SPDX-License-Identifier: GPL-2.0-only
/* The checks on an in-kernel client's call, and its slot. */
#include "call.h"
#include "suite.h"

#define MOST		FTT_CALL_MAX_BYTES
#define AT(address)	((void *)(address))

static const struct {
	const char *name;
	struct ftt_call call;
	int error;
	u32 input_units, output_units;
} encode_rows[] = {
	{ "nothing", { FTT_CALL_ADD } },
	{ "the least", { FTT_CALL_ADD, { 1, 2, 3 }, AT(16), 16, AT(4), 4 }, 0, 1, 1 },
	{ "the most", { FTT_CALL_OPS - 1, { U32_MAX, 0, U32_MAX }, AT(16), MOST, AT(4), MOST },
	  0, 1024, 4096 },
	{ "a NOP moves nothing", { FTT_CALL_NOP, {}, AT(16), 16, AT(4), 4 } },
	{ "an operation that would wrap to NOP", { FTT_CALL_OPS }, -EOPNOTSUPP },
	{ "a long input", { FTT_CALL_ADD, .input_bytes = MOST + 16 }, -E2BIG },
	{ "a negative one", { FTT_CALL_ADD, .input_bytes = -16 }, -E2BIG },
	{ "a long output", { FTT_CALL_ADD, .output_bytes = MOST + 4 }, -E2BIG },
	{ "a misaligned input", { FTT_CALL_ADD, .input = AT(8), .input_bytes = 16 }, -EINVAL },
	{ "its length", { FTT_CALL_ADD, .input = AT(16), .input_bytes = 24 }, -EINVAL },
	{ "a misaligned output", { FTT_CALL_ADD, .output = AT(2), .output_bytes = 4 }, -EINVAL },
	{ "that one's length", { FTT_CALL_ADD, .output = AT(4), .output_bytes = 6 }, -EINVAL },
};

TEST_ROWS(encode)
{
	for (int first = 0; first < 2; first++) {
		struct ftt_call_slot slot = {};

		KUNIT_ASSERT_EQ(test, ftt_call_encode(&slot, &row->call, first), row->error);
		if (row->error)
			return;
		KUNIT_EXPECT_EQ(test, (u32)slot.op, row->call.op);
		KUNIT_EXPECT_EQ(test, (int)slot.first, first);
		KUNIT_EXPECT_EQ(test, (u32)slot.input_units, row->input_units);
		KUNIT_EXPECT_EQ(test, (u32)slot.output_units, row->output_units);
		KUNIT_EXPECT_MEMEQ(test, slot.params, row->call.params, sizeof(slot.params));
	}
}

static const struct {
	const char *name;
	u32 status;
	int error;
} answer_rows[] = {
	{ "done", FTT_CALL_DONE, 0 },
	{ "unknown", FTT_CALL_UNKNOWN, -EOPNOTSUPP },
	{ "refused", FTT_CALL_REFUSED, -EINVAL },
	{ "never written", 0, -EPROTO },
	{ "all ones", U32_MAX, -EPROTO },
};

TEST_ROWS(answer)
{
	KUNIT_EXPECT_EQ(test, ftt_call_errno(row->status), row->error);
}

static struct kunit_case cases[] = {
	ROWS(encode),
	ROWS(answer),
	{}
};

SUITE(call, cases);
