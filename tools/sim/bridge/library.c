// SPDX-License-Identifier: GPL-2.0-only
/* Loads a chip library, and makes every call into it. */

#include <dlfcn.h>
#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <sys/param.h>

#include "../chip.h"
#include "bridge.h"

/* A guest's access waits for the slice in progress. */
#define SLICE_NS		(100 * NS_PER_US)
#define MAX_SLICE_CLOCKS	4096u

#define OPTIONAL(name)	(lib.name = dlsym(handle, #name))
#define REQUIRED(name)	require(OPTIONAL(name), path, #name)

static struct {
	typeof(libttsim_set_pci_dma_mem_callbacks) *libttsim_set_pci_dma_mem_callbacks;
	typeof(libttsim_init) *libttsim_init;
	typeof(libttsim_exit) *libttsim_exit;
	typeof(libttsim_pci_config_rd32) *libttsim_pci_config_rd32;
	typeof(libttsim_pci_mem_rd_bytes) *libttsim_pci_mem_rd_bytes;
	typeof(libttsim_pci_mem_wr_bytes) *libttsim_pci_mem_wr_bytes;
	typeof(libttsim_clock) *libttsim_clock;
	typeof(ftt_model_command) *ftt_model_command;
	typeof(ftt_model_idle) *ftt_model_idle;
	typeof(ftt_model_reset) *ftt_model_reset;
} lib;

static const char *library_path;
static void *handle;
static uint64_t bar_base[PCI_STD_NUM_BARS];

static void require(const void *symbol, const char *path, const char *name)
{
	if (!symbol)
		errx(1, "%s is not a chip library: it has no %s", path, name);
}

static void configure(const char *setting, const char *value)
{
	char line[128], reply[256] = "";

	if (!value)
		return;
	snprintf(line, sizeof(line), "%s %s", setting, value);
	if (library_command(line, reply, sizeof(reply)))
		errx(1, "the chip library refuses \"%s\": %s", line, reply);
}

static void power_on(void)
{
	lib.libttsim_init();
	for (unsigned int bar = 0; bar < PCI_STD_NUM_BARS; bar += 2) {
		unsigned int at = PCI_BASE_ADDRESS_0 + bar * sizeof(uint32_t);
		uint64_t high = library_config(at + sizeof(uint32_t));

		bar_base[bar] = high << 32 | (library_config(at) & PCI_BASE_ADDRESS_MEM_MASK);
	}
	if (!library_is_model())
		telemetry_describe_board(&card.board);
}

void library_start(const char *path)
{
	library_path = path;
	handle = dlopen(path, RTLD_NOW);
	if (!handle)
		errx(1, "%s", dlerror());
	REQUIRED(libttsim_set_pci_dma_mem_callbacks);
	REQUIRED(libttsim_init);
	REQUIRED(libttsim_exit);
	REQUIRED(libttsim_pci_config_rd32);
	REQUIRED(libttsim_pci_mem_rd_bytes);
	REQUIRED(libttsim_pci_mem_wr_bytes);
	REQUIRED(libttsim_clock);
	OPTIONAL(ftt_model_command);
	OPTIONAL(ftt_model_idle);
	OPTIONAL(ftt_model_reset);

	lib.libttsim_set_pci_dma_mem_callbacks(memory_dma_read, memory_dma_write);
	if (library_is_model()) {
		configure("board", card.board.name);
		configure("fuse-bank", card.board.fuse_bank);
		configure("fuse-columns", card.board.fuse_columns);
	}
	power_on();
}

void library_stop(void)
{
	lib.libttsim_exit();
}

void library_reset(void)
{
	if (lib.ftt_model_reset) {
		lib.ftt_model_reset();
		return;
	}
	/* A second init need not stop the cores that were running; only a fresh copy does. */
	library_stop();
	dlclose(handle);
	library_start(library_path);
}

bool library_is_model(void)
{
	return lib.ftt_model_command;
}

int library_command(const char *line, char *reply, size_t size)
{
	return library_is_model() ? lib.ftt_model_command(line, reply, size) : -EOPNOTSUPP;
}

bool library_arc_is_dead(unsigned int *watchdog_ms)
{
	char reply[256];
	int dead;

	return !library_command("host-stats", reply, sizeof(reply)) &&
	       sscanf(reply, "arc_dead=%d watchdog_ms=%u", &dead, watchdog_ms) == 2 && dead;
}

uint32_t library_config(unsigned int offset)
{
	return lib.libttsim_pci_config_rd32(0, offset);
}

void library_access(unsigned int bar, uint64_t offset, void *data, uint32_t size, bool write)
{
	if (write)
		lib.libttsim_pci_mem_wr_bytes(bar_base[bar] + offset, data, size);
	else
		lib.libttsim_pci_mem_rd_bytes(bar_base[bar] + offset, data, size);
}

bool library_idle(void)
{
	return lib.ftt_model_idle && lib.ftt_model_idle();
}

/* The cost of a clock varies a hundredfold with the number of busy cores. */
void library_run_slice(void)
{
	static unsigned int clocks = 1;
	uint64_t start = now_ns(), took;

	lib.libttsim_clock(clocks);
	took = now_ns() - start;
	if (took > 2 * SLICE_NS)
		clocks = MAX(clocks / 2, 1);
	else if (took < SLICE_NS)
		clocks = MIN(clocks * 2, MAX_SLICE_CLOCKS);
}
