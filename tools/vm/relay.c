// SPDX-License-Identifier: GPL-2.0-only
/*
 * Carries a command's three streams and exit status over one serial link.
 *
 *   ftt-relay host FROM_GUEST TO_GUEST pipes|tty STATUS_FILE
 *   ftt-relay guest DEVICE pipes|tty COMMAND...
 *
 * The guest's end is process 1, and powers the guest off after the command.
 * Input travels one frame at a time, on request, so the link never overflows.
 */

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/reboot.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#define STREAMS		3
#define SIGNAL_STATUS	128

/* The first three kinds are the streams' numbers; empty input is its end. */
enum kind { INPUT, OUTPUT, ERROR, WANT_INPUT, EXIT };

struct frame {
	uint16_t kind, length;
	/* Fits a pipe that polls writable, and stays below where UML throttles a line for good. */
	uint8_t data[PIPE_BUF / 2];
};

#define HEADER_BYTES offsetof(struct frame, data)

static bool transfer(int fd, void *data, size_t size, bool writing)
{
	while (size) {
		ssize_t done = writing ? write(fd, data, size) : read(fd, data, size);

		if (done < 0 && errno == EAGAIN) {
			poll(&(struct pollfd){ fd, writing ? POLLOUT : POLLIN, 0 }, 1, -1);
			continue;
		}
		if (done <= 0)
			return false;
		data = (uint8_t *)data + done;
		size -= done;
	}
	return true;
}

static bool receive(int link, struct frame *frame)
{
	return transfer(link, frame, HEADER_BYTES, false) && frame->length <= sizeof(frame->data) &&
	       transfer(link, frame->data, frame->length, false);
}

static void send_frame(int link, struct frame *frame)
{
	if (!transfer(link, frame, HEADER_BYTES + frame->length, true))
		err(1, "link");
}

/* Sends what @fd has; returns false at its end. */
static bool forward(int fd, int link, enum kind kind)
{
	struct frame frame = { .kind = kind };
	ssize_t length = read(fd, frame.data, sizeof(frame.data));

	frame.length = length > 0 ? length : 0;
	send_frame(link, &frame);
	return frame.length;
}

static int must_open(const char *path, int mode)
{
	int fd = open(path, mode | O_NOCTTY | O_CLOEXEC);

	if (fd < 0)
		err(1, "%s", path);
	return fd;
}

static void make_raw(int fd, bool keep_output)
{
	struct termios mode;

	if (tcgetattr(fd, &mode))
		return;
	cfmakeraw(&mode);
	if (keep_output)
		mode.c_oflag |= OPOST;
	tcsetattr(fd, TCSANOW, &mode);
}

/* Returns once the guest has stopped, however that came about. */
static void host(int from, int to, bool tty, int status)
{
	struct pollfd fds[] = { { from, POLLIN, 0 }, { -1, POLLIN, 0 } };
	struct frame frame;

	/* A background job that may not read its terminal sees the end of input. */
	signal(SIGTTIN, SIG_IGN);
	if (tty)
		make_raw(STDIN_FILENO, true);
	while (poll(fds, 2, -1) > 0) {
		if (fds[1].revents) {
			forward(STDIN_FILENO, to, INPUT);
			fds[1].fd = -1;
		}
		if (!fds[0].revents)
			continue;
		if (!receive(from, &frame))
			break;
		if (frame.kind == WANT_INPUT) {
			fds[1].fd = STDIN_FILENO;
		} else if (frame.kind == EXIT) {
			send_frame(to, &frame);
			dprintf(status, "%u\n", frame.data[0]);
		} else if (!transfer(frame.kind, frame.data, frame.length, true)) {
			err(1, "write");
		}
	}
}

