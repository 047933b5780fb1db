// SPDX-License-Identifier: GPL-2.0-only
/*
 * The published experiments, and a sample of the times that their authors measured on cards.
 *
 * Left out are points that time only the source's own software: streams of transfers so small that
 * its loop sets the rate, and runs on many cores so short that its start-up barrier does.
 */
#include "calibration.h"

/* Files of data_movement_doc/perf_plots/blackhole/csv, from tt-metal's data movement tests. */
#define SWEEP(name)	"tenstorrent/tt-low-level-documentation, " name
#define ESTIMATOR(name)	SWEEP("Noc Estimator - " name)
/* Files of microbenching/docs. */
#define BENCH(name)	"boopdotpng/blackhole-py, " name
#define SATURATING	"tenstorrent/tt-metal, Saturating_DRAM_bandwidth_Blackhole.md"

enum {
	IDLE = CALIBRATION_IDLE,
	READ = CALIBRATION_READ,
	WRITE = CALIBRATION_WRITE,
	ATOMIC = CALIBRATION_ATOMIC,
	MULTICAST = CALIBRATION_MULTICAST,
	LOAD_L1 = CALIBRATION_LOAD_L1,
	LOAD_PRIVATE = CALIBRATION_LOAD_PRIVATE,
	OTHER_CORES = CALIBRATION_OTHER_CORES,
	EACH_BANK = CALIBRATION_EACH_BANK,
	OWN_BANK = CALIBRATION_OWN_BANK,
	NEAREST_BANK = CALIBRATION_NEAREST_BANK,
	HOST = CALIBRATION_HOST,
	FITTED = CALIBRATION_FITTED,
	KEY = CALIBRATION_KEY,
	TIGHT = CALIBRATION_TIGHT,
	QUICK = CALIBRATION_QUICK,
};

static const struct calibration_experiment read_one_axis = {
	"L1 read, one axis", ESTIMATOR("L1 One from One"), "p100a",
	{ .action = { IDLE, READ }, .senders = { 0, 0, 1, 1 }, .targets = { 0, 1, 1, 1 },
	  .pace = 35 },
	CALIBRATION_SLOWEST,
};

static const struct calibration_experiment read_two_axes = {
	"L1 read, two axes", ESTIMATOR("L1 One from One"), "p100a",
	{ .action = { IDLE, READ }, .senders = { 0, 0, 1, 1 }, .targets = { 1, 1, 1, 1 },
	  .pace = 35 },
	CALIBRATION_SLOWEST,
};

static const struct calibration_experiment write_one_axis = {
	"L1 write, one axis", ESTIMATOR("L1 One to One"), "p100a",
	{ .action = { WRITE }, .senders = { 0, 0, 1, 1 }, .targets = { 0, 1, 1, 1 } },
	CALIBRATION_SLOWEST,
};

static const struct calibration_experiment write_two_axes = {
	"L1 write, two axes", ESTIMATOR("L1 One to One"), "p100a",
	{ .action = { WRITE }, .senders = { 0, 0, 1, 1 }, .targets = { 1, 1, 1, 1 } },
	CALIBRATION_SLOWEST,
};

static const struct calibration_experiment one_from_all = {
	"L1 reads by one of 109", ESTIMATOR("L1 One from All"), "p100a",
	{ .action = { IDLE, READ }, .far_end = OTHER_CORES, .senders = { 0, 0, 1, 1 },
	  .targets = { 0, 0, 11, 10 }, .pace = 35 },
	CALIBRATION_SLOWEST,
};

static const struct calibration_experiment one_to_all = {
	"L1 writes by one to 109", ESTIMATOR("L1 One to All"), "p100a",
	{ .action = { WRITE }, .far_end = OTHER_CORES, .senders = { 0, 0, 1, 1 },
	  .targets = { 0, 0, 11, 10 } },
	CALIBRATION_SLOWEST,
};

static const struct calibration_experiment all_writes_4 = {
	"L1 writes, all with all of 4", ESTIMATOR("L1 All to All"), "p100a",
	{ .action = { WRITE }, .senders = { 0, 0, 2, 2 }, .targets = { 0, 0, 2, 2 } },
	CALIBRATION_MEDIAN,
};

static const struct calibration_experiment all_writes_9 = {
	"L1 writes, all with all of 9", ESTIMATOR("L1 All to All"), "p100a",
	{ .action = { WRITE }, .senders = { 0, 0, 3, 3 }, .targets = { 0, 0, 3, 3 } },
	CALIBRATION_MEDIAN,
};

static const struct calibration_experiment all_writes_25 = {
	"L1 writes, all with all of 25", ESTIMATOR("L1 All to All"), "p100a",
	{ .action = { WRITE }, .senders = { 0, 0, 5, 5 }, .targets = { 0, 0, 5, 5 } },
	CALIBRATION_MEDIAN,
};

static const struct calibration_experiment all_writes_64 = {
	"L1 writes, all with all of 64", ESTIMATOR("L1 All to All"), "p100a",
	{ .action = { WRITE }, .senders = { 0, 0, 8, 8 }, .targets = { 0, 0, 8, 8 } },
	CALIBRATION_MEDIAN,
};

static const struct calibration_experiment all_writes_110 = {
	"L1 writes, all with all of 110", ESTIMATOR("L1 All to All"), "p100a",
	{ .action = { WRITE }, .senders = { 0, 0, 11, 10 }, .targets = { 0, 0, 11, 10 } },
	CALIBRATION_MEDIAN,
};

