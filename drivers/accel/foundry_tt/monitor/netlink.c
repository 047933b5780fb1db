// SPDX-License-Identifier: GPL-2.0-only
/* Answers netlink requests from the driver's own records, so that a broken card delays none. */
#include <linux/module.h>

#include "exec/cards.h"
#include "exec/reset.h"
#include "hw/chip.h"
#include "mem/memory.h"
#include "monitor/netlink.h"
#include "monitor/usage.h"
#include "monitor/viewer.h"

static_assert((int)FOUNDRY_TT_STATE_RESETTING == DRM_FTT_STATE_RESETTING &&
	      (int)FOUNDRY_TT_STATE_ARC_SILENT == DRM_FTT_STATE_ARC_SILENT &&
	      (int)FOUNDRY_TT_STATE_OUT_OF_SERVICE == DRM_FTT_STATE_OUT_OF_SERVICE);

/* Where a dump goes on, in netlink_callback.args. */
enum { NEXT_CARD, NEXT_CLIENT };

/* Like the other functions that add attributes, this returns true if the message is full. */
bool ftt_netlink_put_card(struct sk_buff *msg, const struct ftt_device *fdev)
{
	return nla_put_u32(msg, FOUNDRY_TT_A_CARD, ftt_number(fdev)) ||
	       nla_put_string(msg, FOUNDRY_TT_A_PCI, dev_name(fdev->drm.dev));
}

static bool put_cores(struct sk_buff *msg, int type, const struct ftt_grid *grid, const u16 *rows)
{
	u8 bits[BITS_TO_BYTES(FTT_GRID_COLUMNS * FTT_GRID_ROWS)] = {};
	u32 cores = grid->width * grid->height;

	for (u32 i = 0; i < cores; i++)
		if (rows[i / grid->width] & BIT(i % grid->width))
			bits[i / BITS_PER_BYTE] |= BIT(i % BITS_PER_BYTE);
	return nla_put(msg, type, BITS_TO_BYTES(cores), bits);
}

static bool put_banks(struct sk_buff *msg, const struct ftt_device *fdev)
{
	const struct ftt_banks *banks = &fdev->hw.grid.banks;

	for (u32 bank = 0; bank < banks->count; bank++) {
		struct nlattr *nest = nla_nest_start(msg, FOUNDRY_TT_A_BANK);

		if (!nest || nla_put_u32(msg, FOUNDRY_TT_A_BANK_INDEX, bank) ||
		    nla_put_uint(msg, FOUNDRY_TT_A_BANK_BYTES, banks->bytes) ||
		    nla_put_uint(msg, FOUNDRY_TT_A_BANK_FREE_BYTES,
				 ftt_heap_free_bytes(&fdev->memory->banks[bank])))
			return true;
		nla_nest_end(msg, nest);
	}
	return false;
}

int ftt_netlink_finish(struct sk_buff *msg, void *header, bool full)
{
	if (full) {
		genlmsg_cancel(msg, header);
		return -EMSGSIZE;
	}
	genlmsg_end(msg, header);
	return 0;
}

void *ftt_netlink_begin(struct sk_buff *msg, const struct genl_info *info, int flags)
{
	return genlmsg_put(msg, info->snd_portid, info->snd_seq, &ftt_family, flags,
			   info->genlhdr->cmd);
}

static int describe_card(struct sk_buff *msg, const struct genl_info *info, int flags,
			 struct ftt_device *fdev)
{
	u16 taken[FTT_GRID_ROWS], quarantined[FTT_GRID_ROWS];
	const struct ftt_grid *grid = &fdev->hw.grid;
	void *header = ftt_netlink_begin(msg, info, flags);
	int down = READ_ONCE(fdev->down);

	ftt_pool_read(&fdev->pool, taken, quarantined);
	return ftt_netlink_finish(msg, header, !header || ftt_netlink_put_card(msg, fdev) ||
				  nla_put_string(msg, FOUNDRY_TT_A_BOARD, ftt_chip_board(&fdev->hw)) ||
				  nla_put_u32(msg, FOUNDRY_TT_A_STATE, ftt_device_state(fdev)) ||
				  (down && nla_put_u32(msg, FOUNDRY_TT_A_ERROR, -down)) ||
				  nla_put_u32(msg, FOUNDRY_TT_A_GRID_WIDTH, grid->width) ||
				  nla_put_u32(msg, FOUNDRY_TT_A_GRID_HEIGHT, grid->height) ||
				  nla_put_u32(msg, FOUNDRY_TT_A_RESETS, READ_ONCE(fdev->resets)) ||
				  put_cores(msg, FOUNDRY_TT_A_CORES, grid, taken) ||
				  put_cores(msg, FOUNDRY_TT_A_QUARANTINED, grid, quarantined) ||
				  put_banks(msg, fdev));
}

