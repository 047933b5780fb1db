// SPDX-License-Identifier: GPL-2.0-only
/* The steps that move bytes between the host, L1 and DRAM. */
#include "check.h"

/* Several pages, DRAM stripes and NoC packets, and a ragged end. */
#define PATTERN_BYTES		(40 * 1024 + 20)
#define ODD_OFFSET		3
#define FILL_BYTE		0xa5
#define FILL_WORD		(FILL_BYTE * 0x01010101U)
#define MAX_BANKS		16

#define BANDWIDTH_CORES		32
#define LEAST_TIMED_BYTES	(256 << 10)
#define MOST_TIMED_BYTES	(64 << 20)
#define TIMED_SECONDS		0.05
#define BYTES_PER_GB		1e9

static void scramble(u8 *bytes, size_t count, u32 seed)
{
	for (size_t i = 0; i < count; i++)
		bytes[i] = next_random(&seed);
}

static void compare(const char *what, const u8 *got, const u8 *expected, size_t count)
{
	size_t first = 0, wrong = 0;

	if (!memcmp(got, expected, count))
		return;
	for (size_t i = count; i--;) {
		if (got[i] != expected[i]) {
			first = i;
			wrong++;
		}
	}
	failed("%s: %zu of %zu bytes are wrong; byte %zu is 0x%02x, expected 0x%02x", what, wrong,
	       count, first, got[first], expected[first]);
}

static void check_host_memory(void)
{
	const struct tt_group *group = take_cores(1);
	struct tt_buffer *from = take_buffer(PATTERN_BYTES, DRM_FTT_PLACE_HOST, 0);
	struct tt_buffer *to = take_buffer(PATTERN_BYTES, DRM_FTT_PLACE_HOST, 0);
	struct tt_buffer *l1 = take_buffer(PATTERN_BYTES, DRM_FTT_PLACE_L1, group->handle);
	static u8 own[ODD_OFFSET + PATTERN_BYTES];
	struct tt_buffer pinned;
	int err;

	announce("a core writes the host's memory");
	EXECUTE(group, "fill host memory", tt_op_fill(tt_at(to, 0), FILL_WORD, PATTERN_BYTES));
	compare("a fill", to->data, memset(from->data, FILL_BYTE, PATTERN_BYTES), PATTERN_BYTES);

	announce("it reads the host's memory into L1, and writes it back");
	scramble(from->data, PATTERN_BYTES, 1);
	EXECUTE(group, "copy through L1", tt_op_copy(tt_at(l1, 0), tt_at(from, 0), PATTERN_BYTES),
		tt_op_copy(tt_at(to, 0), tt_at(l1, 0), PATTERN_BYTES));
	compare("a copy through L1", to->data, from->data, PATTERN_BYTES);

	announce("it writes this process's own pages, at an odd address");
	err = tt_buffer_pin(subject.fd, &pinned, own + ODD_OFFSET, PATTERN_BYTES);
	if (err == -ENOMEM) {
		passed("every byte is right; pinning was left out (%s)", tt_error());
		return;
	}
	must(err, "pin memory");
	EXECUTE(group, "copy to pinned memory",
		tt_op_copy(tt_at(&pinned, 0), tt_at(l1, 0), PATTERN_BYTES));
	compare("a copy to pinned memory", pinned.data, from->data, PATTERN_BYTES);
	must(tt_buffer_close(subject.fd, &pinned), "unpin memory");
	passed("every byte is right");
}

const struct step host_memory_step = {
	.name = "host-memory",
	.doing = "copying between the host and one core",
	.run = check_host_memory,
	.assumption = "the card addresses 58 bits of bus space, its writes are not overtaken by the completion, and the host sees them without cache maintenance",
	.remedy = "read 'sudo dmesg' for IOMMU faults and PCI errors; load the module with cautious=Y, or try another slot",
};

static void read_back(const struct tt_group *group, const struct tt_buffer *card,
		      const struct tt_buffer *host, const u8 *expected, const char *what)
{
	memset(host->data, FILL_BYTE, PATTERN_BYTES);
	EXECUTE(group, "read DRAM", tt_op_copy(tt_at(host, 0), tt_at(card, 0), PATTERN_BYTES));
	compare(what, host->data, expected, PATTERN_BYTES);
}

