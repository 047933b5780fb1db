// SPDX-License-Identifier: GPL-2.0-only
/*
 * The TLB windows, and reads and writes through them. Every window is strictly ordered, but
 * two windows are not ordered against each other, and a window must not be aimed elsewhere
 * with writes in flight. So each write here ends with a read, and each read looks for a hang.
 */
#include <linux/io.h>

#include "hw/noc.h"

#define TLB_REGISTERS		0x1fc00000
#define PCIE_NIU_CONFIG		0x1fd04100
#define NIU_TRANSLATION		BIT(14)

/* Each core may lead a group, and a multicast needs two more. */
static_assert(FTT_WINDOWS >= FTT_GRID_COLUMNS * FTT_GRID_ROWS + 2);

void ftt_noc_init(struct ftt_hw *hw)
{
	INIT_LIST_HEAD(&hw->spare_windows);
	for (u32 i = 0; i < FTT_WINDOWS; i++) {
		struct ftt_window *window = &hw->windows[i];

		window->number = FTT_FIRST_WINDOW + i;
		window->io = hw->bar0 + window->number * FTT_TLB_BYTES;
		list_add_tail(&window->link, &hw->spare_windows);
	}
}

static bool ftt_noc_is_open(const struct ftt_hw *hw)
{
	lockdep_assert_held(&hw->window_lock);
	return hw->state == FTT_HW_STARTING || hw->state == FTT_HW_ONLINE;
}

static void ftt_noc_set_state_locked(struct ftt_hw *hw, enum ftt_hw_state state)
{
	lockdep_assert_held(&hw->window_lock);
	if (state == FTT_HW_ONLINE) {
		pci_set_master(hw->pdev);
	} else {
		pci_clear_master(hw->pdev);
		for (u32 i = 0; i < FTT_WINDOWS; i++)
			WRITE_ONCE(hw->windows[i].aimed, false);
	}
	if (state == FTT_HW_HUNG || state == FTT_HW_FAILED)
		hw->pristine = false;
	WRITE_ONCE(hw->state, state);
}

/**
 * ftt_noc_set_state() - Allow or forbid traffic between host and chip.
 * @hw: The chip.
 * @state: In any but FTT_HW_ONLINE the chip cannot reach the host, and windows lose their aim.
 */
void ftt_noc_set_state(struct ftt_hw *hw, enum ftt_hw_state state)
{
	guard(mutex)(&hw->window_lock);
	ftt_noc_set_state_locked(hw, state);
}

/**
 * ftt_noc_set_running() - Record which cores may be using the NoC.
 * @hw: The chip.
 * @rect: The cores.
 * @running: True from before they are loaded, and false once they are held in reset again.
 */
void ftt_noc_set_running(struct ftt_hw *hw, const struct ftt_rect *rect, bool running)
{
	guard(mutex)(&hw->window_lock);
	for (u32 y = rect->y; y < rect->y + rect->height; y++) {
		if (running)
			hw->running[y] |= ftt_rect_mask(rect);
		else
			hw->running[y] &= ~ftt_rect_mask(rect);
	}
	if (running)
		hw->pristine = false;
}

/* This register belongs to the PCIe tile, so reading it is safe whatever state the NoC is in. */
bool ftt_noc_translates(struct ftt_hw *hw)
{
	u32 config = readl(hw->bar0 + PCIE_NIU_CONFIG);

	return config != U32_MAX && config & NIU_TRANSLATION;
}

/* Takes the chip out of service because of what a tile did, and gives -EIO. */
static int ftt_noc_give_up(struct ftt_hw *hw, u32 xy, const char *what)
{
	bool in_service = hw->state == FTT_HW_ONLINE;

	if (!ftt_noc_is_open(hw))
		return -EIO;
	ftt_noc_set_state_locked(hw, FTT_HW_HUNG);
	if (in_service) {
		dev_err(ftt_hw_dev(hw), "the chip stopped answering: NoC tile (%u, %u) %s\n",
			xy % (1U << FTT_NOC_Y_SHIFT), xy >> FTT_NOC_Y_SHIFT, what);
		queue_work(system_long_wq, hw->reset_work);
	}
	return -EIO;
}

static struct ftt_window *ftt_window_aim(struct ftt_hw *hw, struct ftt_tlb aim)
{
	struct ftt_window *window;

	lockdep_assert_held(&hw->window_lock);
	list_for_each_entry_reverse(window, &hw->spare_windows, link)
		if (window->aimed && !memcmp(&window->aim, &aim, sizeof(aim)))
			goto found;

