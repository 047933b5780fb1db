// SPDX-License-Identifier: GPL-2.0-only
/* Lists: what they refuse, what they hold, and what submitting one costs. */
#include <string.h>

#include "selftest.h"

#define TILE	2048

struct fixture {
	struct tt_group group;
	struct tt_buffer host;
};

/* The op is refused by its index, and the good one before it does not run. */
static void check_op_refused(const struct fixture *f, struct drm_ftt_op op, int error,
			     const char *word)
{
	REFUSED(EXECUTE(&f->group, tt_op_fill(tt_at(&f->host, 0), 1, 1), op), error, word);
	CHECK_EQ(tt_error_op(), 1);
	OK(EXECUTE(&f->group, tt_op_nop()));
	CHECK_FILLED(f->host.data, 0, 1);
}

static struct fixture make_fixture(void)
{
	int fd = open_card();

	return (struct fixture){ new_group(fd, 2, 4 * TILE),
				 new_buffer(fd, 1, DRM_FTT_PLACE_HOST, 0) };
}

static struct drm_ftt_operand tiles(const struct fixture *f, u64 bytes)
{
	struct tt_buffer buffer = new_buffer(f->group.fd, bytes, DRM_FTT_PLACE_DRAM, 0);

	return tt_at(&buffer, 0);
}

static struct drm_ftt_operand plus(struct drm_ftt_operand operand, u64 offset)
{
	operand.offset += offset;
	return operand;
}

TEST(an_operand_outside_its_buffer_is_refused)
{
	struct fixture f = make_fixture();
	struct drm_ftt_operand a = tiles(&f, 100), b = tiles(&f, 100);

	OK(EXECUTE(&f.group, tt_op_copy(plus(a, 99), plus(b, 99), 1)));
	check_op_refused(&f, tt_op_copy(plus(a, 99), b, 2), EINVAL,
			 "out needs 2 bytes at offset 99");
	check_op_refused(&f, tt_op_copy(a, plus(b, 100), 1), EINVAL, "a needs");
	check_op_refused(&f, tt_op_fill(plus(a, UINT64_MAX), 0, 2), EINVAL, "outside");
	check_op_refused(&f, tt_op_fill(plus(a, 2), 0, UINT64_MAX), EINVAL, "outside");
	check_op_refused(&f, tt_op_fill(a, 0, 4 * GIB + 1), EINVAL, "outside");
	check_op_refused(&f, tt_op_fill(a, 0, 0), EINVAL, "needs bytes");
	check_op_refused(&f, tt_op_fill((struct drm_ftt_operand){ .offset = 1 }, 0, 1), EINVAL,
			 "no buffer");
}

TEST(a_shape_that_does_not_match_its_buffers_is_refused)
{
	struct fixture f = make_fixture();
	struct drm_ftt_operand out = tiles(&f, 2 * TILE), a = tiles(&f, 3 * TILE);
	struct drm_ftt_operand b = tiles(&f, 6 * 576), c = tiles(&f, 2 * TILE);
	const u32 most = DRM_FTT_MAX_DIM, bfp4 = DRM_FTT_FORMAT_BFP4;

	OK(EXECUTE(&f.group, tt_op_matmul(out, a, b, 32, 96, 64, bfp4)));
	check_op_refused(&f, tt_op_matmul(out, a, b, 33, 96, 64, bfp4), EINVAL, "out needs 8192");
	check_op_refused(&f, tt_op_matmul(out, a, b, 32, 97, 32, bfp4), EINVAL, "a needs 8192");
	check_op_refused(&f, tt_op_matmul(out, a, b, 32, 96, 64, DRM_FTT_FORMAT_BFP8), EINVAL,
			 "b needs 6528");
	check_op_refused(&f, tt_op_matmul(out, a, b, most, most, most, bfp4), EINVAL, "outside");
	check_op_refused(&f, tt_op_matmul(out, a, b, 1, most + 1, 1, bfp4), E2BIG, "limit");
	check_op_refused(&f, tt_op_matmul(out, a, b, 1, 0, 1, bfp4), EINVAL, "needs k");
	check_op_refused(&f, tt_op_matmul(out, a, b, 1, 1, 1, bfp4 + 1), EINVAL, "format");
	check_op_refused(&f, tt_op_matmul(a, a, b, 1, 1, 1, bfp4), EINVAL, "overlaps a");
	check_op_refused(&f, tt_op_add(out, a, b, 1, 33), EINVAL, "b needs 4096");
	check_op_refused(&f, tt_op_add(out, plus(a, 16), c, 1, 1), EINVAL, "aligned to 64");
	check_op_refused(&f, tt_op_mul(plus(a, TILE), a, c, 1, 64), EINVAL, "overlaps a");
	check_op_refused(&f, tt_op_rms_norm(out, a, b, 1, 64, 0), EINVAL, "b needs 4096");
	check_op_refused(&f, tt_op_rms_norm(a, a, c, 1, 64, 0), EINVAL, "overlaps a");
	check_op_refused(&f, tt_op_rms_norm(out, a, c, 1, 64, -1), EINVAL, "epsilon");
	check_op_refused(&f, tt_op_rms_norm(out, a, c, 1, 64, __builtin_nanf("")), EINVAL,
			 "epsilon");
}

