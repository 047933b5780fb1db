/* SPDX-License-Identifier: GPL-2.0-only */
/* The module's parameters. */
#ifndef FTT_PARAMS_H
#define FTT_PARAMS_H

#include <linux/types.h>

extern unsigned int ftt_job_timeout_ms;
extern unsigned int ftt_hw_timeout_ms;
extern unsigned int ftt_stop_timeout_ms;
extern unsigned int ftt_slice_ms;
extern unsigned int ftt_piece_us;
extern unsigned int ftt_settle_ms;
extern unsigned int ftt_watchdog_ms;
extern unsigned int ftt_host_limit_mb;
extern bool ftt_reset_at_probe;
extern bool ftt_cautious;
extern bool ftt_dump_pc;
extern bool ftt_allow_user_programs;

int ftt_params_set_limits(void);

#endif