	window = list_first_entry(&hw->spare_windows, struct ftt_window, link);
	for (u32 i = 0; i < FTT_TLB_WORDS; i++)
		writel(aim.words[i], hw->bar0 + TLB_REGISTERS + window->number * sizeof(aim) +
				     i * sizeof(u32));
	window->aim = aim;
	window->aimed = true;
found:
	list_move_tail(&window->link, &hw->spare_windows);
	return window;
}

static void __iomem *ftt_noc_reach(struct ftt_hw *hw, u32 xy, u64 address)
{
	return ftt_window_aim(hw, ftt_tlb_unicast(xy, address))->io + ftt_tlb_offset(address);
}

/* The address of a word that is never all ones on a tile that answers. */
static u64 ftt_noc_witness(u32 xy)
{
	if (xy == FTT_NOC_ARC)
		return FTT_ARC_BOOT_STATUS;
	return xy == FTT_NOC_PCIE ? FTT_DBI_DEVICE_CONTROL : FTT_SOFT_RESET;
}

/*
 * All ones may be data or a hang, and one more read tells which. It asks the same tile,
 * because part of the NoC can hang while the rest still answers.
 */
static int ftt_noc_read_locked(struct ftt_hw *hw, u32 xy, u64 address, u32 *value)
{
	u64 witness = ftt_noc_witness(xy);

	if (!ftt_noc_is_open(hw))
		return -EIO;
	*value = readl(ftt_noc_reach(hw, xy, address));
	if (*value != U32_MAX ||
	    (address != witness && readl(ftt_noc_reach(hw, xy, witness)) != U32_MAX))
		return 0;
	return ftt_noc_give_up(hw, xy, "reads as all ones");
}

/**
 * ftt_noc_read() - Read words of a tile.
 * @hw: The chip.
 * @xy: A core, the ARC or the PCIe tile.
 * @address: Of the first word.
 * @words: Where they go.
 * @count: How many.
 *
 * Return: Zero, or -EIO if the chip is offline or hung.
 */
int ftt_noc_read(struct ftt_hw *hw, u32 xy, u64 address, u32 *words, u32 count)
{
	int err = 0;

	guard(mutex)(&hw->window_lock);
	for (u32 i = 0; i < count && !err; i++)
		err = ftt_noc_read_locked(hw, xy, address + i * sizeof(*words), &words[i]);
	return err;
}

/**
 * ftt_noc_write() - Write words of a tile, and wait until they have arrived.
 * @hw: The chip.
 * @xy: A core, the ARC or the PCIe tile.
 * @address: Of the first word.
 * @words: The values.
 * @count: How many.
 * @check: An address in the same window that is safe to read.
 *
 * Return: Zero, or -EIO if the chip is offline or hung.
 */
int ftt_noc_write(struct ftt_hw *hw, u32 xy, u64 address, const u32 *words, u32 count, u64 check)
{
	void __iomem *io;
	u32 value;

	guard(mutex)(&hw->window_lock);
	if (!ftt_noc_is_open(hw))
		return -EIO;
	io = ftt_noc_reach(hw, xy, address);
	for (u32 i = 0; i < count; i++)
		writel(words[i], io + i * sizeof(*words));
	return ftt_noc_read_locked(hw, xy, check, &value);
}

static void ftt_window_post(struct ftt_window *window, const struct ftt_write *writes, u32 count)
{
	for (const struct ftt_write *write = writes; write < writes + count; write++) {
		void __iomem *io = window->io + ftt_tlb_offset(write->address);

		/* Registers take exactly one word. */
		if (write->bytes == sizeof(u32))
			writel(write->data ? *(const u32 *)write->data : 0, io);
		else if (write->data)
			memcpy_toio(io, write->data, write->bytes);
		else
			memset_io(io, 0, write->bytes);
	}
}

/* Waits until a core holds the word that was written last. */
static int ftt_noc_confirm(struct ftt_hw *hw, u32 xy, const struct ftt_write *final)
{
	u32 value;
	int err;

	err = ftt_hw_wait(hw, !ftt_noc_read(hw, xy, final->address, &value, 1) &&
			      value == *(const u32 *)final->data, ftt_hw_timeout_ms);
	if (!err)
		return 0;
	guard(mutex)(&hw->window_lock);
	return ftt_noc_give_up(hw, xy, "does not keep what is written to it");
}

static int ftt_noc_write_core(struct ftt_hw *hw, u32 xy, const struct ftt_write *writes, u32 count)
{
	const struct ftt_write *final = &writes[count - 1];
	u32 value;

	scoped_guard(mutex, &hw->window_lock) {
		/* Writes would pile up before a hung tile, so a read goes ahead of any number. */
		if (!ftt_noc_is_open(hw) ||
		    (count > 1 && ftt_noc_read_locked(hw, xy, final->address, &value)))
			return -EIO;
		ftt_window_post(ftt_window_aim(hw, ftt_tlb_unicast(xy, final->address)), writes,
				count);
		if (ftt_noc_read_locked(hw, xy, final->address, &value))
			return -EIO;
	}
	return value == *(const u32 *)final->data ? 0 : ftt_noc_confirm(hw, xy, final);
}