TEST(a_core_or_field_that_makes_no_sense_is_refused)
{
	struct fixture f = make_fixture();
	struct tt_buffer l1 = new_buffer(f.group.fd, 4 * TILE, DRM_FTT_PLACE_L1, f.group.handle);
	struct drm_ftt_operand dram = tiles(&f, TILE);
	struct drm_ftt_operand everywhere = tt_at_core(&l1, DRM_FTT_EVERY_CORE, 0);
	struct drm_ftt_op op = tt_op_fill(dram, 0, 1);

	check_op_refused(&f, tt_op_fill(tt_at_core(&l1, 2, 0), 0, 1), EINVAL,
			 "core 2 of a group of 2");
	check_op_refused(&f, tt_op_fill(tt_at_core(&f.host, 1, 0), 0, 1), EINVAL, "not in L1");
	check_op_refused(&f, tt_op_copy(dram, everywhere, 1), EINVAL, "one core");
	check_op_refused(&f, tt_op_add(everywhere, dram, dram, 1, 1), EINVAL, "one core");
	op.k = 1;
	check_op_refused(&f, op, EINVAL, "does not use k");
}

TEST(it_runs_only_on_its_own_group)
{
	struct fixture f = make_fixture();
	struct tt_group other = new_group(f.group.fd, 2, 0);
	struct drm_ftt_op op = tt_op_nop();
	struct drm_ftt_submit both = { .group = f.group.handle, .ops = TT_ARRAY(&op, 1) };
	uint64_t seqno;

	OK(tt_list_create(&f.group, both.ops, &both.list));
	REFUSED(tt_submit(&other, both.list, NULL, &seqno), EINVAL, "made for");
	REFUSED(tt_ioctl(other.fd, DRM_IOCTL_FTT_SUBMIT, &both), EINVAL, "not both");
	REFUSED(tt_wait(&other, 1, TT_FOREVER, NULL), EINVAL, "not been submitted");
}

TEST(it_holds_its_buffers_and_programs_and_ignores_later_changes)
{
	struct fixture f = make_fixture();
	int fd = f.group.fd;
	struct tt_buffer dram = new_buffer(fd, MIB, DRM_FTT_PLACE_DRAM, 0);
	struct drm_ftt_op ops[] = {
		tt_op_fill(tt_at(&dram, 5), 'x', 1),
		tt_op_run(new_program(fd, "exit"), NO_ARGS),
		tt_op_copy(tt_at(&f.host, 0), tt_at(&dram, 5), 1),
	};
	uint64_t seqno;
	u32 list;

	OK(tt_list_create(&f.group, TT_ARRAY(ops, ARRAY_SIZE(ops)), &list));
	OK(tt_destroy(fd, ops[1].program));
	OK(tt_buffer_close(fd, &dram));
	memset(ops, '?', sizeof(ops));
	CHECK_EQ(card_info(fd).dram_bytes - card_info(fd).dram_free_bytes, MIB);
	OK(tt_submit(&f.group, list, NULL, &seqno));
	OK(tt_destroy(fd, list));
	OK(tt_wait(&f.group, seqno, TT_FOREVER, NULL));
	CHECK_FILLED(f.host.data, 'x', 1);
	CHECK_EQ(card_info(fd).dram_bytes, card_info(fd).dram_free_bytes);
}

