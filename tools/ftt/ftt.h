/* SPDX-License-Identifier: GPL-2.0-only */
/* What the subcommands of ftt share. */
#ifndef FTT_H
#define FTT_H

#include <argp.h>
#include <stdlib.h>
#include <tt.h>

#include "../../lib/place.h"

#define EXIT_USAGE	2

#define container_of(pointer, type, member) ((type *)((char *)(pointer) - offsetof(type, member)))

/* Keys of options that have no short form start here. */
#define FIRST_LONG_KEY	256

/* cmd_*.c: each is called like main(), and has a row in the table in main.c. */
int cmd_cdi(int argc, char **argv);
int cmd_check(int argc, char **argv);
int cmd_dump(int argc, char **argv);
int cmd_elf(int argc, char **argv);
int cmd_events(int argc, char **argv);
int cmd_evict(int argc, char **argv);
int cmd_info(int argc, char **argv);
int cmd_limit(int argc, char **argv);
int cmd_op(int argc, char **argv);
int cmd_reset(int argc, char **argv);
int cmd_run(int argc, char **argv);
int cmd_top(int argc, char **argv);

/* Parts of cmd_dump.c and cmd_info.c that other commands use too. */
struct card;

void discard_own_dumps(void);
char *firmware_version(u32 version);
const char *state_name(u32 state);
struct json_object *card_json(const struct card *card);

/* text.c */
char *printable(const char *text, size_t length);
__printf(1, 0) char *format_list(const char *fmt, va_list args);
__printf(1, 2) char *format(const char *fmt, ...);
__printf(1, 2) void say(const char *fmt, ...);
void *need(void *allocated);

/* The lock holds back any other thread that fails meanwhile. */
#define die(...)	do { flockfile(stderr); say(__VA_ARGS__); exit(EXIT_FAILURE); } while (0)

/* In a function like printf(), its arguments as an allocated string. */
#define FORMAT_REST(fmt) ({			\
	va_list args_;				\
	char *text_;				\
						\
	va_start(args_, fmt);			\
	text_ = format_list(fmt, args_);	\
	va_end(args_);				\
	text_;					\
})

/* A fixed-size field that need not end in a NUL. */
#define PRINTABLE(field) printable(field, strnlen(field, sizeof(field)))

/* json.c */
enum { KEY_JSON = FIRST_LONG_KEY };
struct json_object;

error_t parse_json(int key, char *arg, struct argp_state *state);
void add_text(struct json_object *object, const char *key, char *text);
void add_number(struct json_object *object, const char *key, u64 value);
void add_real(struct json_object *object, const char *key, double value);
void print_json(struct json_object *object, bool pretty);

/* options.c */
struct job_options {
	u32 cores;		/* zero leaves it to the subcommand */
	u32 repeat;
	bool timed;
	u32 timeout_ms;
};

extern int chosen_card;
extern struct job_options job_options;
extern const struct argp_child card_children[];		/* --card */
extern const struct argp_child timeout_children[];	/* that, and --timeout-ms */
extern const struct argp_child job_children[];		/* --card, and all job_options */

#define usage_error(state, ...) \
	do { say(__VA_ARGS__); argp_state_help(state, stderr, ARGP_HELP_STD_ERR); } while (0)

u32 parse_u32(struct argp_state *state, const char *option, const char *text, u32 least, u32 most);
u32 parse_user(struct argp_state *state, const char *text);

/* card.c */
struct card {
	int number;		/* of its node, or -1 if it has none */
	char *name;		/* its node, or else its PCI address */
	char *problem;		/* with its remedy, or NULL if the card can be used */
	bool refused;		/* the driver is loaded, and its probe failed */
	struct drm_ftt_device_info info;	/* zeros if the driver could not be asked */
};

size_t find_cards(struct card **cards, bool ping);
char *explain_absence(void);
void explain_no_card(const struct card *cards, size_t count);
_Noreturn void die_without_card(void);
void choose_only_card(void);
int open_card(void);

/* job.c */
void check(int err, const char *what);
void lease_cores(int fd, struct tt_group *group, u32 cores);
void lease_most_cores(int fd, struct tt_group *group, u32 most);
void lease_shared_cores(int fd, struct tt_group *group, u32 most);
void transfer(const struct tt_group *group, struct drm_ftt_array ops, const char *what);
char *run_op(const struct tt_group *group, const struct drm_ftt_op *op);

/* input.c */
struct input {
	const char *path;
	const char *name;	/* for messages */
	FILE *file;
	bool is_stream;		/* it cannot wait to be read later */
};

void read_inputs(struct input *const *inputs, size_t count, void (*read)(struct input *input));
void *read_whole(struct input *input, size_t limit, const char *what, size_t *size);
__printf(1, 2) char *read_line(const char *fmt, ...);

/* output.c */
struct output {
	const char *name;
	int fd;			/* the descriptor that it names, or -1 */
	char *path;		/* after symbolic links */
	char *directory;
	bool replace;		/* by a new file with the mode and owner below */
	mode_t mode;
	uid_t uid;
	gid_t gid;
};

void prepare_output(struct output *output, const char *path);
void write_output(const struct output *output, const char *header, size_t header_bytes,
		  const void *data, size_t bytes);

#endif
