// SPDX-License-Identifier: GPL-2.0-only
/* The module's parameters. Each is read when it is used, so a change takes effect at once. */
#include <linux/moduleparam.h>

#include "params.h"

#define MAX_TIMEOUT_MS	(24 * 60 * 60 * 1000)

static int set_timeout(const char *value, const struct kernel_param *param)
{
	return param_set_uint_minmax(value, param, 1, MAX_TIMEOUT_MS);
}

static const struct kernel_param_ops timeout_ops = {
	.set = set_timeout,
	.get = param_get_uint,
};

/* The firmware feeds its watchdog four times a second. */
static int set_watchdog(const char *value, const struct kernel_param *param)
{
	return param_set_uint_minmax(value, param, 1000, MAX_TIMEOUT_MS);
}

static const struct kernel_param_ops watchdog_ops = {
	.set = set_watchdog,
	.get = param_get_uint,
};

unsigned int ftt_job_timeout_ms = 10000;
module_param_cb(job_timeout_ms, &timeout_ops, &ftt_job_timeout_ms, 0644);
MODULE_PARM_DESC(job_timeout_ms, "How long a job may run if its submit does not say (10000)");

unsigned int ftt_hw_timeout_ms = 5000;
module_param_cb(hw_timeout_ms, &timeout_ops, &ftt_hw_timeout_ms, 0644);
MODULE_PARM_DESC(hw_timeout_ms, "How long the ARC, a core's boot or a chip reset may take (5000)");

unsigned int ftt_stop_timeout_ms = 100;
module_param_cb(stop_timeout_ms, &timeout_ops, &ftt_stop_timeout_ms, 0644);
MODULE_PARM_DESC(stop_timeout_ms, "How long cores get to stop before they are reset (100)");

unsigned int ftt_settle_ms = 2000;
module_param_cb(settle_ms, &timeout_ops, &ftt_settle_ms, 0644);
MODULE_PARM_DESC(settle_ms, "How long a chip is left alone once its link is up (2000)");

unsigned int ftt_watchdog_ms = 10000;
module_param_cb(watchdog_ms, &watchdog_ops, &ftt_watchdog_ms, 0644);
MODULE_PARM_DESC(watchdog_ms, "How long after the ARC's death the board resets the chip (10000)");

bool ftt_reset_at_probe = true;
module_param_named(reset_at_probe, ftt_reset_at_probe, bool, 0644);
MODULE_PARM_DESC(reset_at_probe, "Reset a chip before using it; N is safe only after power-on (Y)");

bool ftt_cautious;
module_param_named(cautious, ftt_cautious, bool, 0644);
MODULE_PARM_DESC(cautious, "Give up speed wherever the faster way might hang a card (N)");

unsigned int ftt_host_limit_mb;
module_param_named(host_limit_mb, ftt_host_limit_mb, uint, 0644);
MODULE_PARM_DESC(host_limit_mb, "Host memory for all clients together, in MiB; 0 is half of RAM (0)");

bool ftt_allow_user_programs;
module_param_named(allow_user_programs, ftt_allow_user_programs, bool, 0644);
MODULE_PARM_DESC(allow_user_programs,
		 "Behind a translating IOMMU, load programs without CAP_SYS_RAWIO (N)");
