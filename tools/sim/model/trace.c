// SPDX-License-Identifier: GPL-2.0-only
/* Writes what each processor, unit and NIU did when, as Chrome trace JSON for Perfetto. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "noc.h"

bool tracing;

static LIST_HEAD(, track) open_tracks;
static FILE *file;
static u64 opened, transfers;

static double microseconds(u64 clocks)
{
	return (double)clocks / AICLK_BUSY_MHZ;
}

static u64 since_opened(u64 time)
{
	return later(time, opened) - opened;
}

int trace_open(const char *path)
{
	trace_close();
	file = fopen(path, "we");
	if (!file)
		return -errno;
	fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n", file);
	tracing = true;
	opened = now;
	return 0;
}

static void write_span(const struct track *track)
{
	fprintf(file,
		"{\"ph\":\"X\",\"pid\":%u,\"tid\":%u,\"name\":\"%s\",\"ts\":%.4f,\"dur\":%.4f,\"args\":{\"clocks\":%" PRIu64 "}},\n",
		track->coord, track->row, track->name, microseconds(track->start),
		microseconds(track->end - track->start), track->end - track->start);
}

static void write_titles(const struct track *track)
{
	fprintf(file,
		"{\"ph\":\"M\",\"pid\":%u,\"name\":\"process_name\",\"args\":{\"name\":\"tile (%u,%u)\"}},\n",
		track->coord, field(track->coord, COORD_X), field(track->coord, COORD_Y));
	fprintf(file,
		"{\"ph\":\"M\",\"pid\":%u,\"tid\":%u,\"name\":\"thread_name\",\"args\":{\"name\":\"%s\"}},\n",
		track->coord, track->row, track->title);
}

void trace_record(struct track *track, const char *name, u64 start, u64 end)
{
	start = since_opened(start);
	end = since_opened(end);
	if (start >= end)
		return;
	if (!track->name) {
		write_titles(track);
		LIST_INSERT_HEAD(&open_tracks, track, link);
	} else if (track->name == name && start <= track->end) {
		start = track->start;
	} else {
		write_span(track);
		start = MIN(later(start, track->end), end);
	}
	track->name = name;
	track->start = start;
	track->end = end;
}

/* Transfers overlap, so they are asynchronous events rather than spans of a row. */
void trace_transfer(const struct origin *origin, const char *name, u32 noc, u32 bytes, u64 start)
{
	if (!tracing)
		return;
	transfers++;
	for (const char *phase = "be"; *phase; phase++, start = now)
		fprintf(file,
			"{\"ph\":\"%c\",\"pid\":%u,\"cat\":\"noc\",\"id\":%" PRIu64 ",\"name\":\"NoC %u %s\",\"ts\":%.4f,\"args\":{\"bytes\":%u,\"pc\":\"%#x\"}},\n",
			*phase, origin->coord, transfers, noc, name,
			microseconds(since_opened(start)), bytes, origin->pc);
}

void trace_flush(void)
{
	while (!LIST_EMPTY(&open_tracks)) {
		struct track *track = LIST_FIRST(&open_tracks);

		write_span(track);
		track->name = NULL;
		LIST_REMOVE(track, link);
	}
}

int trace_close(void)
{
	bool failed;

	if (!tracing)
		return 0;
	tracing = false;
	trace_flush();
	fprintf(file, "{\"ph\":\"i\",\"s\":\"g\",\"pid\":0,\"name\":\"end\",\"ts\":%.4f}]}\n",
		microseconds(since_opened(now)));
	failed = ferror(file);
	return fclose(file) || failed ? -EIO : 0;
}
