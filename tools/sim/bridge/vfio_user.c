// SPDX-License-Identifier: GPL-2.0-only
/* The transport for QEMU: a vfio-user server for a card without interrupts. */

#include <err.h>
#include <errno.h>
#include <linux/vfio.h>
#include <string.h>
#include <unistd.h>

#include "bridge.h"

enum command {
	VERSION = 1,
	DMA_MAP = 2,
	DMA_UNMAP = 3,
	DEVICE_GET_INFO = 4,
	DEVICE_GET_REGION_INFO = 5,
	DEVICE_GET_IRQ_INFO = 7,
	DEVICE_SET_IRQS = 8,
	REGION_READ = 9,
	REGION_WRITE = 10,
	DEVICE_RESET = 13,
};

#define FLAG_REPLY	(1 << 0)
#define FLAG_NO_REPLY	(1 << 4)
#define FLAG_ERROR	(1 << 5)

#define MAX_DATA	4096
#define CAPABILITIES	"{\"capabilities\":{\"max_msg_fds\":1,\"max_data_xfer_size\":4096}}"

struct header {
	uint16_t id, command;
	uint32_t size, flags, error;
};

/* A reply is its request, edited in place. */
union payload {
	struct {
		uint16_t major, minor;
		char capabilities[sizeof(CAPABILITIES)];
	} version;
	struct {
		uint32_t argsz, flags;
		uint64_t offset, address, size;
	} map;
	struct {
		uint32_t argsz, flags;
		uint64_t address, size;
	} unmap;
	struct {
		uint32_t argsz, flags, regions, irqs;
	} device;
	struct vfio_region_info region;
	struct vfio_irq_info irq;
	struct {
		uint64_t offset;
		uint32_t region, count;
		uint8_t data[MAX_DATA];
	} access;
};

static uint64_t region_bytes(uint32_t index)
{
	if (index == VFIO_PCI_CONFIG_REGION_INDEX)
		return PCI_CFG_SPACE_EXP_SIZE;
	return index < PCI_STD_NUM_BARS ? card.bar_bytes[index] : 0;
}

static int access_region(union payload *p, bool write)
{
	if (p->access.count > MAX_DATA)
		return -E2BIG;
	if (p->access.region == VFIO_PCI_CONFIG_REGION_INDEX)
		pci_config_access(p->access.offset, p->access.data, p->access.count, write);
	else
		pci_bar_access(p->access.region, p->access.offset, p->access.data, p->access.count,
			       write);
	return offsetof(union payload, access.data) + (write ? 0 : p->access.count);
}

/* Returns the size of the reply's payload, or -errno. */
static int execute(enum command command, union payload *p, int fd)
{
	switch (command) {
	case VERSION:
		p->version.minor = 0;
		memcpy(p->version.capabilities, CAPABILITIES, sizeof(CAPABILITIES));
		return offsetof(union payload, version.capabilities) + sizeof(CAPABILITIES);
	case DMA_MAP:
		/* Only RAM comes with a file; the card has no business in ROMs. */
		if (fd >= 0)
			memory_map(p->map.address, p->map.size, fd, p->map.offset,
				   p->map.flags & VFIO_DMA_MAP_FLAG_WRITE);
		return 0;
	case DMA_UNMAP:
		/* "Everything" has address and size 0, which wraps to the same range. */
		memory_unmap(p->unmap.address, p->unmap.size);
		return sizeof(p->unmap);
	case DEVICE_GET_INFO:
		p->device.flags = VFIO_DEVICE_FLAGS_PCI | VFIO_DEVICE_FLAGS_RESET;
		p->device.regions = VFIO_PCI_NUM_REGIONS;
		p->device.irqs = VFIO_PCI_NUM_IRQS;
		return sizeof(p->device);
	case DEVICE_GET_REGION_INFO:
		p->region.argsz = sizeof(p->region);
		p->region.size = region_bytes(p->region.index);
		p->region.flags = VFIO_REGION_INFO_FLAG_READ | VFIO_REGION_INFO_FLAG_WRITE;
		p->region.cap_offset = 0;
		p->region.offset = 0;
		return sizeof(p->region);
	case DEVICE_GET_IRQ_INFO:
		p->irq.flags = 0;
		p->irq.count = 0;
		return sizeof(p->irq);
	case DEVICE_SET_IRQS:
		return 0;
	case DEVICE_RESET:
		pci_bus_reset();
		return 0;
	case REGION_READ:
	case REGION_WRITE:
		return access_region(p, command == REGION_WRITE);
	}
	return -EOPNOTSUPP;
}

bool vfio_user_serve(int socket)
{
	struct {
		struct header header;
		union payload payload;
	} message;
	struct header *header = &message.header;
	int fd = -1, ret;

	if (!socket_receive(socket, header, sizeof(*header), &fd))
		return false;
	if (header->size < sizeof(*header) || header->size > sizeof(message))
		errx(1, "vfio-user command %u has %u bytes", header->command, header->size);
	if (!socket_receive(socket, &message.payload, header->size - sizeof(*header), NULL))
		return false;

	ret = execute(header->command, &message.payload, fd);
	if (fd >= 0)
		close(fd);
	if (header->flags & FLAG_NO_REPLY)
		return true;
	header->flags = FLAG_REPLY | (ret < 0 ? FLAG_ERROR : 0);
	header->error = ret < 0 ? -ret : 0;
	header->size = sizeof(*header) + (ret < 0 ? 0 : ret);
	return socket_send(socket, &message, header->size);
}
