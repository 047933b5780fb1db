// SPDX-License-Identifier: GPL-2.0-only
/* Sends requests to the driver's netlink family, and takes its messages apart. */
#include "family.h"

/* Exits if a call of libnl's failed. */
void family_check(int err, const char *what)
{
	if (err < 0)
		die("cannot %s: %s", what,
		    err == -NLE_PERM ? "that needs CAP_SYS_ADMIN; try sudo" : nl_geterror(err));
}

/* Exits, with advice, if the driver is not loaded. */
void family_open(struct family *family)
{
	family->socket = need(nl_socket_alloc());
	family_check(genl_connect(family->socket), "open a netlink socket");
	family->id = genl_ctrl_resolve(family->socket, FOUNDRY_TT_FAMILY_NAME);
	if (family->id == -NLE_OBJ_NOTFOUND)
		die_without_card();
	family_check(family->id, "find the driver's netlink family");
}

/* Calls @each for every message of the answer. Returns zero or one of libnl's errors. */
int family_ask(struct family *family, u8 command, int flags, nl_recvmsg_msg_cb_t each, void *arg)
{
	int err;

	nl_socket_modify_cb(family->socket, NL_CB_VALID, NL_CB_CUSTOM, each, arg);
	err = genl_send_simple(family->socket, family->id, command, FOUNDRY_TT_FAMILY_VERSION, flags);
	return err < 0 ? err : nl_recvmsgs_default(family->socket);
}

/* An empty request, for family_do(). */
struct nl_msg *family_request(const struct family *family, u8 command)
{
	struct nl_msg *msg = need(nlmsg_alloc());

	need(genlmsg_put(msg, NL_AUTO_PORT, NL_AUTO_SEQ, family->id, 0, 0, command,
			 FOUNDRY_TT_FAMILY_VERSION));
	return msg;
}

/* Takes over @msg, and gives any reply to @each. Returns zero or one of libnl's errors. */
int family_do(struct family *family, struct nl_msg *msg, nl_recvmsg_msg_cb_t each, void *arg)
{
	int err;

	nl_socket_modify_cb(family->socket, NL_CB_VALID, NL_CB_CUSTOM, each, arg);
	err = nl_send_auto(family->socket, msg);
	nlmsg_free(msg);
	if (err >= 0 && each)
		err = nl_recvmsgs_default(family->socket);
	return err < 0 ? err : nl_wait_for_ack(family->socket);
}

/* Returns false if the message is about another card than the chosen one. */
bool family_parse(struct nl_msg *msg, struct attributes *attributes)
{
	family_check(genlmsg_parse(nlmsg_hdr(msg), 0, attributes->of, FOUNDRY_TT_A_MAX, NULL),
		     "read the driver's message");
	return chosen_card == TT_ANY_CARD ||
	       chosen_card == (int)number_of(attributes->of[FOUNDRY_TT_A_CARD]);
}

/* Zero for an attribute that is absent. */
u64 number_of(const struct nlattr *attribute)
{
	if (!attribute)
		return 0;
	return nla_len(attribute) == sizeof(u32) ? nla_get_u32(attribute) : nla_get_u64(attribute);
}

/* An allocated, printable copy; empty for an attribute that is absent. */
char *text_of(const struct nlattr *attribute)
{
	const char *text = attribute ? nla_data(attribute) : "";

	return printable(text, attribute ? strnlen(text, nla_len(attribute)) : 0);
}