static const struct calibration_experiment all_reads_4 = {
	"L1 reads, all with all of 4", ESTIMATOR("L1 All from All"), "p100a",
	{ .action = { IDLE, READ }, .senders = { 0, 0, 2, 2 }, .targets = { 0, 0, 2, 2 },
	  .pace = 35 },
	CALIBRATION_MEDIAN,
};

static const struct calibration_experiment all_reads_9 = {
	"L1 reads, all with all of 9", ESTIMATOR("L1 All from All"), "p100a",
	{ .action = { IDLE, READ }, .senders = { 0, 0, 3, 3 }, .targets = { 0, 0, 3, 3 },
	  .pace = 35 },
	CALIBRATION_MEDIAN,
};

static const struct calibration_experiment all_reads_25 = {
	"L1 reads, all with all of 25", ESTIMATOR("L1 All from All"), "p100a",
	{ .action = { IDLE, READ }, .senders = { 0, 0, 5, 5 }, .targets = { 0, 0, 5, 5 },
	  .pace = 35 },
	CALIBRATION_MEDIAN,
};

static const struct calibration_experiment all_reads_64 = {
	"L1 reads, all with all of 64", ESTIMATOR("L1 All from All"), "p100a",
	{ .action = { IDLE, READ }, .senders = { 0, 0, 8, 8 }, .targets = { 0, 0, 8, 8 },
	  .pace = 35 },
	CALIBRATION_MEDIAN,
};

static const struct calibration_experiment all_reads_110 = {
	"L1 reads, all with all of 110", ESTIMATOR("L1 All from All"), "p100a",
	{ .action = { IDLE, READ }, .senders = { 0, 0, 11, 10 },
	  .targets = { 0, 0, 11, 10 }, .pace = 35 },
	CALIBRATION_MEDIAN,
};

static const struct calibration_experiment row_writes = {
	"L1 writes, all with all of a row", ESTIMATOR("L1 Row to Row"), "p100a",
	{ .action = { WRITE }, .senders = { 0, 0, 11, 1 }, .targets = { 0, 0, 11, 1 } },
	CALIBRATION_MEDIAN,
};

static const struct calibration_experiment column_writes = {
	"L1 writes, all with all of a column", ESTIMATOR("L1 Column to Column"), "p100a",
	{ .action = { WRITE }, .senders = { 0, 0, 1, 10 }, .targets = { 0, 0, 1, 10 } },
	CALIBRATION_MEDIAN,
};

/* The source gives the rate of each sender. */
static const struct calibration_experiment median_of_4 = {
	"L1 writes along a row, median of 4", BENCH("noc/noc-arbitration.md"), "p100a",
	{ .action = { WRITE }, .senders = { 0, 0, 4, 1 }, .targets = { 4, 0, 1, 1 } },
	CALIBRATION_MEDIAN,
};

static const struct calibration_experiment nearest_of_8 = {
	"L1 writes along a row, nearest of 8", BENCH("noc/noc-arbitration.md"), "p100a",
	{ .action = { WRITE }, .senders = { 0, 0, 8, 1 }, .targets = { 8, 0, 1, 1 } },
	CALIBRATION_FASTEST,
};

static const struct calibration_experiment median_of_8 = {
	"L1 writes along a row, median of 8", BENCH("noc/noc-arbitration.md"), "p100a",
	{ .action = { WRITE }, .senders = { 0, 0, 8, 1 }, .targets = { 8, 0, 1, 1 } },
	CALIBRATION_MEDIAN,
};

static const struct calibration_experiment farthest_of_8 = {
	"L1 writes along a row, farthest of 8", BENCH("noc/noc-arbitration.md"), "p100a",
	{ .action = { WRITE }, .senders = { 0, 0, 8, 1 }, .targets = { 8, 0, 1, 1 } },
	CALIBRATION_SLOWEST,
};

static const struct calibration_experiment atomics_4 = {
	"Atomics from 4 cores on one", BENCH("noc/noc-atomic-calibration.md"), "p100a",
	{ .action = { ATOMIC }, .senders = { 0, 0, 4, 1 }, .targets = { 4, 0, 1, 1 },
	  .pace = 36 },
	CALIBRATION_SLOWEST,
};

static const struct calibration_experiment atomics_8 = {
	"Atomics from 8 cores on one", BENCH("noc/noc-atomic-calibration.md"), "p100a",
	{ .action = { ATOMIC }, .senders = { 0, 0, 8, 1 }, .targets = { 8, 0, 1, 1 },
	  .pace = 36 },
	CALIBRATION_SLOWEST,
};

static const struct calibration_experiment atomic_one_axis = {
	"Atomics one at a time, one axis",
	SWEEP("Atomic Semaphore Adjacent Bandwidth Sweep"), "p100a",
	{ .action = { ATOMIC }, .senders = { 0, 0, 1, 1 }, .targets = { 0, 1, 1, 1 },
	  .window = 1 },
	CALIBRATION_SLOWEST,
};

static const struct calibration_experiment atomic_two_axes = {
	"Atomics one at a time, two axes",
	SWEEP("Atomic Semaphore Non Adjacent Bandwidth Sweep"), "p100a",
	{ .action = { ATOMIC }, .senders = { 0, 0, 1, 1 }, .targets = { 1, 1, 1, 1 },
	  .window = 1 },
	CALIBRATION_SLOWEST,
};

