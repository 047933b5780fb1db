// SPDX-License-Identifier: MIT
/* What ggml loads: its registry entry, with a device for each usable card. */
#include <unistd.h>

#include "buffer.h"
#include "lists.h"
#include "support.h"

#define NAME	"FTT"

struct settings settings;

static struct card *cards[TT_MAX_NODES];
static size_t nr_cards;

static const char *backend_name(ggml_backend_t backend)
{
	return ((struct card *)backend->context)->name;
}

static void backend_free(ggml_backend_t backend)
{
	struct card *card = backend->context;

	pthread_mutex_lock(&card->lock);
	card->backends--;
	card_release(card);
	pthread_mutex_unlock(&card->lock);
	free(backend);
}

/* It waits for the card, since this is the only call through which ggml hears of a failure. */
static enum ggml_status backend_compute(ggml_backend_t backend, struct ggml_cgraph *graph)
{
	struct card *card = backend->context;
	enum ggml_status status;

	pthread_mutex_lock(&card->lock);
	status = lists_compute(card, graph);
	pthread_mutex_unlock(&card->lock);
	return status;
}

static ggml_backend_t device_init_backend(ggml_backend_dev_t device, const char *params)
{
	static ggml_guid guid = { 'f', 'o', 'u', 'n', 'd', 'r', 'y', '_', 't', 't' };
	struct ggml_backend *backend = zeroed(1, sizeof(*backend));
	struct card *card = device->context;

	*backend = (struct ggml_backend){
		.guid = &guid,
		.iface = {
			.get_name = backend_name,
			.free = backend_free,
			.graph_compute = backend_compute,
		},
		.device = device,
		.context = card,
	};
	pthread_mutex_lock(&card->lock);
	card->backends++;
	pthread_mutex_unlock(&card->lock);
	return backend;
}

static const char *device_name(ggml_backend_dev_t device)
{
	return ((struct card *)device->context)->name;
}

static const char *device_description(ggml_backend_dev_t device)
{
	return ((struct card *)device->context)->description;
}

static void device_memory(ggml_backend_dev_t device, size_t *available, size_t *total)
{
	struct card *card = device->context;

	pthread_mutex_lock(&card->lock);
	card_memory(card, available, total);
	pthread_mutex_unlock(&card->lock);
}

/* Only a GPU is given the cache. */
static enum ggml_backend_dev_type device_type(ggml_backend_dev_t device)
{
	return GGML_BACKEND_DEVICE_TYPE_GPU;
}

static void device_props(ggml_backend_dev_t device, struct ggml_backend_dev_props *props)
{
	struct card *card = device->context;

	*props = (struct ggml_backend_dev_props){
		.name = card->name,
		.description = card->description,
		.type = device_type(device),
		.device_id = card->pci,
#ifdef HAS_MMAP_SUPPORT
		.caps.mmap_support = true,
#endif
	};
	device_memory(device, &props->memory_free, &props->memory_total);
}

static ggml_backend_buffer_type_t device_buffer_type(ggml_backend_dev_t device)
{
	return &((struct card *)device->context)->buffer_type;
}

static bool device_supports_op(ggml_backend_dev_t device, const struct ggml_tensor *node)
{
	struct card *card = device->context;
	bool supported;

	pthread_mutex_lock(&card->lock);
	supported = card_supports(card, node);
	pthread_mutex_unlock(&card->lock);
	return supported;
}

static bool device_supports_buffer_type(ggml_backend_dev_t device, ggml_backend_buffer_type_t type)
{
	return type == device_buffer_type(device);
}

static const struct ggml_backend_device_i device_interface = {
	.get_name = device_name,
	.get_description = device_description,
	.get_memory = device_memory,
	.get_type = device_type,
	.get_props = device_props,
	.init_backend = device_init_backend,
	.get_buffer_type = device_buffer_type,
	.supports_op = device_supports_op,
	.supports_buft = device_supports_buffer_type,
};

static const char *registry_name(ggml_backend_reg_t reg)
{
	return NAME;
}

static size_t registry_count(ggml_backend_reg_t reg)
{
	return nr_cards;
}

