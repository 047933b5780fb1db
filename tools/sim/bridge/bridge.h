/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The bridge shows one chip library to one guest as a PCI card.
 *
 * A transport turns the guest's messages into calls of the core below. All of
 * it runs in one thread, and a failure ends the process with a message.
 */
#ifndef FTT_SIM_BRIDGE_H
#define FTT_SIM_BRIDGE_H

#include <linux/pci_regs.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NS_PER_US	1000ull
#define NS_PER_MS	1000000ull
#define NS_PER_S	1000000000ull
#define NEVER		UINT64_MAX
#define ALL_ONES	0xff
#define RESET_MS	10

struct board {
	const char *name;
	const char *fuse_bank;
	const char *fuse_columns;
};

struct card {
	unsigned int index;
	struct board board;
	uint64_t bar_bytes[PCI_STD_NUM_BARS];	/* 0: absent */

	uint64_t reads, read_bytes, writes, write_bytes;
	unsigned int resets, bus_resets, iommu_faults;

	uint64_t reset_at;	/* the start of the latest chip reset */
	uint64_t watchdog_at;	/* when the board resets a chip whose ARC is dead */
	uint64_t unplug_at;
	bool unplugged, paused, expect_iommu_faults;
	bool reset_fails, reset_needs_bus, surprise_down, loses_power, loses_writes;
	unsigned int reset_extra_ms;	/* for later resets */
	unsigned int link_down_ms;	/* of the latest */
};

extern struct card card;

uint64_t now_ns(void);
/* Gives QEMU's monitor a command about this card. Returns false under UML. */
bool tell_qemu(const char *command, const char *device, const char *arguments);

/* library.c: the chip library. */
void library_start(const char *path);
void library_stop(void);
void library_reset(void);
bool library_is_model(void);
int library_command(const char *line, char *reply, size_t size);
bool library_arc_is_dead(unsigned int *watchdog_ms);
uint32_t library_config(unsigned int offset);
void library_access(unsigned int bar, uint64_t offset, void *data, uint32_t size, bool write);
bool library_idle(void);
void library_run_slice(void);

/* telemetry.c */
void telemetry_describe_board(const struct board *board);

/* pci.c: the card as a guest sees it. */
void pci_power_on(void);
void pci_bus_reset(void);
bool pci_report_link_down(void);
bool pci_is_master(void);
void pci_config_access(unsigned int offset, void *data, uint32_t size, bool write);
void pci_bar_access(unsigned int bar, uint64_t offset, void *data, uint32_t size, bool write);

/* command.c */
int command_run(const char *line, char *reply, size_t size);

/* memory.c: what the card can reach of the guest's memory, by bus address. */
void memory_map(uint64_t address, uint64_t size, int fd, uint64_t offset, bool writable);
void memory_unmap(uint64_t address, uint64_t size);
void *memory_at(uint64_t address, uint64_t size);
void memory_dma_read(uint64_t address, void *data, uint32_t size);
void memory_dma_write(uint64_t address, const void *data, uint32_t size);

/* socket.c. Both return false once the guest has gone. @fd, if given, receives a passed file. */
bool socket_receive(int socket, void *data, size_t size, int *fd);
bool socket_send(int socket, const void *data, size_t size);

/* The transports: each serves one message, and returns false once the guest has gone. */
bool vhost_user_serve(int socket);
bool vfio_user_serve(int socket);

#endif