static const struct calibration_experiment multicast_4 = {
	"Multicast to 2 x 2", ESTIMATOR("L1 One to All"), "p100a",
	{ .action = { MULTICAST }, .senders = { 0, 0, 1, 1 }, .targets = { 0, 0, 2, 2 } },
	CALIBRATION_SLOWEST,
};

static const struct calibration_experiment multicast_9 = {
	"Multicast to 3 x 3", ESTIMATOR("L1 One to All"), "p100a",
	{ .action = { MULTICAST }, .senders = { 0, 0, 1, 1 }, .targets = { 0, 0, 3, 3 } },
	CALIBRATION_SLOWEST,
};

static const struct calibration_experiment multicast_to_9 = {
	"Multicast to 3 x 3 from outside", ESTIMATOR("L1 One to All"), "p100a",
	{ .action = { MULTICAST }, .senders = { 3, 0, 1, 1 }, .targets = { 0, 0, 3, 3 } },
	CALIBRATION_SLOWEST,
};

static const struct calibration_experiment multicast_25 = {
	"Multicast to 5 x 5", ESTIMATOR("L1 One to All"), "p100a",
	{ .action = { MULTICAST }, .senders = { 0, 0, 1, 1 }, .targets = { 0, 0, 5, 5 } },
	CALIBRATION_SLOWEST,
};

static const struct calibration_experiment multicast_64 = {
	"Multicast to 8 x 8", ESTIMATOR("L1 One to All"), "p100a",
	{ .action = { MULTICAST }, .senders = { 0, 0, 1, 1 }, .targets = { 0, 0, 8, 8 } },
	CALIBRATION_SLOWEST,
};

static const struct calibration_experiment multicast_to_64 = {
	"Multicast to 8 x 8 from outside", ESTIMATOR("L1 One to All"), "p100a",
	{ .action = { MULTICAST }, .senders = { 8, 0, 1, 1 }, .targets = { 0, 0, 8, 8 } },
	CALIBRATION_SLOWEST,
};

static const struct calibration_experiment multicast_110 = {
	"Multicast to 11 x 10", ESTIMATOR("L1 One to All"), "p100a",
	{ .action = { MULTICAST }, .senders = { 0, 0, 1, 1 }, .targets = { 0, 0, 11, 10 } },
	CALIBRATION_SLOWEST,
};

static const struct calibration_experiment multicast_row = {
	"Multicast to a row", ESTIMATOR("L1 One to Row"), "p100a",
	{ .action = { MULTICAST }, .senders = { 0, 0, 1, 1 }, .targets = { 0, 0, 11, 1 } },
	CALIBRATION_SLOWEST,
};

static const struct calibration_experiment multicast_to_row = {
	"Multicast to a row from outside", ESTIMATOR("L1 One to Row"), "p100a",
	{ .action = { MULTICAST }, .senders = { 0, 1, 1, 1 }, .targets = { 0, 0, 11, 1 } },
	CALIBRATION_SLOWEST,
};

static const struct calibration_experiment multicast_column = {
	"Multicast to a column", ESTIMATOR("L1 One to Column"), "p100a",
	{ .action = { MULTICAST }, .senders = { 0, 0, 1, 1 }, .targets = { 0, 0, 1, 10 } },
	CALIBRATION_SLOWEST,
};

static const struct calibration_experiment multicast_to_column = {
	"Multicast to a column from outside", ESTIMATOR("L1 One to Column"), "p100a",
	{ .action = { MULTICAST }, .senders = { 1, 0, 1, 1 }, .targets = { 0, 0, 1, 10 } },
	CALIBRATION_SLOWEST,
};

static const struct calibration_experiment bank_read = {
	"DRAM read, one core and bank", ESTIMATOR("DRAM Sharded One from One"), "p100a",
	{ .action = { READ }, .far_end = OWN_BANK, .senders = { 0, 0, 1, 1 }, .banks = 1 },
	CALIBRATION_SLOWEST,
};

static const struct calibration_experiment banks_read = {
	"DRAM read, one core, each bank", ESTIMATOR("DRAM Interleaved One from All"), "p100a",
	{ .action = { IDLE, READ }, .far_end = EACH_BANK, .senders = { 0, 0, 1, 1 },
	  .banks = 7, .pace = 35 },
	CALIBRATION_SLOWEST,
};

static const struct calibration_experiment each_bank_reads_0 = {
	"DRAM reads, 110 cores, each bank, NoC 0",
	ESTIMATOR("DRAM Interleaved All from All"), "p100a",
	{ .action = { READ }, .far_end = EACH_BANK, .senders = { 0, 0, 11, 10 },
	  .banks = 7, .pace = 35 },
	CALIBRATION_SLOWEST,
};

static const struct calibration_experiment each_bank_reads_1 = {
	"DRAM reads, 110 cores, each bank, NoC 1",
	ESTIMATOR("DRAM Interleaved All from All"), "p100a",
	{ .action = { IDLE, READ }, .far_end = EACH_BANK, .senders = { 0, 0, 11, 10 },
	  .banks = 7, .pace = 35 },
	CALIBRATION_SLOWEST,
};

