/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Talks to a simulated card's bridge from inside the guest, as root.
 * Link with $(SIMCTL_OBJS). Documentation/testing.rst lists the commands.
 */
#ifndef FTT_SIM_SIMCTL_H
#define FTT_SIM_SIMCTL_H

#include <stddef.h>

/*
 * Runs one command. @reply, which may be NULL, receives key=value pairs or the
 * reason for a refusal. Returns 0 or -errno: -ENODEV if @card is not a simulated
 * card, -EOPNOTSUPP if its chip library does not take the command.
 */
int simctl(unsigned int card, char *reply, size_t size, const char *fmt, ...)
	__attribute__((format(printf, 4, 5)));

/* The number after "@key=" in @reply, or -1 if there is none. */
long long simctl_value(const char *reply, const char *key);

#endif
