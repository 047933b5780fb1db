// SPDX-License-Identifier: GPL-2.0-only
/* The calls that a client of the random test picks from. One that cannot be made now is not. */
#include <sys/mman.h>

#include "random.h"

#define MOST_CORES	8
#define MOST_BYTES	(24 * KIB)
#define MOST_TIMEOUT_MS	10
#define MOST_NAP_US	20000
/* After making a buffer on the card, a client spends up to this many calls on its first uses. */
#define RUSH_CALLS	8

struct list {
	u32 handle;
	struct group *group;
	struct moves moves;
};

static struct client {
	int fd;
	struct group *groups[MAX_GROUPS];
	struct buffer *buffers[MAX_BUFFERS];
	struct list lists[MAX_LISTS];
	/* Once made, these last as long as the file. */
	u32 misbehave, exit;
	struct tt_buffer scratch;
	struct buffer *newest;
	u32 rush;
} self;

#define ANY(array)	(&(array)[random_in(0, ARRAY_SIZE(array) - 1)])

static bool one_in(u32 n)
{
	return !random_in(0, n - 1);
}

/* A random slot that is in use, or an empty one if none is. */
#define ANY_USED(array) ({							\
	u32 first_ = random_in(0, ARRAY_SIZE(array) - 1), i_ = 0;		\
										\
	while (i_ < ARRAY_SIZE(array) && !(array)[(first_ + i_) % ARRAY_SIZE(array)]) \
		i_++;								\
	&(array)[(first_ + i_) % ARRAY_SIZE(array)];				\
})

static struct tt_group *tt_of(struct group *group)
{
	return &group->culprit.group;
}

static void await_end(u32 index)
{
	struct job job = model.jobs[index];

	if (job.group->destroyed)
		EVENTUALLY(tt_poll(tt_of(job.group), job.seqno));
	else if (await_job(tt_of(job.group), job.seqno) == -ETIME)
		FAIL("job %llu of group %u waits for something that it does not follow", job.seqno,
		     tt_of(job.group)->handle);
	harvest();
}

static void await_all(void)
{
	while (model.nr_jobs)
		await_end(0);
}

static void wait_for_a_job(void)
{
	u32 index = model.nr_jobs ? random_in(0, model.nr_jobs - 1) : 0;

	if (model.nr_jobs && !is_held_up(index))
		await_end(index);
}

/* Every row crosses every column, so such groups keep switching even on a card that has room. */
static int make_shared(struct tt_group *tt)
{
	struct drm_ftt_device_info info = card_info(self.fd);
	bool row = one_in(2);

	if (one_in(3))
		return tt_group_create(self.fd, tt, random_in(1, 2 * MOST_CORES), 0,
				       DRM_FTT_GROUP_SHARED | DRM_FTT_GROUP_UP_TO);
	return tt_group_create_shape(self.fd, tt, row ? info.grid_width : 1,
				     row ? 1 : info.grid_height, 0, DRM_FTT_GROUP_SHARED);
}

static void make_group(void)
{
	struct group **slot = self.groups, *group;
	bool shared = one_in(3);
	struct tt_group tt;
	int err;

	while (*slot)
		if (++slot == self.groups + MAX_GROUPS)
			return;
	err = shared ? make_shared(&tt) :
		       tt_group_create(self.fd, &tt, one_in(3) ? 1 : random_in(2, MOST_CORES), 0,
				       0);
	if (err == -EBUSY)
		return;
	OK(err);
	if (!self.misbehave) {
		self.misbehave = new_program(self.fd, "misbehave");
		self.exit = new_program(self.fd, "exit");
		self.scratch = new_buffer(self.fd, MOST_BYTES, DRM_FTT_PLACE_HOST, 0);
	}
	group = calloc(1, sizeof(*group));
	group->culprit = (struct culprit){
		tt, self.misbehave, new_buffer(self.fd, PAGE, DRM_FTT_PLACE_HOST, 0),
	};
	group->shared = shared;
	group->culprit.gate = group->culprit.page.data;
	*slot = group;
}

static void drop_list(struct list *list)
{
	if (!list->handle)
		return;
	OK(tt_destroy(self.fd, list->handle));
	drop_moves(&list->moves);
	*list = (struct list){};
}

