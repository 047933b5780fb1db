// SPDX-License-Identifier: GPL-2.0-only
/* Answers the netlink requests that list and set limits, and that evict clients. */
#include "exec/cards.h"
#include "file/eviction.h"
#include "monitor/netlink.h"
#include "monitor/usage.h"
#include "monitor/viewer.h"

/* Where a dump goes on, in netlink_callback.args. */
enum { DEFAULT_SENT, NEXT_UID };

static const struct nla_policy one_limit_policy[FOUNDRY_TT_A_LIMIT_VALUE + 1] = {
	[FOUNDRY_TT_A_LIMIT_RESOURCE] = NLA_POLICY_MAX(NLA_U32, FTT_RESOURCES - 1),
	[FOUNDRY_TT_A_LIMIT_VALUE] = { .type = NLA_UINT },
};

const struct nla_policy ftt_limit_policy[FOUNDRY_TT_A_LIMIT + 1] = {
	[FOUNDRY_TT_A_UID] = { .type = NLA_U32 },
	[FOUNDRY_TT_A_LIMIT] = NLA_POLICY_NESTED(one_limit_policy),
};

const struct nla_policy ftt_evict_policy[FOUNDRY_TT_A_UID + 1] = {
	[FOUNDRY_TT_A_CARD] = { .type = NLA_U32 },
	[FOUNDRY_TT_A_CLIENT] = { .type = NLA_UINT },
	[FOUNDRY_TT_A_UID] = { .type = NLA_U32 },
};

static bool put_limits(struct sk_buff *msg, const struct ftt_limits *limits, const u64 *used)
{
	for (u32 i = 0; i < FTT_RESOURCES; i++) {
		struct nlattr *nest = nla_nest_start(msg, FOUNDRY_TT_A_LIMIT);

		if (!nest || nla_put_u32(msg, FOUNDRY_TT_A_LIMIT_RESOURCE, i) ||
		    nla_put_uint(msg, FOUNDRY_TT_A_LIMIT_VALUE, limits->most[i]) ||
		    (!(limits->given & BIT(i)) &&
		     nla_put_flag(msg, FOUNDRY_TT_A_LIMIT_INHERITED)) ||
		    (used && i != FOUNDRY_TT_RESOURCE_TIMEOUT &&
		     nla_put_uint(msg, FOUNDRY_TT_A_LIMIT_USED, used[i])))
			return true;
		nla_nest_end(msg, nest);
	}
	return false;
}

/* Without @used, these are the default ones. */
static int describe_limits(struct sk_buff *msg, struct netlink_callback *cb, uid_t uid,
			   const struct ftt_limits *limits, const u64 *used)
{
	void *header = ftt_netlink_begin(msg, genl_info_dump(cb), NLM_F_MULTI);

	return ftt_netlink_finish(msg, header, !header ||
				  (used && nla_put_u32(msg, FOUNDRY_TT_A_UID, uid)) ||
				  put_limits(msg, limits, used));
}

int ftt_admin_dump_limits(struct sk_buff *msg, struct netlink_callback *cb)
{
	struct ftt_viewer viewer = ftt_viewer_of(cb->skb);
	bool sees_all = viewer.privileged || netlink_capable(cb->skb, CAP_SYS_ADMIN);
	unsigned long uid = cb->args[NEXT_UID];
	struct ftt_limits limits;
	u64 used[FTT_RESOURCES];
	int err = 0;

	if (!cb->args[DEFAULT_SENT]) {
		ftt_limits_read_default(&limits);
		err = describe_limits(msg, cb, 0, &limits, NULL);
		cb->args[DEFAULT_SENT] = !err;
	}
	for (; !err && ftt_limits_read_next(&uid, &limits, used); uid++) {
		kuid_t user = KUIDT_INIT(uid);

		cb->args[NEXT_UID] = uid;
		if (sees_all || uid_eq(user, ftt_user_of(viewer.cred)))
			err = describe_limits(msg, cb, from_kuid_munged(viewer.cred->user_ns, user),
					      &limits, used);
	}
	return err;
}

/* Checks the caller's right, and finds the user that the request names, if any. */
static int admin_begin(struct sk_buff *request, struct genl_info *info, kuid_t *uid)
{
	const struct nlattr *named = info->attrs[FOUNDRY_TT_A_UID];

	if (!netlink_capable(request, CAP_SYS_ADMIN)) {
		GENL_SET_ERR_MSG(info, "that needs CAP_SYS_ADMIN");
		return -EPERM;
	}
	*uid = named ? make_kuid(current_user_ns(), nla_get_u32(named)) : FTT_DEFAULT_UID;
	if (named && !uid_valid(*uid)) {
		NL_SET_ERR_MSG_ATTR(info->extack, named, "that is no user's id");
		return -EINVAL;
	}
	return 0;
}

