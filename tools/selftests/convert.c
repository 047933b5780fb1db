// SPDX-License-Identifier: GPL-2.0-only
/* CONVERT, GATHER and SCATTER against the host's own addressing, and tensors in the ioctls. */
#include <fcntl.h>
#include <sys/mman.h>

#include "tensor.h"

#define FORMAT(name)	DRM_FTT_FORMAT_##name
#define ROWS		DRM_FTT_LAYOUT_ROWS
#define TILES		DRM_FTT_LAYOUT_TILES
#define SIZES(...)	((const u32[DRM_FTT_DIMS]) { __VA_ARGS__ })
#define MOST_TABLE_ROWS	80

enum { OUT, IN, INDICES };

static struct drm_ftt_tensor dense(u32 format, u32 layout, const u32 *size)
{
	struct drm_ftt_tensor view;

	CHECK(tt_tensor_init(&view, format, layout, DRM_FTT_DIMS, size));
	return view;
}

static u64 count_elements(const struct drm_ftt_tensor *view)
{
	return (u64)view->size[0] * view->size[1] * view->size[2] * view->size[3];
}

static struct drm_ftt_op op_of(u32 type, struct drm_ftt_tensor *views)
{
	return tt_op_tensors(type, TT_ARRAY(views, type == DRM_FTT_OP_CONVERT ? 2 : 3));
}

static int check(int fd, struct drm_ftt_op op)
{
	return tt_check(fd, TT_ARRAY(&op, 1));
}

/* Chooses formats and layouts for @views, which have their sizes, until the driver takes them. */
static void choose_storage(int fd, u32 type, struct drm_ftt_tensor *views)
{
	bool same = random_in(0, 1);

	for (;;) {
		struct drm_ftt_tensor trial[3] = { [INDICES] = views[INDICES] };
		u32 format = random_in(0, FORMAT(I64));

		for (u32 i = OUT; i <= IN; i++)
			tt_tensor_init(&trial[i], same ? format : random_in(0, FORMAT(I64)),
				       random_in(0, DRM_FTT_LAYOUT_TRANSPOSED_TILES), DRM_FTT_DIMS,
				       views[i].size);
		if (!check(fd, op_of(type, trial))) {
			memcpy(views, trial, sizeof(trial));
			return;
		}
	}
}

/* The element of the table that an element of the other operand is read from, or written to. */
static u64 table_element(const struct tensor *table, const struct tensor *rows,
			 const struct tensor *indices, u64 element)
{
	const u32 *size = rows->view.size, *has = table->view.size, *named = indices->view.size;
	u32 column = element % size[0], row = element / size[0] % size[1];
	u32 third = element / size[0] / size[1] % size[2], fourth = element / size[0] / size[1] / size[2];
	u64 index = element_at(indices, row + named[0] * (third % named[1] +
							  named[1] * (fourth % named[2])));

	return column + has[0] * (index + has[1] * (third % has[2] + has[2] * (fourth % has[3])));
}

/* Some count up in runs, as a prompt's do. Where any order is allowed, a matrix has none twice. */
static void choose_indices(struct tensor *indices, u32 table_rows, u32 order)
{
	u32 run = random_in(0, 1) ? 20 : 0, row[MOST_TABLE_ROWS];

	for (u32 i = 0; i < table_rows; i++)
		row[i] = i;
	for (u64 cell = 0; cell < count_cells(&indices->view); cell++) {
		u32 at = cell % table_rows, index = row[at];

		if (!random_in(0, run) && order == DRM_FTT_ORDER_GIVEN) {
			index = random_in(0, table_rows - 1);
		} else if (!random_in(0, run) && cell < table_rows) {
			u32 other = random_in(at, table_rows - 1);

			index = row[other];
			row[other] = row[at];
			row[at] = index;
		}
		set_element(indices, cell, index);
	}
}

static void run_and_compare(const struct tt_group *group, u32 type, u32 order,
			    struct drm_ftt_tensor *views)
{
	struct drm_ftt_op op = op_of(type, views);
	struct tensor tensors[3] = {}, *out = &tensors[OUT], *in = &tensors[IN];
	struct tensor *rows = type == DRM_FTT_OP_SCATTER ? in : out, *table = rows == in ? out : in;
	u32 count = op.tensors.count;
	bool exact = views[OUT].format == views[IN].format && !has_blocks(views);
	u64 elements = count_elements(&views[OUT]);
	struct { double value; u8 bits[sizeof(u64)]; } *wanted = calloc(elements, sizeof(*wanted));