/* The status page stays mapped, to show how its jobs end. */
static void destroy_group(struct group **slot)
{
	struct group *group = *slot;

	if (!group)
		return;
	OK(tt_destroy(self.fd, tt_of(group)->handle));
	OK(tt_buffer_close(self.fd, &group->culprit.page));
	group->destroyed = true;
	*slot = NULL;
}

static void cancel(void)
{
	destroy_group(ANY(self.groups));
}

/* Cancels the group of the latest job, which most likely has not begun. */
static void cancel_latest(void)
{
	for (u32 i = 0; model.nr_jobs && i < MAX_GROUPS; i++)
		if (self.groups[i] == model.jobs[model.nr_jobs - 1].group)
			destroy_group(&self.groups[i]);
}

static void open_gate(void)
{
	for (struct job *job = model.jobs; job < model.jobs + model.nr_jobs; job++) {
		if (job->gated && !job->group->destroyed) {
			job->gated = false;
			job->group->culprit.gate->open = true;
			return;
		}
	}
}

/* Reads a range that no unfinished job touches, and compares it with the model. */
static void check_range(struct group *reader, struct range range)
{
	struct buffer *buffer = range.buffer;

	if (buffer->tt.data) {
		check_bytes(&range, buffer->tt.data + range.start);
		return;
	}
	memset(self.scratch.data, '?', range.bytes);
	OK(await_job(tt_of(reader),
		     submit_op(tt_of(reader), tt_op_copy(tt_at(&self.scratch, 0),
							 tt_at(&buffer->tt, offset_of(&range)),
							 range.bytes), NULL)));
	check_bytes(&range, self.scratch.data);
}

/* A group that would run a job now. */
static struct group *find_reader(void)
{
	for (u32 i = 0; i < MAX_GROUPS; i++) {
		bool usable = self.groups[i] && !is_doomed(self.groups[i]);

		for (u32 job = 0; usable && job < model.nr_jobs; job++)
			usable = model.jobs[job].group != self.groups[i] || !is_held_up(job);
		if (usable)
			return self.groups[i];
	}
	return NULL;
}

/* Checks every span that no unfinished job touches. */
static void check_buffer(struct buffer *buffer)
{
	struct group *reader = find_reader();

	for (u32 span = 0; buffer && reader && span < buffer->spans; span++) {
		struct range range = { buffer, span * buffer->span_bytes, buffer->span_bytes };

		if (!rivals_of(&(struct moves){ 1, { { range } } }))
			check_range(reader, range);
	}
}

static void check_a_buffer(void)
{
	check_buffer(*ANY_USED(self.buffers));
}

/* Closes the handle alone: the model unmaps a host buffer when no job can write to it. */
static void close_buffer(struct buffer **slot)
{
	struct tt_buffer handle;

	if (!*slot)
		return;
	handle = (struct tt_buffer){ (*slot)->tt.handle };
	OK(tt_buffer_close(self.fd, &handle));
	if (self.newest == *slot)
		self.rush = 0;
	drop_buffer(*slot);
	*slot = NULL;
}

static void replace_buffer(u64 size, enum drm_ftt_placement placement)
{
	struct buffer **slot = ANY(self.buffers);

	if (!one_in(4))
		check_buffer(*slot);
	close_buffer(slot);
	*slot = model_buffer(placement == DRM_FTT_PLACE_USER ?
			     new_pin(self.fd, shared_memory(size), size) :
			     new_buffer(self.fd, size, placement, 0));
	self.newest = *slot;
	self.rush = self.newest->tt.data ? 0 : random_in(0, RUSH_CALLS);
}

static void make_buffer(void)
{
	static const enum drm_ftt_placement placements[] = {
		DRM_FTT_PLACE_DRAM, DRM_FTT_PLACE_BANK, DRM_FTT_PLACE_INTERLEAVED,
		DRM_FTT_PLACE_HOST, DRM_FTT_PLACE_USER,
	};

	replace_buffer(random_in(1, MOST_BYTES >> random_in(0, 6)), *ANY(placements));
}

/*
 * One that a free core starts to zero, which only the model is fast enough for. A group can
 * overtake that core only if it is ready to run, and only within one bank.
 */
