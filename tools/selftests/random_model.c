// SPDX-License-Identifier: GPL-2.0-only
/* What a client of the random test believes of its buffers and jobs; random.h explains it. */
#include <limits.h>
#include <sys/mman.h>

#include "random.h"

#define LARGE_SPANS	4
#define LARGE_SPAN_BYTES 2048

struct model model;
struct tally *tally;

static u64 *total_for(const struct buffer *buffer)
{
	return buffer->tt.data ? &model.host_bytes : &model.dram_bytes;
}

/* A host buffer gets random values, and card memory starts as zeros. */
struct buffer *model_buffer(struct tt_buffer tt)
{
	u32 spans = tt.size < MIB ? 1 : LARGE_SPANS;
	u32 span_bytes = spans > 1 ? LARGE_SPAN_BYTES : tt.size;
	struct buffer *buffer = malloc(sizeof(*buffer) + spans * span_bytes * sizeof(u32));
	u8 *data = tt.data;

	*buffer = (struct buffer){ tt, 1, spans, span_bytes };
	if (data) {
		CHECK_FILLED(data, 0, tt.size);
		random_bytes(data, tt.size);
	}
	for (u32 i = 0; i < spans * span_bytes; i++)
		buffer->may_be[i] = 1U << (data ? data[i] %= VALUES : 0);
	*total_for(buffer) += tt.reserved_bytes;
	return buffer;
}

/* Nothing can write to a host buffer any more, so this is when all of it is checked. */
void drop_buffer(struct buffer *buffer)
{
	if (!buffer || --buffer->holders)
		return;
	if (buffer->tt.data) {
		check_bytes(&(struct range){ buffer, 0, buffer->tt.size }, buffer->tt.data);
		SYS(munmap(buffer->tt.data, buffer->tt.size));
	}
	*total_for(buffer) -= buffer->tt.reserved_bytes;
	free(buffer);
}

void hold_moves(const struct moves *moves)
{
	for (const struct move *move = moves->of; move < moves->of + moves->count; move++) {
		move->to.buffer->holders++;
		if (move->from.buffer)
			move->from.buffer->holders++;
	}
}

void drop_moves(const struct moves *moves)
{
	for (u32 i = 0; i < moves->count; i++) {
		drop_buffer(moves->of[i].to.buffer);
		drop_buffer(moves->of[i].from.buffer);
	}
}

u64 offset_of(const struct range *range)
{
	const struct buffer *buffer = range->buffer;
	u32 span = range->start / buffer->span_bytes;

	return (span + 1) * buffer->tt.size / buffer->spans - buffer->span_bytes +
	       range->start % buffer->span_bytes;
}

static bool overlap(const struct range *a, const struct range *b)
{
	return a->buffer && a->buffer == b->buffer && a->start < b->start + b->bytes &&
	       b->start < a->start + a->bytes;
}

static bool clash(const struct moves *some, const struct moves *others)
{
	for (const struct move *a = some->of; a < some->of + some->count; a++)
		for (const struct move *b = others->of; b < others->of + others->count; b++)
			if (overlap(&a->to, &b->to) || overlap(&a->to, &b->from) ||
			    overlap(&a->from, &b->to))
				return true;
	return false;
}

u32 rivals_of(const struct moves *moves)
{
	u32 rivals = 0;

	for (u32 i = 0; i < model.nr_jobs; i++)
		rivals |= (u32)clash(moves, &model.jobs[i].moves) << i;
	return rivals;
}

/* Whether a job cannot begin until an earlier one has succeeded. */
static bool comes_behind(u32 job, u32 earlier)
{
	return model.jobs[job].group == model.jobs[earlier].group ||
	       model.jobs[job].after & 1U << earlier;
}

/* A bit for each job that is @so, or comes behind one that is. */
static u32 behind_any(bool (*so)(const struct job *job))
{
	u32 found = 0;

	for (u32 job = 0; job < model.nr_jobs; job++) {
		found |= (u32)so(&model.jobs[job]) << job;
		for (u32 earlier = 0; earlier < job; earlier++)
			if (found & 1U << earlier && comes_behind(job, earlier))
				found |= 1U << job;
	}
	return found;
}

static bool is_gated(const struct job *job)
{
	return job->gated && !job->group->destroyed;
}

bool is_held_up(u32 job)
{
	return !model.jobs[job].group->destroyed && behind_any(is_gated) & 1U << job;
}