	for (u32 i = 0; i < count; i++) {
		tensors[i].view = views[i];
		tensor_scatter(&tensors[i], i == OUT);
		/* Between equal formats, the random bits stay: NaNs and denormals must survive too. */
		if (!exact)
			tensor_fill(&tensors[i]);
		if (i == INDICES)
			choose_indices(&tensors[i], table->view.size[1], order);
		tensor_place(group, &tensors[i], random_placement(&tensors[i]));
		views[i] = tensors[i].view;
	}
	context("op %u on %u x %u cores: %s; %s; %s", type, group->width, group->height,
		describe_view(&views[OUT]), describe_view(&views[IN]), describe_view(&views[INDICES]));
	/* First what the result holds now, and then what arrives, in order. */
	for (u64 i = 0; i < elements + count_elements(&rows->view); i++) {
		const struct tensor *from = i < elements ? out : in;
		u64 source = i < elements ? i : i - elements, target = source;

		if (i >= elements && count > INDICES)
			*(table == in ? &source : &target) =
				table_element(table, rows, &tensors[INDICES], source);
		if (exact)
			memcpy(wanted[target].bits, cell_at(from, source), cell_bytes(views));
		else
			wanted[target].value = element_at(from, source);
	}
	op.params = TT_ARRAY(&order, order != DRM_FTT_ORDER_GIVEN);
	OK(EXECUTE(group, op));
	tensor_fetch(group, out, false);
	for (u64 i = 0; i < elements; i++)
		if (exact ? memcmp(cell_at(out, i), wanted[i].bits, cell_bytes(views)) :
			    element_at(out, i) != wanted[i].value)
			FAIL("element %llu is wrong: %g", i, element_at(out, i));
	for (u32 i = 0; i < count; i++)
		tensor_free(group->fd, &tensors[i]);
	free(wanted);
}

static void try_random(u32 type, u32 order)
{
	int fd = open_card();
	struct tt_group groups[] = {
		new_group(fd, 1, TENSOR_L1_BYTES), new_group(fd, 6, TENSOR_L1_BYTES),
	};

	for (u32 i = 0; i < rounds(30, 500); i++) {
		u32 batch = random_in(0, 2) ? 1 : 3, table = type == DRM_FTT_OP_GATHER ? IN : OUT;
		const u32 size[] = {
			random_in(1, 130 / batch), random_in(1, random_in(0, 1) ? 9 : 70),
			random_in(1, batch), random_in(1, batch),
		};
		struct drm_ftt_tensor views[3] = { dense(FORMAT(F32), ROWS, size) };

		views[IN] = views[OUT];
		if (type != DRM_FTT_OP_CONVERT) {
			views[table].size[1] = random_in(order == DRM_FTT_ORDER_ANY ? size[1] : 1,
							 MOST_TABLE_ROWS);
			if (table == IN && random_in(0, 1))
				views[table].size[random_in(2, 3)] = 1;
			views[INDICES] = dense(random_in(FORMAT(I32), FORMAT(I64)), ROWS,
					       SIZES(size[1], random_in(0, 1) ? size[2] : 1, size[3], 1));
		}
		choose_storage(fd, type, views);
		run_and_compare(&groups[i % 2], type, order, views);
	}
}

TEST(any_format_layout_and_strides_become_any_other)
{
	try_random(DRM_FTT_OP_CONVERT, DRM_FTT_ORDER_GIVEN);
}

TEST(gathered_rows_are_right)
{
	try_random(DRM_FTT_OP_GATHER, DRM_FTT_ORDER_GIVEN);
}

TEST(scattered_rows_are_right_and_the_last_at_an_index_stays)
{
	try_random(DRM_FTT_OP_SCATTER, DRM_FTT_ORDER_GIVEN);
}

TEST(rows_scattered_in_any_order_are_right)
{
	try_random(DRM_FTT_OP_SCATTER, DRM_FTT_ORDER_ANY);
}

TEST(an_unknown_order_is_refused)
{
	struct drm_ftt_tensor table = dense(FORMAT(BF16), TILES, SIZES(64, 40, 1, 1));
	struct drm_ftt_tensor views[] = { table, table, dense(FORMAT(I32), ROWS, SIZES(40, 1, 1, 1)) };
	struct drm_ftt_op op = op_of(DRM_FTT_OP_SCATTER, views);
	const u32 order = DRM_FTT_ORDER_ANY + 1;

	op.params = TT_ARRAY(&order, 1);
	REFUSED(check(open_card(), op), EOPNOTSUPP, "SCATTER has no order 2");
}