int ftt_admin_set_limits(struct sk_buff *request, struct genl_info *info)
{
	struct nlattr *nest, *of[FOUNDRY_TT_A_LIMIT_VALUE + 1];
	struct ftt_limits limits = {};
	unsigned long changed = 0;
	int err, left;
	kuid_t uid;

	err = admin_begin(request, info, &uid);
	if (err)
		return err;
	nla_for_each_attr_type(nest, FOUNDRY_TT_A_LIMIT, genlmsg_data(info->genlhdr),
			       genlmsg_len(info->genlhdr), left) {
		const struct nlattr *value;
		u32 resource;

		if (nla_parse_nested(of, FOUNDRY_TT_A_LIMIT_VALUE, nest, one_limit_policy,
				     info->extack) ||
		    NL_REQ_ATTR_CHECK(info->extack, nest, of, FOUNDRY_TT_A_LIMIT_RESOURCE))
			return -EINVAL;
		resource = nla_get_u32(of[FOUNDRY_TT_A_LIMIT_RESOURCE]);
		value = of[FOUNDRY_TT_A_LIMIT_VALUE];
		if (value && resource == FOUNDRY_TT_RESOURCE_TIMEOUT && !nla_get_uint(value)) {
			NL_SET_ERR_MSG_ATTR(info->extack, value, "a timeout is at least 1 ms");
			return -EINVAL;
		}
		changed |= BIT(resource);
		__assign_bit(resource, &limits.given, value);
		limits.most[resource] = value ? nla_get_uint(value) : 0;
	}
	return ftt_limits_set(uid, changed, &limits);
}

/**
 * struct eviction - A request to evict, and what has come of it.
 * @first: The lowest client id that it covers.
 * @last: The highest.
 * @uid: If valid, it covers only files that this user opened or used last.
 * @found: How many clients it covers.
 * @evicted: How many of those it has ended.
 * @host_bytes: What they still hold, through their mappings.
 */
struct eviction {
	u64 first, last;
	kuid_t uid;
	u32 found, evicted;
	u64 host_bytes;
};

static void evict_account(struct eviction *eviction, struct ftt_account *account)
{
	struct ftt_device *fdev = account->fdev;
	u64 bytes[FTT_REGIONS];
	struct ftt_owner owner;

	ftt_usage_owner(account, &owner);
	if (uid_valid(eviction->uid) && !uid_eq(eviction->uid, owner.uid) &&
	    !uid_eq(eviction->uid, account->tenant->uid))
		goto out;
	eviction->found++;
	if (ftt_evict_client(account)) {
		eviction->evicted++;
		dev_notice(fdev->drm.dev, "%*pE[%d], client %llu, is evicted by process %d\n",
			   (int)strlen(owner.comm), owner.comm, pid_nr(owner.pid), owner.client,
			   task_tgid_nr(current));
		fdev->notify(fdev, &(struct ftt_event){
			.type = FOUNDRY_TT_EVENT_EVICTION,
			.cause = FOUNDRY_TT_CAUSE_REQUESTED,
			.owner = &owner,
			.message = FTT_EVICTED,
		});
	}
	ftt_evict_await(fdev);
	ftt_account_read(account, bytes);
	eviction->host_bytes += bytes[FTT_REGION_HOST];
out:
	put_pid(owner.pid);
}

/* A user who keeps opening files can keep this going, so a signal ends it. */
static int evict_from(struct eviction *eviction, struct ftt_device *fdev)
{
	for (unsigned long client = eviction->first; !signal_pending(current); client++) {
		struct ftt_account *account = ftt_account_find(fdev, &client);
		bool covered = account && client <= eviction->last;

		if (covered)
			evict_account(eviction, account);
		ftt_account_put(account);
		if (!covered)
			return 0;
		cond_resched();
	}
	return -EINTR;
}

static int evict_reply(const struct eviction *eviction, struct genl_info *info)
{
	struct sk_buff *msg = genlmsg_new(GENLMSG_DEFAULT_SIZE, GFP_KERNEL);
	void *header = msg ? ftt_netlink_begin(msg, info, 0) : NULL;

	if (!header || nla_put_u32(msg, FOUNDRY_TT_A_EVICTED, eviction->evicted) ||
	    nla_put_uint(msg, FOUNDRY_TT_A_HOST_BYTES, eviction->host_bytes)) {
		nlmsg_free(msg);
		return -ENOMEM;
	}
	genlmsg_end(msg, header);
	return genlmsg_reply(msg, info);
}

int ftt_admin_evict(struct sk_buff *request, struct genl_info *info)
{
	const struct nlattr *client = info->attrs[FOUNDRY_TT_A_CLIENT];
	const struct nlattr *card = info->attrs[FOUNDRY_TT_A_CARD];
	u32 number = card ? nla_get_u32(card) : 0, last = card ? number : U32_MAX;
	struct eviction eviction = { .last = U64_MAX };
	int err = admin_begin(request, info, &eviction.uid);

	if (err)
		return err;
	if (!client == !uid_valid(eviction.uid)) {
		GENL_SET_ERR_MSG(info, "name either a client or a user");
		return -EINVAL;
	}
	if (client) {
		eviction.first = nla_get_uint(client);
		eviction.last = eviction.first;
	}
	while (!err) {
		struct ftt_device *fdev __free(ftt_device) = ftt_cards_find(number, last);

		if (!fdev)
			break;
		err = evict_from(&eviction, fdev);
		number = ftt_number(fdev) + 1;
	}
	if (!err && !eviction.found) {
		GENL_SET_ERR_MSG(info, "there is no such client");
		return -ESRCH;
	}
	return err ?: evict_reply(&eviction, info);
}