static const struct calibration_experiment own_bank_reads_0 = {
	"DRAM reads, 110 cores, own bank, NoC 0", ESTIMATOR("DRAM Sharded All from All"), "p100a",
	{ .action = { READ }, .far_end = OWN_BANK, .senders = { 0, 0, 11, 10 }, .banks = 7 },
	CALIBRATION_SLOWEST,
};

static const struct calibration_experiment own_bank_reads_1 = {
	"DRAM reads, 110 cores, own bank, NoC 1", ESTIMATOR("DRAM Sharded All from All"), "p100a",
	{ .action = { IDLE, READ }, .far_end = OWN_BANK, .senders = { 0, 0, 11, 10 },
	  .banks = 7 },
	CALIBRATION_SLOWEST,
};

static const struct calibration_experiment bank_write = {
	"DRAM write, one core and bank", ESTIMATOR("DRAM Sharded One to One"), "p100a",
	{ .action = { WRITE }, .far_end = OWN_BANK, .senders = { 0, 0, 1, 1 }, .banks = 1 },
	CALIBRATION_SLOWEST,
};

static const struct calibration_experiment banks_write = {
	"DRAM write, one core, each bank", ESTIMATOR("DRAM Interleaved One to All"), "p100a",
	{ .action = { IDLE, WRITE }, .far_end = EACH_BANK, .senders = { 0, 0, 1, 1 },
	  .banks = 7, .pace = 39 },
	CALIBRATION_SLOWEST,
};

static const struct calibration_experiment each_bank_writes_0 = {
	"DRAM writes, 110 cores, each bank, NoC 0",
	ESTIMATOR("DRAM Interleaved All to All"), "p100a",
	{ .action = { WRITE }, .far_end = EACH_BANK, .senders = { 0, 0, 11, 10 },
	  .banks = 7, .pace = 39 },
	CALIBRATION_SLOWEST,
};

static const struct calibration_experiment each_bank_writes_1 = {
	"DRAM writes, 110 cores, each bank, NoC 1",
	ESTIMATOR("DRAM Interleaved All to All"), "p100a",
	{ .action = { IDLE, WRITE }, .far_end = EACH_BANK, .senders = { 0, 0, 11, 10 },
	  .banks = 7, .pace = 39 },
	CALIBRATION_SLOWEST,
};

static const struct calibration_experiment own_bank_writes_0 = {
	"DRAM writes, 110 cores, own bank, NoC 0", ESTIMATOR("DRAM Sharded All to All"), "p100a",
	{ .action = { WRITE }, .far_end = OWN_BANK, .senders = { 0, 0, 11, 10 },
	  .banks = 7 },
	CALIBRATION_SLOWEST,
};

static const struct calibration_experiment own_bank_writes_1 = {
	"DRAM writes, 110 cores, own bank, NoC 1", ESTIMATOR("DRAM Sharded All to All"), "p100a",
	{ .action = { IDLE, WRITE }, .far_end = OWN_BANK, .senders = { 0, 0, 11, 10 },
	  .banks = 7 },
	CALIBRATION_SLOWEST,
};

static const struct calibration_experiment each_bank_writes_of_4 = {
	"DRAM writes, 4 cores, each bank, NoC 1",
	SWEEP("Multi Interleaved Write Grid Sweep Sizes"), "p100a",
	{ .action = { IDLE, WRITE }, .far_end = EACH_BANK, .senders = { 0, 0, 2, 2 },
	  .banks = 7, .pace = 39 },
	CALIBRATION_SLOWEST,
};

static const struct calibration_experiment each_bank_writes_of_36 = {
	"DRAM writes, 36 cores, each bank, NoC 1",
	SWEEP("Multi Interleaved Write Grid Sweep Sizes"), "p100a",
	{ .action = { IDLE, WRITE }, .far_end = EACH_BANK, .senders = { 0, 0, 6, 6 },
	  .banks = 7, .pace = 39 },
	CALIBRATION_SLOWEST,
};

static const struct calibration_experiment stream_read = {
	"DRAM read in sequence, one core and bank", BENCH("noc/dram-noc-bench.md"), "p100a",
	{ .action = { READ }, .far_end = OWN_BANK, .senders = { 0, 0, 1, 1 }, .banks = 1,
	  .sequential = 1 },
	CALIBRATION_SLOWEST,
};

static const struct calibration_experiment stream_write = {
	"DRAM write in sequence, one core and bank", BENCH("noc/dram-noc-bench.md"), "p100a",
	{ .action = { WRITE }, .far_end = OWN_BANK, .senders = { 0, 0, 1, 1 }, .banks = 1,
	  .sequential = 1 },
	CALIBRATION_SLOWEST,
};

static const struct calibration_experiment both_nocs_read = {
	"DRAM reads in sequence, one bank, both NoCs",
	BENCH("noc/dram-noc-structural-matrix.md"), "p100a",
	{ .action = { READ, READ }, .far_end = OWN_BANK, .senders = { 0, 0, 1, 1 },
	  .banks = 1, .sequential = 1 },
	CALIBRATION_SLOWEST,
};

static const struct calibration_experiment both_nocs_write = {
	"DRAM reads and writes in sequence, one bank, both NoCs",
	BENCH("noc/dram-noc-structural-matrix.md"), "p100a",
	{ .action = { READ, WRITE }, .far_end = OWN_BANK, .senders = { 0, 0, 1, 1 },
	  .banks = 1, .sequential = 1 },
	CALIBRATION_SLOWEST,
};