static void make_large_buffer(void)
{
	for (u32 i = 0; i < MAX_GROUPS; i++) {
		open_gate();
		if (self.groups[i] && is_doomed(self.groups[i]))
			destroy_group(&self.groups[i]);
		make_group();
	}
	replace_buffer(have(NEEDS_MODEL) ? BACKGROUND_BYTES : MIB,
		       one_in(8) ? DRM_FTT_PLACE_INTERLEAVED : DRM_FTT_PLACE_DRAM);
	self.rush = RUSH_CALLS;
	usleep(random_in(0, MOST_NAP_US));
}

static struct range random_range(struct buffer *buffer, u32 bytes)
{
	return (struct range){
		buffer, random_in(0, buffer->spans - 1) * buffer->span_bytes +
			random_in(0, buffer->span_bytes - bytes), bytes,
	};
}

/* Gives false if there is no buffer. */
static bool invent_moves(struct moves *moves, struct drm_ftt_op *ops)
{
	*moves = (struct moves){ random_in(1, MAX_MOVES) };
	for (u32 i = 0; i < moves->count; i++) {
		struct buffer *to = self.rush && !i ? self.newest : *ANY_USED(self.buffers);
		struct buffer *from = one_in(2) ? *ANY_USED(self.buffers) : NULL;
		struct move *move = &moves->of[i];
		u32 most, bytes;

		if (!to)
			return false;
		if (from == to)
			from = NULL;
		most = from && from->span_bytes < to->span_bytes ? from->span_bytes : to->span_bytes;
		bytes = random_in(1, (most >> random_in(0, 3)) ?: 1);
		move->to = random_range(to, bytes);
		if (from) {
			move->from = random_range(from, bytes);
			ops[i] = tt_op_copy(tt_at(&to->tt, offset_of(&move->to)),
					    tt_at(&from->tt, offset_of(&move->from)), bytes);
		} else {
			move->word = random_u64() & REPEATED(VALUES - 1);
			ops[i] = tt_op_fill(tt_at(&to->tt, offset_of(&move->to)), move->word, bytes);
		}
	}
	return true;
}

/* Queues a job behind its rivals, and sometimes behind another. It runs @list, or else @ops. */
static void submit(struct job job, u32 list, struct drm_ftt_array ops, u32 timeout_ms)
{
	struct drm_ftt_point points[MAX_JOBS];
	struct tt_options options = { TT_ARRAY(points, 0), .timeout_ms = timeout_ms };
	struct tt_group *tt = tt_of(job.group);
	u32 rivals = rivals_of(&job.moves), wanted = rivals;
	uint64_t seqno;
	int err;

	if (model.nr_jobs == MAX_JOBS)
		return;
	if (model.nr_jobs && !self.rush && one_in(4))
		wanted |= 1U << random_in(0, model.nr_jobs - 1);
	for (u32 i = 0; i < model.nr_jobs; i++) {
		const struct job *other = &model.jobs[i];

		if (!(wanted & 1U << i) || other->group == job.group)
			continue;
		if (other->group->destroyed)
			return;
		points[options.after.count++] = (struct drm_ftt_point){
			other->seqno, tt_of(other->group)->handle,
		};
		job.after |= 1U << i;
	}
	err = list ? tt_submit(tt, list, &options, &seqno) : tt_submit_ops(tt, ops, &options, &seqno);
	if (err) {
		harvest();
		REFUSED(err, job.group->error, "");
		return;
	}
	job.seqno = seqno;
	hold_moves(&job.moves);
	model.jobs[model.nr_jobs++] = job;
	tally->followed += !!job.after;
	tally->shared += job.group->shared;
}

static void submit_moves(void)
{
	struct job job = { *ANY_USED(self.groups) };
	struct drm_ftt_op ops[MAX_MOVES];

	if (job.group && invent_moves(&job.moves, ops))
		submit(job, 0, TT_ARRAY(ops, job.moves.count), 0);
}

static void make_list(void)
{
	struct list *list = ANY(self.lists);
	struct drm_ftt_op ops[MAX_MOVES];

	drop_list(list);
	list->group = *ANY_USED(self.groups);
	if (!list->group || is_doomed(list->group) || !invent_moves(&list->moves, ops))
		return;
	OK(tt_list_create(tt_of(list->group), TT_ARRAY(ops, list->moves.count), &list->handle));
	hold_moves(&list->moves);
}