TEST(views_transpose_and_concatenate)
{
	static const s32 given[] = { 1, 2, 3, 4, 5, 6 };
	static const s32 wanted[] = { 1, 4, 1, 2, 2, 5, 3, 4, 3, 6, 5, 6 };
	struct tt_group group = new_group(open_card(), 2, 0);
	struct tt_buffer from = new_buffer(group.fd, sizeof(given), DRM_FTT_PLACE_HOST, 0);
	struct tt_buffer to = new_buffer(group.fd, sizeof(wanted), DRM_FTT_PLACE_HOST, 0);
	/* The left half is the transpose of two rows of three, and the right is three rows of two. */
	struct drm_ftt_tensor left[] = {
		{ tt_at(&to, 0), FORMAT(I32), ROWS, { 2, 3, 1, 1 }, { 4, 16 } },
		{ tt_at(&from, 0), FORMAT(I32), ROWS, { 2, 3, 1, 1 }, { 12, 4 } },
	}, right[] = {
		{ tt_at(&to, 8), FORMAT(I32), ROWS, { 2, 3, 1, 1 }, { 4, 16 } },
		{ tt_at(&from, 0), FORMAT(I32), ROWS, { 2, 3, 1, 1 }, { 4, 8 } },
	};

	memcpy(from.data, given, sizeof(given));
	OK(EXECUTE(&group, op_of(DRM_FTT_OP_CONVERT, left), op_of(DRM_FTT_OP_CONVERT, right)));
	CHECK_SAME(to.data, wanted, sizeof(wanted));
}

TEST(a_bad_index_fails_the_job_with_the_op_and_the_index)
{
	static const struct {
		u32 type, format;
		s64 index, reported;
	} rows[] = {
		{ DRM_FTT_OP_GATHER, FORMAT(I32), 40, 40 },
		{ DRM_FTT_OP_GATHER, FORMAT(I32), INT32_MIN, -(1 << 30) },
		{ DRM_FTT_OP_GATHER, FORMAT(I64), (1LL << 32) + 1, (1 << 30) - 1 },
		{ DRM_FTT_OP_SCATTER, FORMAT(I64), -1, -1 },
		{ DRM_FTT_OP_SCATTER, FORMAT(I64), -(1LL << 32), -(1 << 30) },
		{ DRM_FTT_OP_SCATTER, FORMAT(I32), 70000, 70000 },
	};
	int fd = open_card();

	for (u32 i = 0; i < ARRAY_SIZE(rows); i++) {
		struct tt_group group = new_group(fd, 2, 0), other = new_group(fd, 1, 0);
		struct drm_ftt_tensor views[3];
		struct tensor tensors[3] = {
			{ dense(FORMAT(BF16), TILES, SIZES(64, 40, 1, 1)) },
			{ dense(FORMAT(BF16), ROWS, SIZES(64, 40, 1, 1)) },
			{ dense(rows[i].format, ROWS, SIZES(40, 1, 1, 1)) },
		};
		struct drm_ftt_op ops[] = { tt_op_nop(), op_of(rows[i].type, views) };
		struct drm_ftt_fault fault;
		char says[64];
		uint64_t seqno;

		context("index %lld", rows[i].index);
		for (u32 n = 0; n < ARRAY_SIZE(tensors); n++) {
			tensor_scatter(&tensors[n], true);
			for (u32 cell = 0; n == INDICES && cell < 40; cell++)
				set_element(&tensors[n], cell, cell == 35 ? rows[i].index : cell);
			tensor_place(&group, &tensors[n], DRM_FTT_PLACE_DRAM);
			views[n] = tensors[n].view;
		}
		OK(tt_submit_ops(&group, TT_ARRAY(ops, ARRAY_SIZE(ops)), NULL, &seqno));
		snprintf(says, sizeof(says), "%s has the index %lld",
			 rows[i].type == DRM_FTT_OP_GATHER ? "GATHER" : "SCATTER", rows[i].reported);
		REFUSED(tt_wait(&group, seqno, TT_FOREVER, &fault), EREMOTEIO, says);
		CHECK_EQ(fault.op, 1);
		CHECK(fault.code & DRM_FTT_CODE_BAD_INDEX);
		CHECK_EQ(DRM_FTT_CODE_INDEX(fault.code), rows[i].reported);
		tensor_fetch(&other, &tensors[OUT], false);
		OK(tt_group_destroy(&group));
		OK(tt_group_destroy(&other));
	}
	CHECK_EQ(card_info(fd).quarantined_cores, 0);
}

TEST(tensors_give_the_bits_of_the_short_form)
{
	static const u32 types[] = {
		DRM_FTT_OP_ADD, DRM_FTT_OP_MUL, DRM_FTT_OP_MATMUL, DRM_FTT_OP_RMS_NORM,
	};
	struct tt_group group = new_group(open_card(), 4, 0);

	for (u32 i = 0; i < ARRAY_SIZE(types); i++) {
		bool matmul = types[i] == DRM_FTT_OP_MATMUL, norm = types[i] == DRM_FTT_OP_RMS_NORM;
		struct problem p = { types[i], 70, matmul ? 45 : 0, 100, .epsilon = norm ? 0.5f : 0 };
		struct drm_ftt_tensor views[] = {
			dense(FORMAT(BF16), TILES, SIZES(p.n, p.m, 1, 1)),
			dense(FORMAT(BF16), TILES, SIZES(p.k ?: p.n, p.m, 1, 1)),
			dense(FORMAT(BF16), TILES, SIZES(p.n, norm ? 1 : p.k ?: p.m, 1, 1)),
		};
		struct drm_ftt_op op = op_of(types[i], views);
		u64 digest;

		seed_random("the same inputs");
		digest = problem_solve(&group, &p);
		seed_random("the same inputs");
		problem_prepare(&group, &p);
		views[0].at = p.op.out;
		views[1].at = p.op.a;
		views[2].at = p.op.b;
		op.params = TT_ARRAY(&p.op.value, norm);
		OK(EXECUTE(&group, op));
		CHECK_EQ(problem_check(&group, &p), digest);
	}
}