static ggml_backend_dev_t registry_device(ggml_backend_reg_t reg, size_t index)
{
	return index < nr_cards ? &cards[index]->device : NULL;
}

static struct ggml_backend_reg registry = {
	.api_version = GGML_BACKEND_API_VERSION,
	.iface = {
		.get_name = registry_name,
		.get_device_count = registry_count,
		.get_device = registry_device,
	},
};

static void add_card(int node)
{
	struct drm_ftt_device_info info;
	int fd = tt_open(node, 0);
	struct card *card;

	if (fd == -ENOENT || fd == -ENOTTY)
		return;
	if (fd < 0 || tt_ping(fd, &info, sizeof(info))) {
		GGML_LOG_WARN(NAME ": leaving out a card: %s\n", tt_error());
		if (fd >= 0)
			close(fd);
		return;
	}
	card = zeroed(1, sizeof(*card));
	pthread_mutex_init(&card->lock, NULL);
	card->device = (struct ggml_backend_device){ device_interface, &registry, card };
	card->buffer_type = (struct ggml_backend_buffer_type){
		buffer_type_interface, &card->device, card,
	};
	snprintf(card->name, sizeof(card->name), NAME "%u", (unsigned int)nr_cards);
	snprintf(card->description, sizeof(card->description), "Tenstorrent Blackhole %.16s",
		 info.board);
	memcpy(card->pci, info.pci, sizeof(card->pci) - 1);
	card->node = node;
	card->fd = fd;
	card->resets = info.resets;
	cards[nr_cards++] = card;
}

static bool open_log(const char *variable, FILE **file)
{
	const char *path = getenv(variable);

	if (!path || !*path)
		return true;
	*file = fopen(path, "ae");
	if (*file)
		setlinebuf(*file);
	else
		GGML_LOG_ERROR(NAME ": cannot open %s=%s: %s\n", variable, path, strerror(errno));
	return *file;
}

static bool read_settings(void)
{
	const char *text = getenv("GGML_FTT_CORES");

	if (text && *text) {
		char *end;
		long cores = strtol(text, &end, 10);

		if (*end || cores < 1 || cores > UINT16_MAX) {
			GGML_LOG_ERROR(NAME ": GGML_FTT_CORES=%s is not a number of cores\n", text);
			return false;
		}
		settings.cores = cores;
	}
	text = getenv("GGML_FTT_WEIGHTS");
	settings.int4 = text && !strcmp(text, "int4");
	if (text && *text && !settings.int4 && strcmp(text, "bfp8")) {
		GGML_LOG_ERROR(NAME ": GGML_FTT_WEIGHTS=%s is neither bfp8 nor int4\n", text);
		return false;
	}
	return open_log("GGML_FTT_STATS", &settings.stats) &&
	       open_log("GGML_FTT_PROFILE", &settings.profile);
}

/*
 * ggml's structs and enums change without its API version doing so. Between releases they can even
 * change without the release's number, which the name of a late op would betray.
 */
static bool is_our_ggml(void)
{
	const char *version = ggml_version();
	size_t length = strcspn(version, "-");

	if (length == strcspn(BUILT_FOR_GGML, "-") && !strncmp(version, BUILT_FOR_GGML, length) &&
	    !strcmp(ggml_op_name(GGML_OP_FLASH_ATTN_EXT), "FLASH_ATTN_EXT"))
		return true;
	GGML_LOG_ERROR(NAME ": this backend was built for ggml " BUILT_FOR_GGML
		       ", not for this %s: run 'make ggml GGML_SRC=DIR' on its source\n",
		       version);
	return false;
}

static bool usable;

static void start(void)
{
	usable = is_our_ggml() && read_settings();
	for (int node = 0; usable && node < TT_MAX_NODES; node++)
		add_card(node);
	if (usable && !nr_cards)
		GGML_LOG_WARN(NAME ": found no usable card in /dev/accel\n");
}

__attribute__((visibility("default"))) ggml_backend_reg_t ggml_backend_init(void);

ggml_backend_reg_t ggml_backend_init(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, start);
	return usable ? &registry : NULL;
}