static void submit_list(void)
{
	struct list *list = ANY(self.lists);

	if (list->handle && !list->group->destroyed)
		submit((struct job){ list->group, .moves = list->moves }, list->handle, NO_ARGS, 0);
}

static void submit_misdeed(struct job job, enum misdeed deed, u32 timeout_ms)
{
	const struct drm_ftt_cb cbs[AWAITED_CB + 1] = { [0 ... AWAITED_CB] = { 2 * KIB, 1 } };
	struct drm_ftt_arg args[] = {
		tt_arg(ON(BRISC), deed), tt_arg(ON_ALL & ~ON(BRISC), BEHAVE), tt_arg(ON_ALL, 0),
		tt_arg_buffer(ON(BRISC), tt_at(&job.group->culprit.page, 0)),
	};
	struct drm_ftt_op op = tt_op_run(self.misbehave, TT_ARRAY(args, ARRAY_SIZE(args)));

	op.cbs = TT_ARRAY(cbs, ARRAY_SIZE(cbs));
	submit(job, 0, TT_ARRAY(&op, 1), timeout_ms);
}

/* A group has one gate, which can be closed again once no job awaits it. */
static void close_gate(void)
{
	struct group *group = *ANY_USED(self.groups);

	for (u32 i = 0; i < model.nr_jobs; i++)
		if (model.jobs[i].group == group && model.jobs[i].kind == AWAITS_GATE)
			return;
	if (!group || group->shared)
		return;
	group->culprit.gate->open = false;
	submit_misdeed((struct job){ group, .kind = AWAITS_GATE, .gated = true }, AWAIT_GATE,
		       60 * PATIENT_MS);
}

static void time_out(void)
{
	struct job job = { *ANY_USED(self.groups), .kind = HANGS };

	if (job.group && !job.group->shared)
		submit_misdeed(job, AWAIT_CB, random_in(1, MOST_TIMEOUT_MS));
}

/* A shared group runs no program, but a row that a table lacks fails its job too. */
static void gather_no_row(struct job job)
{
	const struct tt_buffer *page = &job.group->culprit.page;
	struct drm_ftt_tensor views[3];
	struct drm_ftt_op op = tt_op_tensors(DRM_FTT_OP_GATHER, TT_ARRAY(views, ARRAY_SIZE(views)));

	memset(page->data, 1, PAGE);
	for (u32 i = 0; i < ARRAY_SIZE(views); i++) {
		tt_tensor_init(&views[i], DRM_FTT_FORMAT_I32, DRM_FTT_LAYOUT_ROWS, 1, &(u32){ 1 });
		views[i].at = tt_at(page, 64 * i);
	}
	submit(job, 0, TT_ARRAY(&op, 1), 0);
}

static void return_error(void)
{
	struct job job = { *ANY_USED(self.groups), .kind = RETURNS_ERROR };
	struct drm_ftt_arg code = tt_arg(ON_ALL, 1);
	struct drm_ftt_op op = tt_op_run(self.exit, TT_ARRAY(&code, 1));

	if (job.group && job.group->shared)
		gather_no_row(job);
	else if (job.group)
		submit(job, 0, TT_ARRAY(&op, 1), 0);
}

/* Either the child or the parent exits at once, and the other is the client from then on. */
static void fork_and_exit(void)
{
	bool child_stays = one_in(2);
	pid_t child = SYS(fork());

	if (!child != child_stays)
		_exit(EXIT_SUCCESS);
	if (child)
		join(child);
}

void client_open(void)
{
	self = (struct client){ open_card() };
	model.was_reset = false;
}

/* Closes the file in mid-work with its mappings in place, and watches the jobs end. */
static void close_file(void)
{
	SYS(close(self.fd));
	for (u32 i = 0; i < model.nr_jobs; i++)
		model.jobs[i].group->destroyed = true;
	await_all();
	for (u32 i = 0; i < MAX_LISTS; i++)
		if (self.lists[i].handle)
			drop_moves(&self.lists[i].moves);
	for (u32 i = 0; i < MAX_BUFFERS; i++)
		drop_buffer(self.buffers[i]);
	for (u32 i = 0; i < MAX_GROUPS; i++)
		if (self.groups[i])
			SYS(munmap(self.groups[i]->culprit.page.data, PAGE));
	if (self.scratch.data)
		SYS(munmap(self.scratch.data, MOST_BYTES));
	CHECK(!model.dram_bytes && !model.host_bytes);
}