/* The source gives 16.4 clocks a request, and then 62, 91 and 98% of a bank's peak. */
static const struct calibration_experiment small_pages = {
	"DRAM reads in sequence, 2 cores, one bank", "tenstorrent/tt-metal, issue 55898", "p150",
	{ .action = { READ }, .far_end = OWN_BANK, .senders = { 0, 0, 2, 1 }, .banks = 1,
	  .sequential = 1 },
	CALIBRATION_SLOWEST,
};

/* The source reads 16 MiB a bank, at 46.3, 31.8 and (186 GB/s in all) 17.2 B a clock. */
static const struct calibration_experiment beside_banks = {
	"DRAM reads, 8 cores beside their banks", SATURATING, "p150",
	{ .action = { READ }, .far_end = NEAREST_BANK, .senders = { 0, 0, 14, 10 },
	  .banks = 8, .window = 2, .sequential = 1 },
	CALIBRATION_SLOWEST,
};

static const struct calibration_experiment first_eight = {
	"DRAM reads, the first 8 cores", SATURATING, "p150",
	{ .action = { READ }, .far_end = OWN_BANK, .senders = { 0, 0, 8, 1 }, .banks = 8,
	  .window = 2, .sequential = 1 },
	CALIBRATION_SLOWEST,
};

static const struct calibration_experiment first_eight_waiting = {
	"DRAM reads, the first 8 cores, one at a time", SATURATING, "p150",
	{ .action = { READ }, .far_end = OWN_BANK, .senders = { 0, 0, 8, 1 }, .banks = 8,
	  .window = 1, .sequential = 1 },
	CALIBRATION_SLOWEST,
};

/* The source makes 100,000 reads and a million writes; these are its rates. */
static const struct calibration_experiment host_read = {
	"Host reads", SWEEP("PCIe Read Bandwidth Sweep"), "p100a",
	{ .action = { READ }, .far_end = HOST, .senders = { 0, 0, 1, 1 } },
	CALIBRATION_SLOWEST,
};

static const struct calibration_experiment host_write = {
	"Host writes", SWEEP("PCIe Write Bandwidth Sweep"), "p100a",
	{ .action = { WRITE }, .far_end = HOST, .senders = { 0, 0, 1, 1 } },
	CALIBRATION_SLOWEST,
};

/* The source gives 9 clocks and 1, without its loop's own. */
static const struct calibration_experiment l1_load = {
	"L1 load and its use", BENCH("riscv/riscv-memory-microbench.md"), "p100a",
	{ .action = { LOAD_L1 }, .senders = { 0, 0, 1, 1 } },
	CALIBRATION_SLOWEST,
};

static const struct calibration_experiment private_load = {
	"Load from private RAM", BENCH("riscv/riscv-memory-microbench.md"), "p100a",
	{ .action = { LOAD_PRIVATE }, .senders = { 0, 0, 1, 1 } },
	CALIBRATION_SLOWEST,
};