/* What anyone may know of a client, since it is why they have to wait. */
static bool put_demand(struct sk_buff *msg, const struct ftt_grid *grid,
		       const struct ftt_usage *usage)
{
	return put_cores(msg, FOUNDRY_TT_A_CORES, grid, usage->cores) ||
	       put_cores(msg, FOUNDRY_TT_A_SHARED_CORES, grid, usage->shared_cores) ||
	       nla_put_u32(msg, FOUNDRY_TT_A_SHARED_GROUPS, usage->shared_groups) ||
	       nla_put_u32(msg, FOUNDRY_TT_A_WAITING_GROUPS, usage->waiting_groups) ||
	       nla_put_u32(msg, FOUNDRY_TT_A_WAITING_CORES, usage->waiting_cores);
}

static bool put_usage(struct sk_buff *msg, const struct ftt_usage *usage)
{
	return nla_put_uint(msg, FOUNDRY_TT_A_BUSY_NS, usage->busy_ns) ||
	       nla_put_uint(msg, FOUNDRY_TT_A_WAIT_NS, usage->wait_ns) ||
	       nla_put_uint(msg, FOUNDRY_TT_A_DRAM_BYTES, usage->bytes[FTT_REGION_DRAM]) ||
	       nla_put_uint(msg, FOUNDRY_TT_A_L1_BYTES, usage->l1_bytes) ||
	       nla_put_uint(msg, FOUNDRY_TT_A_HOST_BYTES, usage->bytes[FTT_REGION_HOST]);
}

/* The driver itself, and a file that has closed, are listed only while they hold something. */
static int describe_client(struct sk_buff *msg, struct netlink_callback *cb,
			   struct ftt_device *fdev, struct ftt_account *account)
{
	struct ftt_viewer viewer = ftt_viewer_of(cb->skb);
	struct ftt_owner owner = { .client = FTT_DRIVER_CLIENT };
	bool open = account && ftt_usage_owner(account, &owner);
	struct ftt_usage usage;
	void *header;
	int err = 0;

	ftt_usage_read(fdev, account, &usage);
	if (open || usage.nr_cores || usage.shared_groups || usage.bytes[FTT_REGION_DRAM] ||
	    usage.bytes[FTT_REGION_HOST]) {
		header = ftt_netlink_begin(msg, genl_info_dump(cb), NLM_F_MULTI);
		err = ftt_netlink_finish(msg, header, !header ||
					 nla_put_u32(msg, FOUNDRY_TT_A_CARD, ftt_number(fdev)) ||
					 nla_put_uint(msg, FOUNDRY_TT_A_CLIENT, owner.client) ||
					 put_demand(msg, &fdev->hw.grid, &usage) ||
					 (ftt_viewer_sees(&viewer, &owner) &&
					  (ftt_viewer_put(msg, &viewer, &owner) || put_usage(msg, &usage))));
	}
	put_pid(owner.pid);
	return err;
}

static struct ftt_device *named_card(const struct genl_info *info)
{
	u32 number = nla_get_u32(info->attrs[FOUNDRY_TT_A_CARD]);
	struct ftt_device *fdev = ftt_cards_find(number, number);

	if (!fdev)
		NL_SET_ERR_MSG_ATTR_FMT(info->extack, info->attrs[FOUNDRY_TT_A_CARD],
					"there is no card %u", number);
	return fdev;
}

static int get_card(struct sk_buff *request, struct genl_info *info)
{
	struct ftt_device *fdev __free(ftt_device) = NULL;
	struct sk_buff *msg;
	int err;

	if (GENL_REQ_ATTR_CHECK(info, FOUNDRY_TT_A_CARD)) {
		GENL_SET_ERR_MSG(info, "name a card, or ask for a dump");
		return -EINVAL;
	}
	fdev = named_card(info);
	if (!fdev)
		return -ENODEV;
	msg = genlmsg_new(GENLMSG_DEFAULT_SIZE, GFP_KERNEL);
	if (!msg)
		return -ENOMEM;
	err = describe_card(msg, info, 0, fdev);
	if (!err)
		return genlmsg_reply(msg, info);
	nlmsg_free(msg);
	return err;
}

static int dump_cards(struct sk_buff *msg, struct netlink_callback *cb)
{
	for (;;) {
		struct ftt_device *fdev __free(ftt_device) =
			ftt_cards_find(cb->args[NEXT_CARD], U32_MAX);
		int err = fdev ? describe_card(msg, genl_info_dump(cb), NLM_F_MULTI, fdev) : 0;

		if (!fdev || err)
			return err;
		cb->args[NEXT_CARD] = ftt_number(fdev) + 1;
	}
}