/**
 * ftt_noc_write_cores() - Write the same to one core after another, and wait for each.
 * @hw: The chip.
 * @rect: The cores.
 * @writes: In order, within one window. The last is a word other than all ones, which
 *	can be read back and which the cores do not change.
 * @count: How many there are.
 *
 * Return: Zero, or -EIO if the chip is offline or hung.
 */
int ftt_noc_write_cores(struct ftt_hw *hw, const struct ftt_rect *rect,
			const struct ftt_write *writes, u32 count)
{
	int err = 0;

	for (u32 core = 0; core < rect->width * rect->height && !err; core++)
		err = ftt_noc_write_core(hw, ftt_rect_core_xy(rect, core), writes, count);
	return err;
}

static bool ftt_noc_others_run(const struct ftt_hw *hw, const struct ftt_rect *rect)
{
	for (u32 y = 0; y < FTT_GRID_ROWS; y++)
		if (hw->running[y] & ~(y - rect->y < rect->height ? ftt_rect_mask(rect) : 0))
			return true;
	return false;
}

/* Returns the window, held so that it keeps its aim, or NULL if nothing was sent. */
static struct ftt_window *ftt_noc_multicast(struct ftt_hw *hw, const struct ftt_rect *rect,
					    const struct ftt_write *writes, u32 count)
{
	u32 first = ftt_rect_core_xy(rect, 0), address = writes[count - 1].address, value;
	u32 last = ftt_rect_core_xy(rect, rect->width * rect->height - 1);
	struct ftt_window *window;

	guard(mutex)(&hw->window_lock);
	if (first == last || ftt_cautious || ftt_noc_others_run(hw, rect) ||
	    ftt_noc_read_locked(hw, last, address, &value))
		return NULL;
	window = ftt_window_aim(hw, ftt_tlb_multicast(first, last, address));
	list_del_init(&window->link);
	ftt_window_post(window, writes, count);
	return window;
}

/**
 * ftt_noc_broadcast() - Like ftt_noc_write_cores(), but by multicast if that is safe.
 * @hw: The chip.
 * @rect: The cores, which are held in reset.
 * @writes: As for ftt_noc_write_cores().
 * @count: How many there are.
 *
 * A window cannot reserve a path for its multicast, which can therefore deadlock with a
 * core's. So the host multicasts only while no core runs.
 *
 * Return: Zero, or -EIO if the chip is offline or hung.
 */
int ftt_noc_broadcast(struct ftt_hw *hw, const struct ftt_rect *rect,
		      const struct ftt_write *writes, u32 count)
{
	struct ftt_window *window = ftt_noc_multicast(hw, rect, writes, count);
	int err = 0;

	if (!window)
		return ftt_noc_write_cores(hw, rect, writes, count);
	/* A multicast window cannot be read, so each core is asked. */
	for (u32 core = 0; core < rect->width * rect->height && !err; core++)
		err = ftt_noc_confirm(hw, ftt_rect_core_xy(rect, core), &writes[count - 1]);
	guard(mutex)(&hw->window_lock);
	list_add_tail(&window->link, &hw->spare_windows);
	return err;
}

/**
 * ftt_window_hold() - Take a spare window, aimed at a core's L1.
 * @hw: The chip. If it is hung, the window drops what is written to it.
 * @xy: The core.
 *
 * Return: The window, which needs no lock.
 */
struct ftt_window *ftt_window_hold(struct ftt_hw *hw, u32 xy)
{
	struct ftt_window *window;

	guard(mutex)(&hw->window_lock);
	window = ftt_noc_is_open(hw) ? ftt_window_aim(hw, ftt_tlb_unicast(xy, 0)) :
				       list_first_entry(&hw->spare_windows, struct ftt_window, link);
	window->xy = xy;
	list_del_init(&window->link);
	return window;
}

/**
 * ftt_window_release() - Give a held window back, once its writes have arrived.
 * @hw: The chip.
 * @window: The window.
 */
void ftt_window_release(struct ftt_hw *hw, struct ftt_window *window)
{
	u32 value;

	guard(mutex)(&hw->window_lock);
	/* As the most recent window with its aim, it is the one that the read goes through. */
	list_add_tail(&window->link, &hw->spare_windows);
	if (window->aimed)
		ftt_noc_read_locked(hw, window->xy, 0, &value);
}