/* Experiment, count, bytes, clocks on silicon, flags. */
const struct calibration_point calibration_points[] = {
	{ &read_one_axis, 1, 64, 230, FITTED | KEY | QUICK },
	{ &read_one_axis, 1, 1024, 246, 0 },
	{ &read_one_axis, 1, 8192, 355, 0 },
	{ &read_one_axis, 4, 4096, 485, 0 },
	{ &read_one_axis, 16, 16384, 4480, 0 },
	{ &read_one_axis, 64, 4096, 4560, 0 },
	{ &read_two_axes, 1, 64, 383, FITTED | KEY },
	{ &read_two_axes, 1, 512, 381, 0 },
	{ &read_two_axes, 1, 2048, 417, KEY },
	{ &read_two_axes, 1, 16384, 636, KEY },
	{ &read_two_axes, 4, 8192, 905, 0 },
	{ &read_two_axes, 16, 2048, 922, 0 },
	{ &read_two_axes, 256, 1024, 9295, FITTED | KEY },
	{ &read_two_axes, 256, 2048, 9314, FITTED | KEY },
	{ &read_two_axes, 256, 16384, 68383, FITTED | KEY | QUICK },
	{ &write_one_axis, 1, 64, 207, FITTED },
	{ &write_one_axis, 1, 1024, 224, 0 },
	{ &write_one_axis, 1, 8192, 350, 0 },
	{ &write_one_axis, 4, 4096, 472, 0 },
	{ &write_one_axis, 16, 16384, 4452, 0 },
	{ &write_one_axis, 64, 4096, 4485, 0 },
	{ &write_two_axes, 1, 64, 360, FITTED | KEY },
	{ &write_two_axes, 1, 512, 376, 0 },
	{ &write_two_axes, 1, 4096, 432, 0 },
	{ &write_two_axes, 4, 16384, 1424, 0 },
	{ &write_two_axes, 16, 8192, 2483, 0 },
	{ &write_two_axes, 256, 2048, 9068, FITTED | KEY | QUICK },
	{ &write_two_axes, 256, 16384, 67691, FITTED },
	{ &one_from_all, 1, 4096, 7716, 0 },
	{ &one_from_all, 1, 16384, 29016, KEY | QUICK },
	{ &one_from_all, 4, 8192, 57843, 0 },
	{ &one_to_all, 1, 4096, 7445, 0 },
	{ &one_to_all, 4, 2048, 14941, 0 },
	{ &one_to_all, 4, 16384, 114677, 0 },
	{ &all_writes_4, 4, 2048, 1092, FITTED },
	{ &all_writes_4, 64, 2048, 17048, FITTED },
	{ &all_writes_4, 16, 1024, 2875, 0 },
	{ &all_writes_4, 16, 4096, 9952, 0 },
	{ &all_writes_4, 256, 16384, 693318, 0 },
	{ &all_writes_9, 4, 2048, 3444, FITTED },
	{ &all_writes_9, 64, 512, 23840, FITTED },
	{ &all_writes_9, 1, 4096, 1486, 0 },
	{ &all_writes_9, 16, 1024, 8426, 0 },
	{ &all_writes_9, 16, 16384, 151825, 0 },
	{ &all_writes_25, 1, 2048, 5267, FITTED },
	{ &all_writes_25, 16, 2048, 83527, FITTED },
	{ &all_writes_25, 16, 8192, 327239, FITTED },
	{ &all_writes_25, 4, 1024, 10835, 0 },
	{ &all_writes_25, 4, 4096, 39864, QUICK },
	{ &all_writes_25, 64, 1024, 174631, 0 },
	{ &all_writes_64, 1, 2048, 18889, FITTED },
	{ &all_writes_64, 4, 512, 21406, FITTED },
	{ &all_writes_64, 1, 4096, 37324, 0 },
	{ &all_writes_64, 4, 1024, 40948, 0 },
	{ &all_writes_64, 16, 256, 52382, 0 },
	{ &all_writes_110, 1, 2048, 39454, FITTED | KEY },
	{ &all_writes_110, 4, 512, 43186, FITTED },
	{ &all_writes_110, 1, 1024, 19566, 0 },
	{ &all_writes_110, 1, 4096, 76808, 0 },
	{ &all_writes_110, 4, 256, 27071, 0 },
	{ &all_reads_4, 4, 2048, 1194, FITTED },
	{ &all_reads_4, 64, 2048, 20497, FITTED },
	{ &all_reads_4, 16, 1024, 3114, 0 },
	{ &all_reads_4, 16, 4096, 8642, 0 },
	{ &all_reads_4, 256, 16384, 635511, 0 },
	{ &all_reads_9, 4, 2048, 2978, FITTED },
	{ &all_reads_9, 64, 512, 23719, FITTED },
	{ &all_reads_9, 1, 4096, 1482, 0 },
	{ &all_reads_9, 16, 1024, 7370, 0 },
	{ &all_reads_9, 16, 16384, 128368, 0 },
	{ &all_reads_25, 1, 2048, 4141, FITTED },
	{ &all_reads_25, 16, 2048, 98498, FITTED },
	{ &all_reads_25, 16, 8192, 464923, FITTED },
	{ &all_reads_25, 4, 1024, 8711, 0 },
	{ &all_reads_25, 4, 4096, 39448, 0 },
	{ &all_reads_25, 64, 1024, 132343, 0 },
	{ &all_reads_64, 1, 2048, 32615, FITTED },
	{ &all_reads_64, 4, 512, 65429, FITTED },
	{ &all_reads_64, 1, 4096, 71823, 0 },
	{ &all_reads_64, 4, 1024, 111903, 0 },
	{ &all_reads_64, 16, 256, 108158, 0 },
	{ &all_reads_110, 1, 2048, 119394, FITTED | KEY },
	{ &all_reads_110, 4, 512, 234790, FITTED },
	{ &all_reads_110, 1, 1024, 60119, FITTED },
	{ &all_reads_110, 1, 4096, 315112, FITTED },
	{ &all_reads_110, 4, 256, 103664, FITTED },
	{ &row_writes, 16, 128, 5728, FITTED },
	{ &row_writes, 16, 2048, 39432, FITTED },
	{ &row_writes, 4, 1024, 5430, 0 },
	{ &row_writes, 4, 16384, 77006, 0 },
	{ &row_writes, 64, 256, 30727, 0 },
	{ &row_writes, 64, 4096, 307441, 0 },
	{ &column_writes, 16, 128, 4676, FITTED },
	{ &column_writes, 16, 2048, 32812, FITTED },
	{ &column_writes, 4, 1024, 4614, 0 },
	{ &column_writes, 4, 16384, 63068, 0 },
	{ &column_writes, 64, 256, 26137, 0 },
	{ &column_writes, 64, 4096, 257430, 0 },
	{ &median_of_4, 128, 4096, 29746, 0 },
	{ &nearest_of_8, 128, 4096, 17087, QUICK },
	{ &median_of_8, 128, 4096, 46609, 0 },
	{ &farthest_of_8, 128, 4096, 67746, 0 },
	{ &atomics_4, 256, 4, 13119, FITTED | KEY | QUICK },
	{ &atomics_8, 256, 4, 25893, FITTED | KEY },
	{ &atomic_one_axis, 64, 4, 11908, FITTED },
	{ &atomic_two_axes, 32, 4, 10727, 0 },
	{ &multicast_4, 1, 64, 395, FITTED },
	{ &multicast_4, 256, 64, 10340, FITTED },
	{ &multicast_4, 4, 2048, 647, 0 },
	{ &multicast_4, 64, 16384, 20046, 0 },
	{ &multicast_9, 1, 4096, 499, 0 },
	{ &multicast_9, 16, 512, 1602, 0 },
	{ &multicast_9, 64, 2048, 6996, FITTED },
	{ &multicast_to_9, 1, 256, 628, 0 },
	{ &multicast_to_9, 16, 4096, 6095, 0 },
	{ &multicast_25, 256, 64, 34914, FITTED },
	{ &multicast_25, 1, 16384, 779, 0 },
	{ &multicast_25, 4, 256, 927, 0 },
	{ &multicast_25, 16, 8192, 4913, QUICK },
	{ &multicast_64, 1, 2048, 700, 0 },
	{ &multicast_64, 16, 1024, 5556, 0 },
	{ &multicast_64, 16, 16384, 9809, 0 },
	{ &multicast_to_64, 1, 256, 747, 0 },
	{ &multicast_to_64, 16, 4096, 7412, 0 },
	{ &multicast_110, 1, 64, 779, KEY | QUICK },
	{ &multicast_110, 256, 64, 95892, FITTED | KEY },
	{ &multicast_110, 1, 16384, 1060, 0 },
	{ &multicast_110, 4, 4096, 2190, 0 },
	{ &multicast_110, 16, 2048, 7269, 0 },
	{ &multicast_110, 16, 16384, 10751, 0 },
	{ &multicast_row, 256, 64, 54764, FITTED | KEY | QUICK },
	{ &multicast_row, 1, 1024, 467, 0 },
	{ &multicast_row, 16, 2048, 4179, 0 },
	{ &multicast_row, 64, 8192, 22619, 0 },
	{ &multicast_to_row, 1, 256, 715, 0 },
	{ &multicast_to_row, 16, 4096, 7641, 0 },
	{ &multicast_column, 256, 64, 38337, FITTED },
	{ &multicast_column, 1, 8192, 500, 0 },
	{ &multicast_column, 4, 2048, 934, 0 },
	{ &multicast_column, 64, 1024, 10714, 0 },
	{ &multicast_to_column, 1, 256, 731, 0 },
	{ &multicast_to_column, 16, 4096, 7872, 0 },
	{ &bank_read, 1, 64, 489, FITTED | KEY | QUICK },
	{ &bank_read, 1, 1024, 529, FITTED },
	{ &bank_read, 1, 8192, 674, FITTED },
	{ &bank_read, 4, 4096, 847, 0 },
	{ &bank_read, 4, 16384, 1888, FITTED },
	{ &bank_read, 16, 2048, 1247, 0 },
	{ &bank_read, 16, 8192, 3464, 0 },
	{ &bank_read, 64, 2048, 3559, 0 },
	{ &bank_read, 64, 4096, 6679, 0 },
	{ &bank_read, 64, 16384, 22832, 0 },
	{ &bank_read, 256, 1024, 6958, FITTED },
	{ &bank_read, 256, 2048, 12903, FITTED | KEY | QUICK },
	{ &bank_read, 256, 4096, 25983, FITTED },
	{ &bank_read, 256, 16384, 89897, FITTED | KEY },
	{ &banks_read, 4, 8192, 1062, 0 },
	{ &banks_read, 16, 4096, 1596, 0 },
	{ &banks_read, 64, 16384, 17283, 0 },
	{ &each_bank_reads_0, 64, 512, 19390, FITTED },
	{ &each_bank_reads_0, 64, 2048, 55346, FITTED | QUICK },
	{ &each_bank_reads_0, 256, 2048, 222952, KEY },
	{ &each_bank_reads_0, 256, 128, 68026, 0 },
	{ &each_bank_reads_0, 256, 1024, 116493, 0 },
	{ &each_bank_reads_0, 64, 4096, 109973, 0 },
	{ &each_bank_reads_0, 4, 16384, 29398, 0 },
	{ &each_bank_reads_1, 64, 512, 24709, FITTED },
	{ &each_bank_reads_1, 64, 2048, 89948, FITTED | QUICK },
	{ &each_bank_reads_1, 256, 2048, 361033, KEY },
	{ &each_bank_reads_1, 256, 128, 65628, 0 },
	{ &each_bank_reads_1, 256, 1024, 182749, 0 },
	{ &each_bank_reads_1, 64, 4096, 179076, 0 },
	{ &each_bank_reads_1, 4, 16384, 48530, 0 },
	{ &own_bank_reads_0, 64, 512, 23015, FITTED },
	{ &own_bank_reads_0, 64, 2048, 62963, FITTED },
	{ &own_bank_reads_0, 256, 128, 81906, 0 },
	{ &own_bank_reads_0, 256, 1024, 144527, 0 },
	{ &own_bank_reads_0, 64, 4096, 132522, 0 },
	{ &own_bank_reads_0, 4, 16384, 31633, 0 },
	{ &own_bank_reads_1, 64, 512, 26235, FITTED },
	{ &own_bank_reads_1, 64, 2048, 91391, FITTED },
	{ &own_bank_reads_1, 256, 128, 72354, 0 },
	{ &own_bank_reads_1, 256, 1024, 191149, 0 },
	{ &own_bank_reads_1, 64, 4096, 182830, 0 },
	{ &own_bank_reads_1, 4, 16384, 45379, 0 },
	{ &bank_write, 1, 64, 388, FITTED | KEY | QUICK },
	{ &bank_write, 1, 1024, 404, 0 },
	{ &bank_write, 1, 8192, 532, 0 },
	{ &bank_write, 4, 4096, 677, 0 },
	{ &bank_write, 4, 16384, 1549, FITTED },
	{ &bank_write, 16, 2048, 984, 0 },
	{ &bank_write, 16, 8192, 3195, 0 },
	{ &bank_write, 64, 2048, 3263, 0 },
	{ &bank_write, 64, 4096, 6493, 0 },
	{ &bank_write, 64, 16384, 22366, 0 },
	{ &bank_write, 256, 2048, 13102, FITTED },
	{ &bank_write, 256, 16384, 88956, FITTED },
	{ &banks_write, 4, 8192, 945, 0 },
	{ &banks_write, 16, 4096, 1476, 0 },
	{ &banks_write, 64, 16384, 17771, 0 },
	{ &each_bank_writes_0, 64, 512, 33079, FITTED },
	{ &each_bank_writes_0, 64, 2048, 121037, FITTED | QUICK },
	{ &each_bank_writes_0, 256, 2048, 484725, KEY },
	{ &each_bank_writes_0, 256, 128, 47708, 0 },
	{ &each_bank_writes_0, 256, 1024, 247562, 0 },
	{ &each_bank_writes_0, 64, 4096, 241292, 0 },
	{ &each_bank_writes_0, 4, 16384, 63263, 0 },
	{ &each_bank_writes_1, 64, 512, 19215, FITTED },
	{ &each_bank_writes_1, 64, 2048, 71073, FITTED | QUICK },
	{ &each_bank_writes_1, 256, 2048, 283284, KEY },
	{ &each_bank_writes_1, 256, 128, 29330, 0 },
	{ &each_bank_writes_1, 256, 1024, 144744, 0 },
	{ &each_bank_writes_1, 64, 4096, 146215, 0 },
	{ &each_bank_writes_1, 4, 16384, 41825, 0 },
	{ &own_bank_writes_0, 64, 512, 32512, FITTED },
	{ &own_bank_writes_0, 64, 2048, 122537, FITTED },
	{ &own_bank_writes_0, 256, 128, 46599, 0 },
	{ &own_bank_writes_0, 256, 1024, 247818, 0 },
	{ &own_bank_writes_0, 64, 4096, 246852, 0 },
	{ &own_bank_writes_0, 4, 16384, 63274, 0 },
	{ &own_bank_writes_1, 64, 512, 19540, FITTED },
	{ &own_bank_writes_1, 64, 2048, 79895, FITTED },
	{ &own_bank_writes_1, 256, 128, 26729, 0 },
	{ &own_bank_writes_1, 256, 1024, 155959, 0 },
	{ &own_bank_writes_1, 64, 4096, 165277, 0 },
	{ &own_bank_writes_1, 4, 16384, 40273, 0 },
	{ &each_bank_writes_of_4, 256, 2048, 19698, FITTED },
	{ &each_bank_writes_of_4, 64, 4096, 9525, 0 },
	{ &each_bank_writes_of_4, 64, 16384, 37033, 0 },
	{ &each_bank_writes_of_36, 256, 2048, 104113, FITTED },
	{ &each_bank_writes_of_36, 64, 4096, 52514, 0 },
	{ &each_bank_writes_of_36, 64, 16384, 221514, 0 },
	{ &stream_read, 512, 2048, 22618, FITTED },
	{ &stream_write, 512, 2048, 22300, 0 },
	{ &both_nocs_read, 64, 2048, 5920, 0 },
	{ &both_nocs_write, 64, 2048, 6320, FITTED },
	{ &small_pages, 1024, 64, 33587, FITTED | KEY | QUICK },
	{ &small_pages, 1024, 576, 40134, FITTED | KEY },
	{ &small_pages, 1024, 1088, 51650, FITTED },
	{ &small_pages, 1024, 2048, 90279, FITTED },
	{ &beside_banks, 256, 16384, 90590, FITTED | KEY | TIGHT | QUICK },
	{ &first_eight, 256, 16384, 131896, KEY },
	{ &first_eight_waiting, 256, 16384, 243540, 0 },
	{ &host_read, 500, 64, 71550, FITTED | KEY | QUICK },
	{ &host_read, 500, 256, 68345, KEY },
	{ &host_read, 500, 1024, 72147, KEY },
	{ &host_read, 500, 2048, 73754, FITTED | KEY },
	{ &host_read, 500, 4096, 118489, 0 },
	{ &host_read, 500, 8192, 231363, 0 },
	{ &host_read, 500, 16384, 447418, FITTED | KEY },
	{ &host_write, 500, 64, 117673, FITTED | KEY | QUICK },
	{ &host_write, 500, 256, 117754, KEY },
	{ &host_write, 500, 1024, 108360, KEY },
	{ &host_write, 500, 2048, 103453, FITTED | KEY },
	{ &host_write, 500, 4096, 106126, FITTED },
	{ &host_write, 500, 8192, 332717, FITTED },
	{ &host_write, 500, 16384, 663542, FITTED | KEY },
	{ &l1_load, 1024, 4, 9216, FITTED | KEY | QUICK },
	{ &private_load, 1024, 4, 1024, FITTED | KEY },
};

const size_t calibration_count = sizeof(calibration_points) / sizeof(*calibration_points);