TEST(the_longest_list_runs_in_order_and_a_longer_one_is_refused)
{
	static struct drm_ftt_op ops[DRM_FTT_MAX_OPS + 1];
	const u32 links = 64, step = DRM_FTT_MAX_OPS / links;
	struct tt_group group = new_group(open_card(), 2, 0);
	struct tt_buffer chain = new_buffer(group.fd, links + 1, DRM_FTT_PLACE_HOST, 0);

	*(u8 *)chain.data = 'x';
	for (u32 i = 0; i < links; i++)
		ops[i * step + step - 1] = tt_op_copy(tt_at(&chain, i + 1), tt_at(&chain, i), 1);
	REFUSED(tt_execute(&group, TT_ARRAY(ops, DRM_FTT_MAX_OPS + 1)), E2BIG, "65536");
	OK(tt_execute(&group, TT_ARRAY(ops, DRM_FTT_MAX_OPS)));
	CHECK_FILLED(chain.data, 'x', links + 1);
}

/* A list's first op writes a byte of its own word, and its last op copies that. */
TEST(lists_of_any_length_repeat_and_alternate)
{
	static const u8 order[] = { 0, 0, 1, 1, 0, 2, 2, 0, 0, 1, 2, 1 };
	static const u32 lengths[] = { 2, 3, 1000 };
	struct tt_group group = new_group(open_card(), 2, 0);
	struct tt_buffer host = new_buffer(group.fd, 4 * ARRAY_SIZE(lengths), DRM_FTT_PLACE_HOST, 0);
	u32 lists[ARRAY_SIZE(lengths)];
	uint64_t seqno;

	for (u32 i = 0; i < ARRAY_SIZE(lengths); i++) {
		struct drm_ftt_op ops[1000] = { tt_op_fill(tt_at(&host, 4 * i), 'x', 1) };

		ops[lengths[i] - 1] = tt_op_copy(tt_at(&host, 4 * i + 2), tt_at(&host, 4 * i), 1);
		OK(tt_list_create(&group, TT_ARRAY(ops, lengths[i]), &lists[i]));
	}
	for (u32 i = 0; i < ARRAY_SIZE(order); i++) {
		memset(host.data, 0, host.size);
		OK(tt_submit(&group, lists[order[i]], NULL, &seqno));
		OK(tt_wait(&group, seqno, TT_FOREVER, NULL));
		for (u32 list = 0; list < ARRAY_SIZE(lists); list++)
			CHECK_EQ(((u32 *)host.data)[list], list == order[i] ? 0x780078 : 0);
	}
}

TEST(a_short_one_is_not_fetched_again, .needs = NEEDS_MODEL)
{
	struct tt_group group = new_group(open_card(), 2, 0);
	struct drm_ftt_op op = tt_op_nop();
	uint64_t seqno;
	u32 list;

	OK(tt_list_create(&group, TT_ARRAY(&op, 1), &list));
	for (u32 i = 0; i < 3; i++) {
		sim("stats-reset");
		OK(tt_submit(&group, list, NULL, &seqno));
		OK(tt_wait(&group, seqno, TT_FOREVER, NULL));
		CHECK_EQ(sim_value("stats", "host_read_bytes") > 0, i == 0);
	}
}

