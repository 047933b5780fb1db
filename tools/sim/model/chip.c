// SPDX-License-Identifier: GPL-2.0-only
/* The chip as a whole: power, reset, the clock, and how it stops on a hazard. */
#include <err.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "../chip.h"
#include "tile.h"

/* Payloads of 512 bytes as a host would agree on, and of 128 as a reset leaves them. */
#define DEVICE_CONTROL_BOOTED	0x2850
#define DEVICE_CONTROL_RESET	0x2810

struct chip chip;

void hazard(const struct origin *origin, const char *format, ...)
{
	va_list args;

	if (chip.lenient || origin->abandoned)
		return;
	if (origin->who)
		fprintf(stderr, "ftt-model: tile (%u,%u) %s pc %#x: ",
			field(origin->coord, COORD_X), field(origin->coord, COORD_Y), origin->who,
			origin->pc);
	else
		fputs("ftt-model: host: ", stderr);
	va_start(args, format);
	vfprintf(stderr, format, args);
	va_end(args);
	fputc('\n', stderr);
	trace_close();
	_exit(EXIT_FAILURE);
}

void *must_have(void *memory)
{
	if (!memory)
		errx(EXIT_FAILURE, "the chip model is out of memory");
	return memory;
}

void ftt_model_reset(void)
{
	trace_flush();
	boot_begin();
	board_reset();
	chip.wedged = false;
	chip.hung_coord = 0;
	chip.dram_diverted = false;
	chip.device_control = DEVICE_CONTROL_RESET;
	sched_init();
	pci_reset();
	arc_reset();
	dram_reset();
	node_reset();
	noc_reset();
	tiles_reset();
}

void chip_power_cycle(void)
{
	ftt_model_reset();
	boot_finish();
	chip.device_control = DEVICE_CONTROL_BOOTED;
}

void libttsim_set_pci_dma_mem_callbacks(void (*rd)(u64 address, void *data, u32 size),
					void (*wr)(u64 address, const void *data, u32 size))
{
	chip.host_read = rd;
	chip.host_write = wr;
}

void libttsim_init(void)
{
	chip_power_cycle();
	chip.on = true;
}

void libttsim_exit(void)
{
	tiles_end_spans();
	trace_close();
	chip.on = false;
}

void libttsim_clock(u32 clocks)
{
	sched_run(clocks);
}

bool ftt_model_idle(void)
{
	return sched_idle();
}
