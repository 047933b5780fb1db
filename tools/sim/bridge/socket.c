// SPDX-License-Identifier: GPL-2.0-only
/* Whole messages over the guest's socket. */

#include <string.h>
#include <sys/socket.h>

#include "bridge.h"

bool socket_receive(int socket, void *data, size_t size, int *fd)
{
	union {
		char bytes[CMSG_SPACE(sizeof(*fd))];
		struct cmsghdr header;
	} control;
	struct msghdr message = {
		.msg_iov = &(struct iovec){ data, size },
		.msg_iovlen = 1,
		.msg_control = &control,
		.msg_controllen = fd ? sizeof(control) : 0,
	};

	if (size && recvmsg(socket, &message, MSG_WAITALL) != (ssize_t)size)
		return false;
	if (fd && CMSG_FIRSTHDR(&message))
		memcpy(fd, CMSG_DATA(&control.header), sizeof(*fd));
	return true;
}

bool socket_send(int socket, const void *data, size_t size)
{
	return send(socket, data, size, MSG_NOSIGNAL) == (ssize_t)size;
}