TEST(a_check_needs_nothing_and_tells_unsupported_from_invalid)
{
	struct drm_ftt_operand nowhere = {};
	struct drm_ftt_tensor views[3] = {
		dense(FORMAT(BF16), TILES, SIZES(4096, 512, 1, 1)),
		dense(FORMAT(BF16), ROWS, SIZES(4096, 512, 1, 1)),
		dense(FORMAT(BFP8), TILES, SIZES(4096, 4096, 1, 1)),
	};
	struct drm_ftt_op ops[] = {
		tt_op_add(nowhere, nowhere, nowhere, 5, 5), op_of(DRM_FTT_OP_MATMUL, views),
	};
	struct drm_ftt_list_create args = { .ops = TT_ARRAY(ops, 2), .flags = DRM_FTT_LIST_CHECK };
	int fd = open_card();

	OK(tt_ioctl(fd, DRM_IOCTL_FTT_LIST_CREATE, &args));
	CHECK_EQ(args.handle, 0);
	args.group = 1;
	REFUSED(tt_ioctl(fd, DRM_IOCTL_FTT_LIST_CREATE, &args), EINVAL, "no group");

	views[1] = dense(FORMAT(I32), ROWS, views[1].size);
	REFUSED(tt_check(fd, args.ops), EOPNOTSUPP, "MATMUL does not take a in i32");
	CHECK_EQ(tt_error_op(), 1);
	views[1] = dense(FORMAT(BF16), ROWS, SIZES(4095, 512, 1, 1));
	REFUSED(tt_check(fd, args.ops), EINVAL, "b has sizes");
	views[1].size[0] = DRM_FTT_MAX_DIM + 1;
	REFUSED(tt_check(fd, args.ops), E2BIG, "limit");
	ops[1].tensors.address = 1;
	REFUSED(tt_check(fd, args.ops), EFAULT, "tensors[0]");
	ops[1].type = 1000;
	REFUSED(tt_check(fd, args.ops), EOPNOTSUPP, "unknown");
}

TEST(a_mapped_file_can_be_read_but_not_written)
{
	struct tt_group group = new_group(open_card(), 2, 0);
	struct tt_buffer pinned, own = new_buffer(group.fd, 64 * KIB, DRM_FTT_PLACE_HOST, 0);
	int file = SYS(open(getenv("TMPDIR") ?: "/tmp", O_TMPFILE | O_RDWR, 0600));
	struct drm_ftt_tensor views[2] = { dense(FORMAT(F32), ROWS, SIZES(100, 160, 1, 1)) };
	static u8 data[64000];
	void *mapped;

	random_bytes(data, sizeof(data));
	CHECK_EQ(write(file, data, sizeof(data)), sizeof(data));
	mapped = mmap(NULL, sizeof(data), PROT_READ, MAP_SHARED, file, 0);
	CHECK(mapped != MAP_FAILED);
	REFUSED(tt_buffer_pin(group.fd, &pinned, mapped, sizeof(data)), EFAULT, "writable");
	OK(tt_buffer_pin_read_only(group.fd, &pinned, mapped, sizeof(data)));

	views[IN] = views[OUT];
	views[IN].at = tt_at(&pinned, 0);
	views[OUT].at = tt_at(&own, 0);
	OK(EXECUTE(&group, op_of(DRM_FTT_OP_CONVERT, views)));
	CHECK_SAME(own.data, data, sizeof(data));

	views[IN].at = tt_at(&own, 0);
	views[OUT].at = tt_at(&pinned, 0);
	REFUSED(EXECUTE(&group, op_of(DRM_FTT_OP_CONVERT, views)), EACCES, "read-only");
	REFUSED(EXECUTE(&group, tt_op_fill(tt_at(&pinned, 0), 0, 1)), EACCES, "read-only");
	CHECK_SAME(mapped, data, sizeof(data));
	REFUSED(tt_buffer_create_aligned(group.fd, &own, 1, DRM_FTT_PLACE_DRAM, 0, 0,
					 DRM_FTT_BO_READ_ONLY), EINVAL, "read-only");
}
