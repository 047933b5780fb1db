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

unsigned int ftt_job_timeout_ms = 10000;
module_param_cb(job_timeout_ms, &timeout_ops, &ftt_job_timeout_ms, 0644);
MODULE_PARM_DESC(job_timeout_ms, "How long a job may run if its submit does not say (10000)");

unsigned int ftt_hw_timeout_ms = 5000;
module_param_cb(hw_timeout_ms, &timeout_ops, &ftt_hw_timeout_ms, 0644);
MODULE_PARM_DESC(hw_timeout_ms, "How long the ARC, a core's boot or a chip reset may take (5000)");

unsigned int ftt_stop_timeout_ms = 100;
module_param_cb(stop_timeout_ms, &timeout_ops, &ftt_stop_timeout_ms, 0644);
MODULE_PARM_DESC(stop_timeout_ms, "How long cores get to stop before they are reset (100)");

bool ftt_allow_user_programs;
module_param_named(allow_user_programs, ftt_allow_user_programs, bool, 0644);
MODULE_PARM_DESC(allow_user_programs,
		 "Behind a translating IOMMU, load programs without CAP_SYS_RAWIO (N)");