static int dump_clients_of(struct sk_buff *msg, struct netlink_callback *cb,
			   struct ftt_device *fdev)
{
	unsigned long client = cb->args[NEXT_CLIENT];
	struct ftt_account *account = NULL;

	while (client == FTT_DRIVER_CLIENT || (account = ftt_account_find(fdev, &client))) {
		int err = describe_client(msg, cb, fdev, account);

		ftt_account_put(account);
		if (err)
			return err;
		cb->args[NEXT_CLIENT] = ++client;
	}
	return 0;
}

static int dump_clients(struct sk_buff *msg, struct netlink_callback *cb)
{
	const struct genl_info *info = genl_info_dump(cb);

	if (info->attrs[FOUNDRY_TT_A_CARD]) {
		struct ftt_device *fdev __free(ftt_device) = named_card(info);

		return fdev ? dump_clients_of(msg, cb, fdev) : -ENODEV;
	}
	for (;;) {
		struct ftt_device *fdev __free(ftt_device) =
			ftt_cards_find(cb->args[NEXT_CARD], U32_MAX);
		int err;

		if (!fdev)
			return 0;
		if (ftt_number(fdev) != cb->args[NEXT_CARD])
			cb->args[NEXT_CLIENT] = FTT_DRIVER_CLIENT;
		cb->args[NEXT_CARD] = ftt_number(fdev);
		err = dump_clients_of(msg, cb, fdev);
		if (err)
			return err;
		cb->args[NEXT_CARD]++;
		cb->args[NEXT_CLIENT] = FTT_DRIVER_CLIENT;
	}
}

static const struct nla_policy card_policy[FOUNDRY_TT_A_CARD + 1] = {
	[FOUNDRY_TT_A_CARD] = { .type = NLA_U32 },
};

/* Without a policy, attributes would be ignored rather than refused. */
static const struct nla_policy empty_policy[FOUNDRY_TT_A_CARD + 1];

static const struct genl_split_ops ops[] = {
	{
		.cmd = FOUNDRY_TT_CMD_CARD_GET,
		.flags = GENL_CMD_CAP_DO,
		.doit = get_card,
		.policy = card_policy,
		.maxattr = FOUNDRY_TT_A_CARD,
	}, {
		.cmd = FOUNDRY_TT_CMD_CARD_GET,
		.flags = GENL_CMD_CAP_DUMP,
		.dumpit = dump_cards,
		.policy = empty_policy,
		.maxattr = FOUNDRY_TT_A_CARD,
	}, {
		.cmd = FOUNDRY_TT_CMD_CLIENT_GET,
		.flags = GENL_CMD_CAP_DUMP,
		.dumpit = dump_clients,
		.policy = card_policy,
		.maxattr = FOUNDRY_TT_A_CARD,
	}, {
		.cmd = FOUNDRY_TT_CMD_IDENTIFY,
		.flags = GENL_CMD_CAP_DO,
		.doit = ftt_notify_identify,
		.policy = empty_policy,
		.maxattr = FOUNDRY_TT_A_CARD,
	}, {
		.cmd = FOUNDRY_TT_CMD_LIMIT_GET,
		.flags = GENL_CMD_CAP_DUMP,
		.dumpit = ftt_admin_dump_limits,
		.policy = empty_policy,
		.maxattr = FOUNDRY_TT_A_CARD,
	}, {
		.cmd = FOUNDRY_TT_CMD_LIMIT_SET,
		.flags = GENL_CMD_CAP_DO,
		.doit = ftt_admin_set_limits,
		.policy = ftt_limit_policy,
		.maxattr = FOUNDRY_TT_A_LIMIT,
	}, {
		.cmd = FOUNDRY_TT_CMD_EVICT,
		.flags = GENL_CMD_CAP_DO,
		.doit = ftt_admin_evict,
		.policy = ftt_evict_policy,
		.maxattr = FOUNDRY_TT_A_UID,
	},
};

static const struct genl_multicast_group groups[] = {
	[FTT_MCGRP_EVENTS] = { .name = FOUNDRY_TT_MCGRP_EVENTS },
};

struct genl_family ftt_family __ro_after_init = {
	.name = FOUNDRY_TT_FAMILY_NAME,
	.version = FOUNDRY_TT_FAMILY_VERSION,
	.module = THIS_MODULE,
	.netnsok = true,
	.parallel_ops = true,
	.split_ops = ops,
	.n_split_ops = ARRAY_SIZE(ops),
	.mcgrps = groups,
	.n_mcgrps = ARRAY_SIZE(groups),
};

int __init ftt_netlink_init(void)
{
	int err = ftt_notify_init();

	if (err)
		return err;
	err = genl_register_family(&ftt_family);
	if (err)
		ftt_notify_exit();
	return err;
}

void ftt_netlink_exit(void)
{
	genl_unregister_family(&ftt_family);
	ftt_notify_exit();
}