static bool may_fail(const struct job *job)
{
	return job->kind == HANGS || job->kind == RETURNS_ERROR || job->cancelled ||
	       job->group->destroyed || job->group->error;
}

bool is_doomed(const struct group *group)
{
	u32 doomed = behind_any(may_fail);

	for (u32 job = 0; job < model.nr_jobs; job++)
		if (doomed & 1U << job && model.jobs[job].group == group)
			return true;
	return group->error || group->destroyed;
}

/* A job that was stopped may have written any of its bytes, or not. */
static void apply(const struct moves *moves, bool for_sure)
{
	for (const struct move *move = moves->of; move < moves->of + moves->count; move++) {
		u32 *to = move->to.buffer->may_be + move->to.start;

		for (u32 i = 0; i < move->to.bytes; i++)
			to[i] = (for_sure ? 0 : to[i]) |
				(move->from.buffer ? move->from.buffer->may_be[move->from.start + i] :
						     1U << (u8)(move->word >> i % 4 * CHAR_BIT));
	}
}

static bool has_reason(const struct job *job, int error)
{
	if (job->group->error)
		return error == job->group->error;
	switch (error) {
	case ECANCELED:
		return job->group->destroyed || job->cancelled;
	case ETIMEDOUT:
		return job->kind == HANGS;
	case EREMOTEIO:
		return job->kind == RETURNS_ERROR;
	case ECONNABORTED:
		return model.was_evicted;
	default:
		return error == EIO && model.was_reset;
	}
}

/* Takes a job from the model, and tells those behind it if it could not have let them begin. */
static void remove_job(u32 index, bool failed)
{
	struct job gone = model.jobs[index];
	u32 below = (1U << index) - 1;

	for (u32 i = index + 1; i < model.nr_jobs; i++) {
		struct job job = model.jobs[i];

		job.cancelled |= failed && job.after & 1U << index;
		/* The card may run on through its ring for a moment after a destroy or a reset. */
		job.barred |= job.cancelled || (failed && job.group == gone.group &&
						(gone.barred || gone.gated || gone.after ||
						 gone.kind == HANGS || gone.kind == RETURNS_ERROR));
		job.after = (job.after & below) | (job.after >> 1 & ~below);
		model.jobs[i - 1] = job;
	}
	model.nr_jobs--;
	drop_moves(&gone.moves);
}

static void end_job(u32 index, int error)
{
	struct job *job = &model.jobs[index];
	bool could_begin = !job->barred && !job->after;

	if (error && !has_reason(job, error))
		FAIL("job %llu of group %u failed with %s for no reason", job->seqno,
		     job->group->culprit.group.handle, strerrorname_np(error));
	if (!error && (!could_begin || job->gated || may_fail(job) > job->group->destroyed))
		FAIL("job %llu of group %u succeeded, and cannot have", job->seqno,
		     job->group->culprit.group.handle);
	if (could_begin)
		apply(&job->moves, !error);
	job->group->error = error;
	tally->succeeded += !error;
	tally->failed += !!error;
	remove_job(index, error);
}

void harvest(void)
{
	u32 count = model.nr_jobs;
	int results[MAX_JOBS];

	/* Newest first, so that what a job followed is never seen to end later than it. */
	for (u32 i = count; i--;)
		results[i] = tt_poll(&model.jobs[i].group->culprit.group, model.jobs[i].seqno);
	for (u32 i = 0, index = 0; i < count; i++) {
		if (results[i])
			end_job(index, results[i] < 0 ? -results[i] : 0);
		else
			index++;
	}
}

void check_bytes(const struct range *range, const u8 *got)
{
	const struct tt_buffer *tt = &range->buffer->tt;
	u32 *may_be = range->buffer->may_be + range->start, doubtful = 0;

	for (u32 i = 0; i < range->bytes; i++) {
		if (got[i] >= VALUES || !(may_be[i] & 1U << got[i]))
			FAIL("byte %llu of %lu, in placement %u, is %u; its possible values are the bits of %#x",
			     offset_of(range) + i, tt->size, tt->placement, got[i], may_be[i]);
		doubtful += may_be[i] != 1U << got[i];
		may_be[i] = 1U << got[i];
	}
	tally->checked_bytes += range->bytes;
	tally->doubtful_bytes += doubtful;
}