/* All are written before any is read back, which shows two banks that are really one. */
void check_banks(const struct tt_group *group)
{
	struct tt_buffer *host = take_buffer(PATTERN_BYTES, DRM_FTT_PLACE_HOST, 0);
	u32 banks = min(subject.card.info.dram_banks, MAX_BANKS);
	struct tt_buffer *buffers[MAX_BANKS + 1];
	u8 expected[PATTERN_BYTES] = {};
	char *names[MAX_BANKS + 1];

	for (u32 i = 0; i <= banks; i++) {
		names[i] = i < banks ? format("bank %u", i) : format("stripes over all banks");
		announce("%s", names[i]);
		buffers[i] = i < banks ? take_buffer(PATTERN_BYTES, DRM_FTT_PLACE_BANK, i) :
					 take_buffer(PATTERN_BYTES, DRM_FTT_PLACE_INTERLEAVED, 0);
		read_back(group, buffers[i], host, expected, format("new memory in %s", names[i]));
		scramble(host->data, PATTERN_BYTES, i + 1);
		EXECUTE(group, "write DRAM",
			tt_op_copy(tt_at(buffers[i], 0), tt_at(host, 0), PATTERN_BYTES));
	}
	announce("reading them all back");
	for (u32 i = 0; i <= banks; i++) {
		scramble(expected, PATTERN_BYTES, i + 1);
		read_back(group, buffers[i], host, expected, names[i]);
		free(names[i]);
	}
}

static void check_dram(void)
{
	check_banks(take_cores(1));
	passed("%u banks read as zero, and then kept what was written", subject.card.info.dram_banks);
}

const struct step dram_step = {
	.name = "dram",
	.doing = "writing and reading a little of each bank",
	.run = check_dram,
	.assumption = "telemetry gives the enabled banks and each one's tile for NoC 0, a fused bank becomes the last, and reads of 2 KiB do not stall amid writes",
	.remedy = "run 'sudo ftt dump'; then 'sudo ftt reset', and check again",
};

/* Returns GB/s. */
static double time_copy(const struct tt_group *group, const struct tt_buffer *to,
			const struct tt_buffer *from, double *longest)
{
	double start = seconds(), taken;

	EXECUTE(group, "copy", tt_op_copy(tt_at(to, 0), tt_at(from, 0), from->size));
	taken = seconds() - start;
	*longest = max(*longest, taken);
	return from->size / taken / BYTES_PER_GB;
}

/* The size grows until a copy takes long enough to time, or would crowd other clients. */
static void measure_bandwidth(void)
{
	const struct tt_group *group = take_cores(BANDWIDTH_CORES);
	u64 most = min(MOST_TIMED_BYTES, subject.card.info.dram_free_bytes / 8), bytes;
	double up, down, within, longest = 0;

	for (bytes = LEAST_TIMED_BYTES;; bytes *= 4) {
		struct tt_buffer *from = take_buffer(bytes, DRM_FTT_PLACE_HOST, 0);
		struct tt_buffer *to = take_buffer(bytes, DRM_FTT_PLACE_HOST, 0);
		struct tt_buffer *first = take_buffer(bytes, DRM_FTT_PLACE_INTERLEAVED, 0);
		struct tt_buffer *second = take_buffer(bytes, DRM_FTT_PLACE_INTERLEAVED, 0);
		double untimed = 0;

		/* The first use of a buffer includes zeroing it, and fetching the op's code. */
		time_copy(group, second, first, &untimed);
		scramble(from->data, bytes, bytes);
		up = time_copy(group, first, from, &longest);
		within = time_copy(group, second, first, &longest);
		down = time_copy(group, to, second, &longest);
		compare("a long copy through DRAM", to->data, from->data, bytes);
		if (longest >= TIMED_SECONDS || bytes * 4 > most)
			break;
	}
	add_number(facts, "cores", cores_in(group));
	add_number(facts, "bytes", bytes);
	add_real(facts, "host_to_card_gb_s", up);
	add_real(facts, "card_to_host_gb_s", down);
	add_real(facts, "dram_copy_gb_s", within);
	passed("%.3g GB/s to the card, %.3g from it and %.3g within DRAM, for %llu KiB on %u cores",
	       up, down, within, bytes >> 10, cores_in(group));
}

const struct step bandwidth_step = {
	.name = "bandwidth",
	.doing = "timing long copies on many cores",
	.run = measure_bandwidth,
	.assumption = "the PCIe tile and the banks serve many cores at once, on both NoCs, and the host serves reads of 4,096 bytes",
	.remedy = "run 'sudo ftt dump', and read 'sudo dmesg' for PCI errors; load the module with cautious=Y",
};