TEST(jobs_keep_their_order_as_the_ring_wraps)
{
	const u32 jobs = 2 * DRM_FTT_QUEUE_JOBS + 3;
	struct tt_group group = new_group(open_card(), 1, 0);
	struct tt_buffer chain = new_buffer(group.fd, jobs + 1, DRM_FTT_PLACE_HOST, 0);
	uint64_t seqno;

	*(u8 *)chain.data = 'x';
	for (u32 i = 0; i < jobs; i++) {
		struct drm_ftt_op op = tt_op_copy(tt_at(&chain, i + 1), tt_at(&chain, i), 1);

		OK(tt_submit_ops(&group, TT_ARRAY(&op, 1), NULL, &seqno));
	}
	OK(tt_wait(&group, seqno, TT_FOREVER, NULL));
	CHECK_FILLED(chain.data, 'x', jobs + 1);
}

TEST(a_submit_on_forty_cores_writes_at_most_forty_bytes_and_reads_none, .needs = NEEDS_RIG)
{
	const u32 submits = 10;
	struct tt_group group = new_group(open_card(), 40, 0);
	struct problem problem = { .type = DRM_FTT_OP_MATMUL, .m = 160, .k = 32, .n = 256 };
	long long reads = 0, written = 0;
	struct drm_ftt_op ops[2];
	uint64_t seqno;
	u32 list;

	problem_prepare(&group, &problem);
	ops[0] = tt_op_run(new_program(group.fd, "exit"), NO_ARGS);
	ops[1] = problem.op;
	OK(tt_list_create(&group, TT_ARRAY(ops, 2), &list));
	/* The first is not counted: it also has the output zeroed. */
	for (u32 i = 0; i <= submits; i++) {
		OK(tt_submit(&group, list, NULL, &seqno));
		OK(tt_wait(&group, seqno, TT_FOREVER, NULL));
		if (!i) {
			reads = sim_value("mmio", "reads");
			written = sim_value("mmio", "write_bytes");
		}
	}
	written = sim_value("mmio", "write_bytes") - written;
	CHECK_EQ(sim_value("mmio", "reads"), reads);
	CHECK_OP(written, >, 0);
	CHECK_OP(written, <=, 40 * submits);
	problem_check(&group, &problem);
}

/* Enough ops for several chunks, of which every third is far longer than the others. */
TEST(a_timed_list_gives_the_clocks_of_each_op)
{
	enum { OPS = 60, LONG_BYTES = 256 * KIB };
	struct fixture f = make_fixture();
	struct tt_buffer times = new_buffer(f.group.fd, (OPS + 2) * sizeof(u64), DRM_FTT_PLACE_HOST, 0);
	struct drm_ftt_operand out = tiles(&f, LONG_BYTES);
	const u64 *clocks = (u64 *)times.data + 1;
	struct drm_ftt_op ops[OPS];
	uint64_t seqno;
	u32 list;

	for (u32 i = 0; i < OPS; i++)
		ops[i] = i % 3 ? tt_op_fill(out, 0, i % 3 == 1 ? 64 : LONG_BYTES) : tt_op_nop();
	REFUSED(tt_list_create_timed(&f.group, TT_ARRAY(ops, OPS), tt_at(&times, 24), &list), EINVAL,
		"times needs 480 bytes");
	REFUSED(tt_list_create_timed(&f.group, TT_ARRAY(ops, OPS), tt_at(&times, 4), &list), EINVAL,
		"not aligned to 8");
	OK(tt_list_create_timed(&f.group, TT_ARRAY(ops, OPS), tt_at(&times, 8), &list));
	for (u32 job = 0; job < 2; job++) {
		memset(times.data, '?', times.size);
		OK(tt_submit(&f.group, list, NULL, &seqno));
		OK(tt_wait(&f.group, seqno, TT_FOREVER, NULL));
		CHECK_FILLED(clocks - 1, '?', sizeof(u64));
		CHECK_FILLED(clocks + OPS, '?', sizeof(u64));
		for (u32 i = 0; i < OPS; i += 3) {
			CHECK_EQ(clocks[i], 0);
			CHECK_OP(clocks[i + 1], >, 0);
			CHECK_OP(clocks[i + 2], >, clocks[i + 1]);
			CHECK_OP(clocks[i + 2], <, 1000000);
		}
	}
}
