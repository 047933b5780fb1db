// SPDX-License-Identifier: GPL-2.0-only
/* Sets and reads limits and evicts clients, for admin.h. */
#include <linux/securebits.h>
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>
#include <sys/prctl.h>

#include "admin.h"

struct question {
	uid_t user;
	enum foundry_tt_resource resource;
	u64 answer;
};

static u64 number_in(const struct nlattr *attribute)
{
	u64 value = 0;

	nla_memcpy(&value, attribute, sizeof(value));
	return value;
}

static struct nlattr *attribute_of(struct nl_msg *message, int type)
{
	return nlmsg_find_attr(nlmsg_hdr(message), GENL_HDRLEN, type);
}

static struct nl_msg *new_request(u8 command, int flags, uid_t user)
{
	struct nl_msg *request = nlmsg_alloc();

	CHECK(genlmsg_put(request, NL_AUTO_PORT, NL_AUTO_SEQ, 0, 0, flags, command,
			  FOUNDRY_TT_FAMILY_VERSION));
	CHECK(user == EVERYONE || !nla_put_u32(request, FOUNDRY_TT_A_UID, user));
	return request;
}

/* Takes over the request, and calls @each for every message of the answer. */
static void ask(struct nl_msg *request, nl_recvmsg_msg_cb_t each, void *arg)
{
	struct nl_sock *socket = nl_socket_alloc();

	CHECK(socket && !genl_connect(socket));
	nlmsg_hdr(request)->nlmsg_type = genl_ctrl_resolve(socket, FOUNDRY_TT_FAMILY_NAME);
	nl_socket_modify_cb(socket, NL_CB_VALID, NL_CB_CUSTOM, each, arg);
	CHECK_OP(nl_send_auto(socket, request), >=, 0);
	CHECK_OP(nl_recvmsgs_default(socket), >=, 0);
	nl_socket_free(socket);
	nlmsg_free(request);
}

static void put_limit(struct nl_msg *request, enum foundry_tt_resource resource, u64 value)
{
	struct nlattr *nest = nla_nest_start(request, FOUNDRY_TT_A_LIMIT | NLA_F_NESTED);

	CHECK(nest && !nla_put_u32(request, FOUNDRY_TT_A_LIMIT_RESOURCE, resource));
	CHECK(value == INHERIT || !nla_put_u64(request, FOUNDRY_TT_A_LIMIT_VALUE, value));
	nla_nest_end(request, nest);
}

void set_limit(uid_t user, enum foundry_tt_resource resource, u64 value)
{
	struct nl_msg *request = new_request(FOUNDRY_TT_CMD_LIMIT_SET, 0, user);

	put_limit(request, resource, value);
	ask(request, NULL, NULL);
}

static int clear_limits_of(struct nl_msg *message, void *arg)
{
	struct nlattr *user = attribute_of(message, FOUNDRY_TT_A_UID);
	struct nl_msg *request = new_request(FOUNDRY_TT_CMD_LIMIT_SET, 0,
					     user ? nla_get_u32(user) : EVERYONE);

	for (u32 resource = 0; resource < RESOURCES; resource++)
		put_limit(request, resource, INHERIT);
	ask(request, NULL, NULL);
	return NL_OK;
}

void clear_limits(void)
{
	ask(new_request(FOUNDRY_TT_CMD_LIMIT_GET, NLM_F_DUMP, EVERYONE), clear_limits_of, NULL);
}

static int find_use(struct nl_msg *message, void *arg)
{
	struct nlattr *user = attribute_of(message, FOUNDRY_TT_A_UID), *nest;
	struct nlattr *of[FOUNDRY_TT_A_LIMIT_MAX + 1];
	struct question *question = arg;
	int left;

	if (!user || nla_get_u32(user) != question->user)
		return NL_OK;
	nlmsg_for_each_attr(nest, nlmsg_hdr(message), GENL_HDRLEN, left)
		if (nla_type(nest) == FOUNDRY_TT_A_LIMIT &&
		    !nla_parse_nested(of, FOUNDRY_TT_A_LIMIT_MAX, nest, NULL) &&
		    number_in(of[FOUNDRY_TT_A_LIMIT_RESOURCE]) == question->resource)
			question->answer = number_in(of[FOUNDRY_TT_A_LIMIT_USED]);
	return NL_OK;
}

u64 held_by(uid_t user, enum foundry_tt_resource resource)
{
	struct question question = { user, resource };

	ask(new_request(FOUNDRY_TT_CMD_LIMIT_GET, NLM_F_DUMP, EVERYONE), find_use, &question);
	return question.answer;
}

static int find_count(struct nl_msg *message, void *count)
{
	*(u32 *)count = number_in(attribute_of(message, FOUNDRY_TT_A_EVICTED));
	return NL_OK;
}

u32 evict_file(int fd)
{
	struct nl_msg *request = new_request(FOUNDRY_TT_CMD_EVICT, 0, EVERYONE);
	char path[64];
	u32 count;

	snprintf(path, sizeof(path), "/proc/self/fdinfo/%d", fd);
	CHECK(!nla_put_u64(request, FOUNDRY_TT_A_CLIENT, figure_in(path, "drm-client-id:")));
	ask(request, find_count, &count);
	return count;
}

u32 evict_user(uid_t user)
{
	u32 count;

	ask(new_request(FOUNDRY_TT_CMD_EVICT, 0, user), find_count, &count);
	return count;
}

void act_as(uid_t user)
{
	SYS(prctl(PR_SET_SECUREBITS, SECBIT_NO_SETUID_FIXUP));
	SYS(seteuid(user));
}
