// SPDX-License-Identifier: GPL-2.0-only
/* Puts a crash dump into words. The card wrote much of it, so any value can occur. */
#include <drm/foundry_tt_dump.h>
#include <endian.h>
#include <time.h>

#include "dump.h"
#include "ftt.h"

/* The structs as first released. They may grow; a dump that is this long stays readable. */
#define END_OF(type, field)	(offsetof(type, field) + sizeof(((type *)0)->field))
#define FIRST_HEADER_BYTES	END_OF(struct drm_ftt_dump, pci)
#define FIRST_CORE_BYTES	END_OF(struct drm_ftt_dump_core, processors)

static const char *const causes[] = {
	[DRM_FTT_CAUSE_NONE] = "none",
	[DRM_FTT_CAUSE_TIMEOUT] = "the job timed out",
	[DRM_FTT_CAUSE_KERNEL] = "a kernel returned an error",
	[DRM_FTT_CAUSE_STACK] = "a kernel overflowed its stack",
	[DRM_FTT_CAUSE_PROTOCOL] = "the card reported something impossible",
	[DRM_FTT_CAUSE_CANCELLED] = "the job was cancelled",
	[DRM_FTT_CAUSE_RESET] = "the chip needed a reset",
	[DRM_FTT_CAUSE_REMOVED] = "the card was removed",
	[DRM_FTT_CAUSE_TRAP] = "a kernel trapped or failed an assertion",
};

static const char *const ops[] = {
	[DRM_FTT_OP_NOP] = "NOP",
	[DRM_FTT_OP_RUN] = "RUN",
#define FTT_OP(TYPE, name, KERNEL) [DRM_FTT_OP_##TYPE] = #TYPE,
#include <foundry_tt/ops.def>
#undef FTT_OP
};

static const char *const states[] = {
	[DRM_FTT_DUMP_IDLE] = "idle",
	[DRM_FTT_DUMP_RUNNING] = "still running",
	[DRM_FTT_DUMP_STOPPED] = "stopped when asked",
	[DRM_FTT_DUMP_FAILED] = "returned",
	[DRM_FTT_DUMP_OVERFLOW] = "overflowed its stack",
	[DRM_FTT_DUMP_DRAINING] = "ended but not drained",
	[DRM_FTT_DUMP_TRAPPED] = "trapped",
};

static const char *const waits[] = {
	[DRM_FTT_DUMP_WAIT_NONE] = "nothing",
	[DRM_FTT_DUMP_WAIT_CB_DATA] = "data in circular buffer",
	[DRM_FTT_DUMP_WAIT_CB_SPACE] = "space in circular buffer",
	[DRM_FTT_DUMP_WAIT_NOC] = "the NoC",
	[DRM_FTT_DUMP_WAIT_SEMAPHORE] = "semaphore",
	[DRM_FTT_DUMP_WAIT_BARRIER] = "the group's other cores",
	[DRM_FTT_DUMP_WAIT_COPROCESSOR] = "the coprocessor",
	[DRM_FTT_DUMP_WAIT_PROCESSOR] = "processor",
};

static void print_name(FILE *out, const char *const *names, size_t count, u32 value)
{
	if (value < count)
		fputs(names[value], out);
	else
		fprintf(out, "unknown (%u)", value);
}

#define PRINT_NAME(out, names, value) print_name(out, names, ARRAY_SIZE(names), value)

static void print_processor(FILE *out, u32 index, const struct drm_ftt_dump_processor *processor)
{
	u32 state = le32toh(processor->state), code = le32toh(processor->code);
	u32 wait = le32toh(processor->wait), detail = le32toh(processor->detail);

	fprintf(out, "  %-8s", ftt_processor_name(index));
	PRINT_NAME(out, states, state);
	if (state == DRM_FTT_DUMP_FAILED)
		fprintf(out, " %u (%#x)", code, code);
	if (state == DRM_FTT_DUMP_TRAPPED)
		fprintf(out, " at %#x", code);
	if (wait != DRM_FTT_DUMP_WAIT_NONE) {
		fputs(", waiting for ", out);
		PRINT_NAME(out, waits, wait);
	}
	if (wait == DRM_FTT_DUMP_WAIT_CB_DATA || wait == DRM_FTT_DUMP_WAIT_CB_SPACE ||
	    wait == DRM_FTT_DUMP_WAIT_SEMAPHORE)
		fprintf(out, " %u", detail);
	else if (wait == DRM_FTT_DUMP_WAIT_PROCESSOR)
		fprintf(out, " %s", ftt_processor_name(detail));
	fputc('\n', out);
}

