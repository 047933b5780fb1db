// SPDX-License-Identifier: GPL-2.0-only
/* The attributes of Documentation/ABI/testing/sysfs-driver-foundry_tt, hwmon's among them. */
#include <linux/hwmon.h>

#include "hw/arc.h"
#include "hw/chip.h"
#include "monitor/sysfs.h"

#define MILLI_PER_UNIT		1000
#define MICRO_PER_UNIT		1000000
#define TEMPERATURE_ONE		(1 << 16)

static const struct ftt_hw *hw_of(struct device *dev)
{
	const struct ftt_device *fdev = dev_get_drvdata(dev);

	return &fdev->hw;
}

static ssize_t board_type_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%s\n", ftt_chip_board(hw_of(dev)));
}
static DEVICE_ATTR_RO(board_type);

static ssize_t serial_number_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%016llx\n", hw_of(dev)->board_id);
}
static DEVICE_ATTR_RO(serial_number);

static ssize_t firmware_version_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	u32 bundle = READ_ONCE(hw_of(dev)->bundle);

	return sysfs_emit(buf, "%u.%u.%u.%u\n", bundle >> 24, (u8)(bundle >> 16), (u8)(bundle >> 8),
			  (u8)bundle);
}
static DEVICE_ATTR_RO(firmware_version);

static struct attribute *attributes[] = {
	&dev_attr_board_type.attr,
	&dev_attr_serial_number.attr,
	&dev_attr_firmware_version.attr,
	NULL
};

static const struct attribute_group identity = { .attrs = attributes };

const struct attribute_group *ftt_sysfs_groups[] = { &identity, NULL };

/* hwmon's value is the firmware's, times @multiplier and over @divisor. */
struct sensor {
	enum ftt_arc_tag tag;
	const char *label;
	int multiplier;
	int divisor;
};

/* lm-sensors uses labels as the keys of one JSON object, so no two are the same. */
static const struct sensor sensors[][2] = {
	[hwmon_temp] = { { FTT_TAG_TEMPERATURE, "die", MILLI_PER_UNIT, TEMPERATURE_ONE } },
	[hwmon_in] = { { FTT_TAG_MILLIVOLTS, "core voltage", 1, 1 } },
	[hwmon_curr] = { { FTT_TAG_AMPERES, "core current", MILLI_PER_UNIT, 1 } },
	[hwmon_power] = { { FTT_TAG_WATTS, "core power", MICRO_PER_UNIT, 1 },
			  { FTT_TAG_BOARD_WATTS, "board power", MICRO_PER_UNIT, 1 } },
};

static const struct hwmon_channel_info * const channels[] = {
	HWMON_CHANNEL_INFO(temp, HWMON_T_INPUT | HWMON_T_LABEL),
	HWMON_CHANNEL_INFO(in, HWMON_I_INPUT | HWMON_I_LABEL),
	HWMON_CHANNEL_INFO(curr, HWMON_C_INPUT | HWMON_C_LABEL),
	HWMON_CHANNEL_INFO(power, HWMON_P_INPUT | HWMON_P_LABEL, HWMON_P_INPUT | HWMON_P_LABEL),
	NULL
};

static umode_t is_visible(const void *data, enum hwmon_sensor_types type, u32 attr, int channel)
{
	const struct ftt_device *fdev = data;

	return ftt_arc_has_tag(&fdev->hw, sensors[type][channel].tag) ? 0444 : 0;
}

static int read_value(struct device *dev, enum hwmon_sensor_types type, u32 attr, int channel,
		      long *value)
{
	const struct sensor *sensor = &sensors[type][channel];
	struct ftt_device *fdev = dev_get_drvdata(dev);
	u32 raw;
	int err;

	/* A reset can take seconds, which a monitor should not spend here. */
	if (!down_read_trylock(&fdev->reset_lock))
		return -EBUSY;
	err = fdev->down ?: ftt_arc_read_tag(&fdev->hw, sensor->tag, &raw);
	up_read(&fdev->reset_lock);
	if (err)
		return err;
	if (raw == U32_MAX)
		return -ENODATA;
	*value = (long)(s32)raw * sensor->multiplier / sensor->divisor;
	return 0;
}

static int read_label(struct device *dev, enum hwmon_sensor_types type, u32 attr, int channel,
		      const char **label)
{
	*label = sensors[type][channel].label;
	return 0;
}

static const struct hwmon_ops hwmon_ops = {
	.is_visible = is_visible,
	.read = read_value,
	.read_string = read_label,
};

static const struct hwmon_chip_info chip_info = { .ops = &hwmon_ops, .info = channels };

/* The sensors go when the driver leaves the card. */
int ftt_hwmon_register(struct ftt_device *fdev)
{
	if (!IS_REACHABLE(CONFIG_HWMON))
		return 0;
	return PTR_ERR_OR_ZERO(devm_hwmon_device_register_with_info(fdev->drm.dev, KBUILD_MODNAME,
								    fdev, &chip_info, NULL));
}
