// SPDX-License-Identifier: GPL-2.0-only
/*
 * The transport for User-Mode Linux: a vhost-user back end of its virt-pci device.
 *
 * Kicks come in band and are acknowledged after the work, so the guest needs no
 * interrupt. With eventfd kicks it would time a read out after 40 ms.
 */

#include <err.h>
#include <linux/vhost_types.h>
#include <linux/virtio_config.h>
#include <linux/virtio_pcidev.h>
#include <linux/virtio_ring.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bridge.h"

enum request {
	GET_FEATURES = 1,
	SET_MEM_TABLE = 5,
	SET_VRING_NUM = 8,
	SET_VRING_ADDR = 9,
	GET_PROTOCOL_FEATURES = 15,
	SET_BACKEND_REQ_FD = 21,
	VRING_KICK = 35,
};

#define FLAG_VERSION		(1 << 0)
#define FLAG_REPLY		(1 << 2)
#define FLAG_NEED_REPLY		(1 << 3)
#define F_PROTOCOL_FEATURES	(1ull << 30)
#define PROTOCOL_REPLY_ACK	(1 << 3)
#define PROTOCOL_BACKEND_REQ	(1 << 5)
#define PROTOCOL_INBAND		(1 << 14)
#define COMMAND_QUEUE		0

struct header {
	uint32_t request, flags, size;
};

union payload {
	struct vhost_vring_state state;
	struct vhost_vring_addr addresses;
	struct {
		uint32_t count, padding;
		struct {
			uint64_t address, size, user_address, offset;
		} region[2];
	} memory;
};

static struct vring ring;

static void fill(const struct virtio_pcidev_msg *message, uint8_t byte)
{
	void *bytes = malloc(message->size);

	if (!bytes)
		err(1, "memset_io of %u bytes", message->size);
	pci_bar_access(message->bar, message->addr, memset(bytes, byte, message->size),
		       message->size, true);
	free(bytes);
}

/* Data follows the message, in its descriptor or in the next. Returns the bytes read. */
static uint32_t execute(const struct vring_desc *head)
{
	struct virtio_pcidev_msg *message = memory_at(head->addr, sizeof(*message));
	uint64_t address = head->flags & VRING_DESC_F_NEXT ? ring.desc[head->next % ring.num].addr :
							     head->addr + sizeof(*message);
	bool write = message->op == VIRTIO_PCIDEV_OP_CFG_WRITE ||
		     message->op == VIRTIO_PCIDEV_OP_MMIO_WRITE;

	switch (message->op) {
	case VIRTIO_PCIDEV_OP_CFG_READ:
	case VIRTIO_PCIDEV_OP_CFG_WRITE:
		pci_config_access(message->addr, memory_at(address, message->size), message->size,
				  write);
		break;
	case VIRTIO_PCIDEV_OP_MMIO_READ:
	case VIRTIO_PCIDEV_OP_MMIO_WRITE:
		pci_bar_access(message->bar, message->addr, memory_at(address, message->size),
			       message->size, write);
		break;
	case VIRTIO_PCIDEV_OP_MMIO_MEMSET:
		fill(message, *(uint8_t *)memory_at(address, 1));
		return 0;
	default:
		errx(1, "unknown virt-pci operation %u", message->op);
	}
	return write ? 0 : message->size;
}

/* The guest is blocked on the acknowledgement, so the ring needs no barriers. */
static void drain_commands(void)
{
	for (; ring.used->idx != ring.avail->idx; ring.used->idx++) {
		unsigned int slot = ring.used->idx % ring.num;
		unsigned int head = ring.avail->ring[slot] % ring.num;

		ring.used->ring[slot] = (struct vring_used_elem){ head, execute(&ring.desc[head]) };
	}
}

static void place_ring(const struct vhost_vring_addr *at)
{
	ring.desc = memory_at(at->desc_user_addr, ring.num * sizeof(*ring.desc));
	ring.avail = memory_at(at->avail_user_addr,
			       offsetof(struct vring_avail, ring[ring.num]));
	ring.used = memory_at(at->used_user_addr, offsetof(struct vring_used, ring[ring.num]));
}

static bool reply(int socket, uint32_t request, uint64_t value)
{
	uint8_t bytes[sizeof(struct header) + sizeof(value)];
	struct header header = { request, FLAG_VERSION | FLAG_REPLY, sizeof(value) };

	memcpy(mempcpy(bytes, &header, sizeof(header)), &value, sizeof(value));
	return socket_send(socket, bytes, sizeof(bytes));
}

bool vhost_user_serve(int socket)
{
	union payload payload;
	struct header header;
	int fd = -1;

	if (!socket_receive(socket, &header, sizeof(header), &fd))
		return false;
	if (header.size > sizeof(payload))
		errx(1, "vhost-user request %u has %u bytes", header.request, header.size);
	if (!socket_receive(socket, &payload, header.size, NULL))
		return false;

	switch (header.request) {
	case GET_FEATURES:
		return reply(socket, header.request,
			     F_PROTOCOL_FEATURES | 1ull << VIRTIO_F_VERSION_1);
	case GET_PROTOCOL_FEATURES:
		return reply(socket, header.request,
			     PROTOCOL_REPLY_ACK | PROTOCOL_BACKEND_REQ | PROTOCOL_INBAND);
	case SET_MEM_TABLE:
		memory_map(payload.memory.region[0].address, payload.memory.region[0].size, fd,
			   payload.memory.region[0].offset, true);
		close(fd);
		break;
	case SET_BACKEND_REQ_FD:
		/* Kept open: the guest takes its closing for the card's removal. */
		break;
	case SET_VRING_NUM:
		if (payload.state.index == COMMAND_QUEUE)
			ring.num = payload.state.num;
		break;
	case SET_VRING_ADDR:
		if (payload.addresses.index == COMMAND_QUEUE)
			place_ring(&payload.addresses);
		break;
	case VRING_KICK:
		if (payload.state.index == COMMAND_QUEUE)
			drain_commands();
		break;
	}
	return !(header.flags & FLAG_NEED_REPLY) || reply(socket, header.request, 0);
}