/* A kernel that stops finishes its block first, so the chip's earlier word comes before its own. */
static void print_place(FILE *out, const struct drm_ftt_dump_core *core, u32 processor,
			dump_locator *locate)
{
	u32 state = le32toh(core->processors[processor].state), address = le32toh(core->pc[processor]);
	const char *line;

	if (state == DRM_FTT_DUMP_TRAPPED || (state == DRM_FTT_DUMP_STOPPED && !address))
		address = le32toh(core->processors[processor].code);
	if (!address)
		return;
	line = locate && le32toh(core->op_type) == DRM_FTT_OP_RUN ? locate(address) : NULL;
	if (line || state != DRM_FTT_DUMP_TRAPPED)
		fprintf(out, "          at %#x%s%s\n", address, line ? ": " : "", line ?: "");
}

static void print_core(FILE *out, u32 index, const struct drm_ftt_dump_core *core,
		       dump_locator *locate)
{
	fprintf(out, "core %u (column %u, row %u): ", index, le32toh(core->x), le32toh(core->y));
	if (le32toh(core->op) == DRM_FTT_NO_OP) {
		fputs("began no op", out);
	} else {
		fprintf(out, "op %u, ", le32toh(core->op));
		PRINT_NAME(out, ops, le32toh(core->op_type));
	}
	fputc('\n', out);

	/* Idle processors would bury the few that matter. */
	for (u32 i = 0; i < ARRAY_SIZE(core->processors); i++) {
		if (!core->processors[i].state && !core->processors[i].wait)
			continue;
		print_processor(out, i, &core->processors[i]);
		print_place(out, core, i, locate);
	}
}

static void print_header(FILE *out, const struct drm_ftt_dump *dump)
{
	char *comm = PRINTABLE(dump->comm), *pci = PRINTABLE(dump->pci);
	time_t seconds = le64toh(dump->time);
	char date[64] = "unknown";
	struct tm parts;

	if (gmtime_r(&seconds, &parts))
		strftime(date, sizeof(date), "%F %T UTC", &parts);
	fprintf(out, "card     %s\ntime     %s\n", pci, date);
	if (dump->pid)
		fprintf(out, "process  %s (pid %u)\n", comm, le32toh(dump->pid));
	else
		fputs("process  the kernel\n", out);
	fprintf(out, "job      %llu\ncause    ", (u64)le64toh(dump->seqno));
	PRINT_NAME(out, causes, le32toh(dump->cause));
	fputc('\n', out);
	free(pci);
	free(comm);
}

bool dump_has_magic(const void *data, size_t size)
{
	return size >= sizeof(DRM_FTT_DUMP_MAGIC) &&
	       !memcmp(data, DRM_FTT_DUMP_MAGIC, sizeof(DRM_FTT_DUMP_MAGIC));
}

/* Prints nothing of a dump that it refuses. */
int dump_print(FILE *out, const void *data, size_t size, dump_locator *locate,
	       struct ftt_reason *why)
{
	u64 header_bytes, core_bytes, cores;
	struct drm_ftt_dump dump = {};

	if (!dump_has_magic(data, size))
		return ftt_refuse(why, -EINVAL, "not a crash dump of foundry_tt");
	if (size < FIRST_HEADER_BYTES)
		return ftt_refuse(why, -EINVAL, "truncated: the dump ends inside its header");
	memcpy(&dump, data, FIRST_HEADER_BYTES);
	if (le32toh(dump.version) != DRM_FTT_DUMP_VERSION)
		return ftt_refuse(why, -EINVAL, "the dump has version %u, and this ftt reads %u",
				  le32toh(dump.version), DRM_FTT_DUMP_VERSION);

	header_bytes = le32toh(dump.header_bytes);
	core_bytes = le32toh(dump.core_bytes);
	cores = le32toh(dump.cores);
	if (header_bytes < FIRST_HEADER_BYTES || core_bytes < FIRST_CORE_BYTES)
		return ftt_refuse(why, -EINVAL,
				  "records of %llu and %llu bytes, expected at least %zu and %zu",
				  header_bytes, core_bytes, FIRST_HEADER_BYTES, FIRST_CORE_BYTES);
	if (header_bytes + cores * core_bytes > size)
		return ftt_refuse(why, -EINVAL,
				  "truncated: %zu bytes, expected %llu for %llu cores",
				  size, header_bytes + cores * core_bytes, cores);

	print_header(out, &dump);
	for (u32 i = 0; i < cores; i++) {
		struct drm_ftt_dump_core core = {};

		memcpy(&core, data + header_bytes + i * core_bytes,
		       core_bytes < sizeof(core) ? FIRST_CORE_BYTES : sizeof(core));
		print_core(out, i, &core, locate);
	}
	return 0;
}