/* Starts @argv, and leaves this side's ends of its streams in @ends. */
static pid_t spawn(char **argv, bool tty, int ends[STREAMS])
{
	int pipes[STREAMS][2];
	sigset_t none;
	pid_t pid;

	for (int i = 0; i < STREAMS && !tty; i++) {
		if (pipe2(pipes[i], O_CLOEXEC))
			err(1, "pipe");
		ends[i] = pipes[i][i == INPUT];
	}
	pid = tty ? forkpty(&ends[INPUT], NULL, NULL, NULL) : fork();
	if (pid < 0)
		err(1, "fork");
	for (int i = 0; i < STREAMS && !tty; i++) {
		if (pid)
			close(pipes[i][i != INPUT]);
		else
			dup2(pipes[i][i != INPUT], i);
	}
	if (!pid) {
		sigemptyset(&none);
		sigprocmask(SIG_SETMASK, &none, NULL);
		setsid();
		execvp(argv[0], argv);
		err(1, "%s", argv[0]);
	}
	if (tty) {
		ends[OUTPUT] = ends[INPUT];
		ends[ERROR] = -1;
	}
	return pid;
}

/* Reaps orphans too. Returns @command's exit status, or -1 while it runs. */
static int reap(int signals, pid_t command)
{
	struct signalfd_siginfo info;
	int status;
	pid_t pid;

	transfer(signals, &info, sizeof(info), false);
	while ((pid = waitpid(-1, &status, WNOHANG)) > 0)
		if (pid == command)
			return WIFEXITED(status) ? WEXITSTATUS(status) :
						   SIGNAL_STATUS + WTERMSIG(status);
	return -1;
}

static void guest(int link, bool tty, char **argv)
{
	enum { LINK = STREAMS, SIGNALS, WATCHED };
	struct frame frame, want = { .kind = WANT_INPUT };
	int ends[STREAMS], status = -1;
	struct pollfd fds[WATCHED];
	sigset_t blocked;
	pid_t command;

	make_raw(link, false);
	sigemptyset(&blocked);
	sigaddset(&blocked, SIGCHLD);
	sigaddset(&blocked, SIGPIPE);
	sigprocmask(SIG_BLOCK, &blocked, NULL);
	command = spawn(argv, tty, ends);
	fds[INPUT] = (struct pollfd){ -1, POLLOUT, 0 };
	fds[OUTPUT] = (struct pollfd){ ends[OUTPUT], POLLIN, 0 };
	fds[ERROR] = (struct pollfd){ ends[ERROR], POLLIN, 0 };
	fds[LINK] = (struct pollfd){ link, POLLIN, 0 };
	fds[SIGNALS] = (struct pollfd){ signalfd(-1, &blocked, SFD_CLOEXEC), POLLIN, 0 };
	send_frame(link, &want);

	/* After the command, only what it has already written remains to be sent. */
	while (poll(fds, WATCHED, status < 0 ? -1 : 0) > 0) {
		for (int i = OUTPUT; i <= ERROR; i++)
			if (fds[i].revents && !forward(fds[i].fd, link, i))
				fds[i].fd = -1;
		if (fds[INPUT].revents) {
			fds[INPUT].fd = -1;
			if (transfer(ends[INPUT], frame.data, frame.length, true) && status < 0)
				send_frame(link, &want);
		}
		if (fds[LINK].revents) {
			if (!receive(link, &frame))
				return;
			if (frame.length)
				fds[INPUT].fd = ends[INPUT];
			else
				close(ends[INPUT]);
		}
		if (fds[SIGNALS].revents && status < 0)
			status = reap(fds[SIGNALS].fd, command);
		if (status >= 0)
			fds[SIGNALS].fd = -1;
	}
	/* The host echoes this, so nothing is still on the link at power-off. */
	send_frame(link, &(struct frame){ EXIT, 1, { status } });
	while (receive(link, &frame) && frame.kind != EXIT)
		;
}

int main(int argc, char **argv)
{
	if (argc == 6 && !strcmp(argv[1], "host")) {
		int from = must_open(argv[2], O_RDONLY);

		host(from, must_open(argv[3], O_RDWR), !strcmp(argv[4], "tty"),
		     must_open(argv[5], O_WRONLY));
		return 0;
	}
	if (argc < 5 || strcmp(argv[1], "guest") || getpid() != 1)
		errx(2, "only tools/vm/run starts this program");
	guest(must_open(argv[2], O_RDWR), !strcmp(argv[3], "tty"), argv + 4);
	sync();
	return reboot(RB_POWER_OFF);
}
