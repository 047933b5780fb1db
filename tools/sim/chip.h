/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The C ABI of a chip library: a shared object that simulates one chip.
 *
 * A library is single-threaded. It answers an access that it refuses by
 * printing why and ending the process.
 */
#ifndef FTT_SIM_CHIP_H
#define FTT_SIM_CHIP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(default)

/* The ABI of the vendor's simulator, which every library has. */

/* How the chip reaches host memory by bus address. Called before init. */
void libttsim_set_pci_dma_mem_callbacks(void (*rd)(uint64_t address, void *data, uint32_t size),
					void (*wr)(uint64_t address, const void *data,
						   uint32_t size));
void libttsim_init(void);
void libttsim_exit(void);

/* @bdf is 0 and @offset is below 0x40. The bridge keeps config writes to itself. */
uint32_t libttsim_pci_config_rd32(uint32_t bdf, uint32_t offset);
void libttsim_pci_config_wr32(uint32_t bdf, uint32_t offset, uint32_t value);

/* @address is the power-on base of a 64-bit BAR (0, 2 or 4) plus the offset into it. */
void libttsim_pci_mem_rd_bytes(uint64_t address, void *data, uint32_t size);
void libttsim_pci_mem_wr_bytes(uint64_t address, const void *data, uint32_t size);

/* Cores run only inside this call. */
void libttsim_clock(uint32_t clocks);

/* Optional. */

/*
 * Runs one line of words and leaves a string in @reply: key=value pairs, or
 * the reason for a refusal. Returns 0 or -errno. Also legal before init.
 */
int ftt_model_command(const char *line, char *reply, size_t size);

/* Nothing can happen until the host touches the chip, so the bridge may block. */
bool ftt_model_idle(void);

/* A chip reset. */
void ftt_model_reset(void);

#pragma GCC visibility pop

#endif