static void reopen(void)
{
	close_file();
	client_open();
}

/* Lets all work end. Every byte and the account are then known exactly. */
static void settle(void)
{
	u32 cores = 0;

	for (u32 i = 0; i < MAX_GROUPS; i++)
		open_gate();
	await_all();
	for (u32 i = 0; i < MAX_GROUPS; i++) {
		if (self.groups[i] && self.groups[i]->error)
			destroy_group(&self.groups[i]);
		if (self.groups[i] && !self.groups[i]->shared)
			cores += tt_of(self.groups[i])->width * tt_of(self.groups[i])->height;
	}
	EVENTUALLY(usage_of(self.fd).dram == model.dram_bytes);
	EVENTUALLY(usage_of(self.fd).cores == cores);
	if (!cores)
		make_group();
	for (u32 i = 0; i < MAX_BUFFERS; i++)
		check_buffer(self.buffers[i]);
}

static const struct call {
	const char *name;
	void (*make)(void);
	/* How likely it is as a rule, and just after a buffer was made. */
	u32 weights[2];
} calls[] = {
#define CALL(function, usually, in_a_rush) { #function, function, { usually, in_a_rush } }
	CALL(make_group, 60, 0),
	CALL(make_buffer, 24, 0),
	CALL(make_large_buffer, 5, 0),
	CALL(make_list, 8, 1),
	CALL(submit_moves, 50, 14),
	CALL(submit_list, 16, 0),
	CALL(close_gate, 10, 1),
	CALL(open_gate, 8, 0),
	CALL(time_out, 3, 0),
	CALL(return_error, 2, 0),
	CALL(cancel, 4, 0),
	CALL(cancel_latest, 2, 4),
	CALL(wait_for_a_job, 12, 1),
	CALL(check_a_buffer, 16, 0),
	CALL(settle, 2, 0),
	CALL(fork_and_exit, 2, 0),
	CALL(reopen, 1, 0),
};

static void make_a_call(void)
{
	const struct call *call = calls;
	bool rush = self.rush;
	u32 total = 0, pick;

	for (u32 i = 0; i < ARRAY_SIZE(calls); i++)
		total += calls[i].weights[rush];
	for (pick = random_in(0, total - 1); pick >= call->weights[rush]; call++)
		pick -= call->weights[rush];
	context("%s", call->name);
	harvest();
	/* A group that has failed is kept for a while, to be refused. */
	for (u32 i = 0; i < MAX_GROUPS; i++)
		if (self.groups[i] && self.groups[i]->error && one_in(2))
			destroy_group(&self.groups[i]);
	call->make();
	self.rush -= rush && self.rush;
}

/* A rush does not wait for the audit, so that it meets the zeroing while that is under way. */
void client_call(void)
{
	do {
		make_a_call();
	} while (self.rush);
}

/* The model learns late that a job has ended, so it is read after the driver's figures. */
void client_check_account(void)
{
	struct usage usage = usage_of(self.fd);

	harvest();
	CHECK_OP(usage.dram, >=, model.dram_bytes);
	CHECK_OP(usage.host, >=, model.host_bytes);
}

void client_survive_reset(void)
{
	bool held_nothing = !self.misbehave && !*ANY_USED(self.buffers);
	struct tt_buffer buffer;

	context("a reset");
	model.was_reset = true;
	harvest();
	CHECK_EQ(model.nr_jobs, 0);
	CHECK_EQ(usage_of(self.fd).dram, 0);
	model.was_reset = false;
	if (held_nothing)
		return;
	REFUSED(tt_buffer_create(self.fd, &buffer, 1, DRM_FTT_PLACE_DRAM, 0), EIO, "reset");
	reopen();
}

void client_survive_eviction(void)
{
	struct tt_buffer buffer;

	context("an eviction");
	tally->evicted += model.nr_jobs;
	model.was_evicted = true;
	harvest();
	CHECK_EQ(model.nr_jobs, 0);
	model.was_evicted = false;
	REFUSED(tt_buffer_create(self.fd, &buffer, 1, DRM_FTT_PLACE_DRAM, 0), ECONNABORTED, "evicted");
	reopen();
}

void client_finish(void)
{
	context("the end");
	settle();
	close_file();
}
