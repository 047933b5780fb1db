// SPDX-License-Identifier: GPL-2.0-only
/* The module's parameters. Those that can be changed are read at each use. */
#include <linux/moduleparam.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "exec/user.h"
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

unsigned int ftt_slice_ms = 16;
module_param_cb(slice_ms, &timeout_ops, &ftt_slice_ms, 0644);
MODULE_PARM_DESC(slice_ms, "How long a shared group runs before it yields to others (16)");

unsigned int ftt_piece_us = 4000;
module_param_cb(piece_us, &timeout_ops, &ftt_piece_us, 0644);
MODULE_PARM_DESC(piece_us, "Ops that may take longer are cut into pieces, to yield (4000)");

unsigned int ftt_settle_ms = 2000;
module_param_cb(settle_ms, &timeout_ops, &ftt_settle_ms, 0644);
MODULE_PARM_DESC(settle_ms, "How long a chip is left alone once its link is up (2000)");

unsigned int ftt_watchdog_ms = 10000;
module_param_cb(watchdog_ms, &watchdog_ops, &ftt_watchdog_ms, 0644);
MODULE_PARM_DESC(watchdog_ms, "How long after the ARC's death the board resets the chip (10000)");

bool ftt_reset_at_probe = true;
module_param_named(reset_at_probe, ftt_reset_at_probe, bool, 0644);
MODULE_PARM_DESC(reset_at_probe, "Reset a chip before using it; N is safe only after power-on (Y)");

bool ftt_dump_pc = true;
module_param_named(dump_pc, ftt_dump_pc, bool, 0644);
MODULE_PARM_DESC(dump_pc, "Read the processors' program counters for a crash dump (Y)");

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

static char *limits[1024];
static unsigned int nr_limits;
module_param_array(limits, charp, &nr_limits, 0);
MODULE_PARM_DESC(limits, "Limits to start with: [user=UID:]cores=N:dram=SIZE:host=SIZE:timeout-ms=T,...");

static int __init parse_limit(char *value, const char *key, kuid_t *uid, struct ftt_limits *parsed)
{
	static const char * const keys[FTT_RESOURCES] = {
		[FOUNDRY_TT_RESOURCE_CORES] = "cores",
		[FOUNDRY_TT_RESOURCE_DRAM] = "dram",
		[FOUNDRY_TT_RESOURCE_HOST] = "host",
		[FOUNDRY_TT_RESOURCE_TIMEOUT] = "timeout-ms",
	};
	int i = match_string(keys, FTT_RESOURCES, key);
	char *end = "";
	u32 id;

	if (!value || !*value)
		return -EINVAL;
	if (!strcmp(key, "user") && !kstrtou32(value, 10, &id)) {
		*uid = KUIDT_INIT(id);
		return uid_valid(*uid) ? 0 : -EINVAL;
	}
	if (i < 0)
		return -EINVAL;
	parsed->given |= BIT(i);
	parsed->most[i] = strcmp(value, "none") ? memparse(value, &end) : FTT_UNLIMITED;
	return *end || (i == FOUNDRY_TT_RESOURCE_TIMEOUT && !parsed->most[i]) ? -EINVAL : 0;
}

static int __init set_limits(const char *entry)
{
	char *copy __free(kfree) = kstrdup(entry, GFP_KERNEL);
	struct ftt_limits parsed = {};
	kuid_t uid = FTT_DEFAULT_UID;
	char *rest = copy, *field;

	if (!copy)
		return -ENOMEM;
	while ((field = strsep(&rest, ":"))) {
		const char *key = strsep(&field, "=");

		if (parse_limit(field, key, &uid, &parsed)) {
			pr_err(KBUILD_MODNAME ": '%s' is wrong in the limits '%s'\n", key, entry);
			return -EINVAL;
		}
	}
	return ftt_limits_set(uid, parsed.given, &parsed);
}

/* These hold before any card has a node, so that nobody gets in ahead of them at boot. */
int __init ftt_params_set_limits(void)
{
	int err = 0;

	for (u32 i = 0; !err && i < nr_limits; i++)
		err = set_limits(limits[i]);
	return err;
}
