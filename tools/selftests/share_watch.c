// SPDX-License-Identifier: GPL-2.0-only
/* Reads the driver's accounts, the state of processes and the card's memory, for share.h. */
#include <fcntl.h>
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <linux/foundry_tt_netlink.h>

#include "share.h"

static long long figure_after(const char *text, const char *key)
{
	const char *found = strstr(text, key);

	if (!found)
		FAIL("there is no %s in %s", key, text);
	return atoll(found + strlen(key));
}

long long figure_in(const char *path, const char *key)
{
	char *text = read_file(path, NULL);
	long long figure = figure_after(text, key);

	free(text);
	return figure;
}

/* DRM's format lets a size have a unit. */
static u64 bytes_after(const char *text, const char *key)
{
	u64 figure = figure_after(text, key);
	const char *unit = strchr(strstr(text, key), '\n') - strlen("KiB");

	return figure * (!strncmp(unit, "KiB", 3) ? KIB : !strncmp(unit, "MiB", 3) ? MIB : 1);
}

struct usage usage_of(int fd)
{
	struct usage usage;
	char path[64], *text;

	card_info(fd);
	snprintf(path, sizeof(path), "/proc/self/fdinfo/%d", fd);
	text = read_file(path, NULL);
	usage = (struct usage){
		.dram = bytes_after(text, "drm-total-dram:"),
		.l1 = bytes_after(text, "drm-total-l1:"),
		.host = bytes_after(text, "drm-total-memory:"),
		.cores = figure_after(text, "foundry_tt-cores:"),
	};
	free(text);
	return usage;
}

static u64 number_of(const struct nlattr *attribute)
{
	if (!attribute)
		return 0;
	return nla_len(attribute) == sizeof(u32) ? nla_get_u32(attribute) : nla_get_u64(attribute);
}

static int add_client(struct nl_msg *message, void *arg)
{
	struct nlattr *of[FOUNDRY_TT_A_MAX + 1];
	struct usage *sum = arg;
	const u8 *cores;

	CHECK(!genlmsg_parse(nlmsg_hdr(message), 0, of, FOUNDRY_TT_A_MAX, NULL));
	/* Client zero is the kernel, and the core that it borrows for zeroing counts as free. */
	if (number_of(of[FOUNDRY_TT_A_CARD]) || !number_of(of[FOUNDRY_TT_A_CLIENT]))
		return NL_OK;
	sum->dram += number_of(of[FOUNDRY_TT_A_DRAM_BYTES]);
	sum->l1 += number_of(of[FOUNDRY_TT_A_L1_BYTES]);
	sum->host += number_of(of[FOUNDRY_TT_A_HOST_BYTES]);
	cores = nla_data(of[FOUNDRY_TT_A_CORES]);
	for (int i = 0; i < nla_len(of[FOUNDRY_TT_A_CORES]); i++)
		sum->cores += __builtin_popcount(cores[i]);
	return NL_OK;
}

struct usage usage_of_all(void)
{
	struct nl_sock *socket = nl_socket_alloc();
	struct usage sum = {};
	int family;

	CHECK(socket && !genl_connect(socket));
	family = genl_ctrl_resolve(socket, FOUNDRY_TT_FAMILY_NAME);
	CHECK_OP(family, >=, 0);
	nl_socket_modify_cb(socket, NL_CB_VALID, NL_CB_CUSTOM, add_client, &sum);
	CHECK_OP(genl_send_simple(socket, family, FOUNDRY_TT_CMD_CLIENT_GET,
				  FOUNDRY_TT_FAMILY_VERSION, NLM_F_DUMP), >=, 0);
	CHECK_OP(nl_recvmsgs_default(socket), >=, 0);
	nl_socket_free(socket);
	return sum;
}

bool accounts_add_up(int fd)
{
	struct drm_ftt_device_info info = card_info(fd);
	struct usage all = usage_of_all();

	return all.dram + info.dram_free_bytes == info.dram_bytes &&
	       all.cores + info.free_cores + info.quarantined_cores == info.cores;
}

char process_state(pid_t process)
{
	char path[64], *text, state;

	snprintf(path, sizeof(path), "/proc/%d/stat", process);
	text = read_file(path, NULL);
	state = strrchr(text, ')')[strlen(") ")];
	free(text);
	return state;
}

void kill_and_reap(pid_t child)
{
	int status;

	SYS(kill(child, SIGKILL));
	SYS(waitpid(child, &status, 0));
	CHECK(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
}

int suspend(void)
{
	int state = SYS(open("/sys/power/state", O_WRONLY)), err;

	write_file("/sys/module/suspend/parameters/pm_test_delay", "0");
	write_file("/sys/power/pm_test", "platform");
	err = write(state, "freeze", strlen("freeze")) < 0 ? -errno : 0;
	write_file("/sys/power/pm_test", "none");
	close(state);
	return err;
}

u32 peek(u32 bank, u64 address)
{
	return simctl_value(sim("dram-peek %u %llu", bank, address), "value");
}

void soil(u32 bank, u64 address, u64 bytes)
{
	sim("dram-fill %u %llu %llu %u", bank, address, bytes, DIRT);
}

struct tt_buffer soiled_buffer(const struct tt_group *group, u64 bytes)
{
	struct tt_buffer buffer = new_buffer(group->fd, bytes, DRM_FTT_PLACE_BANK, 0);

	OK(EXECUTE(group, tt_op_fill(tt_at(&buffer, 0), REPEATED(DIRT), bytes)));
	OK(tt_buffer_close(group->fd, &buffer));
	card_info(group->fd);
	buffer = new_buffer(group->fd, bytes, DRM_FTT_PLACE_BANK, 0);
	CHECK_EQ(buffer.offset, 0);
	return buffer;
}

void check_reads(const struct tt_group *group, struct drm_ftt_operand from, u8 byte, u64 bytes)
{
	u8 *got = download(group, from, bytes);

	CHECK_FILLED(got, byte, bytes);
	free(got);
}

struct tt_buffer new_pin(int fd, void *data, u64 bytes)
{
	struct tt_buffer buffer;

	OK(tt_buffer_pin(fd, &buffer, data, bytes));
	return buffer;
}

int crowd(u32 left)
{
	int fd = open_card();
	struct drm_ftt_device_info info = card_info(fd);
	struct tt_group groups[2];

	OK(tt_group_create_shape(fd, &groups[0], info.grid_width, info.grid_height - 1, 0, 0));
	OK(tt_group_create_shape(fd, &groups[1], info.grid_width - left, 1, 0, 0));
	/* A mapping would keep the node's number from a card that is bound again. */
	for (u32 i = 0; i < ARRAY_SIZE(groups); i++)
		SYS(munmap((void *)groups[i].status, sizeof(struct drm_ftt_status)));
	return fd;
}

u32 new_list(const struct tt_group *group, struct drm_ftt_op op)
{
	u32 list;

	OK(tt_list_create(group, TT_ARRAY(&op, 1), &list));
	return list;
}

int await_job(const struct tt_group *group, u64 seqno)
{
	return tt_wait(group, seqno, tt_deadline(EVENTUALLY_MS), NULL);
}
