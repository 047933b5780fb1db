// SPDX-License-Identifier: GPL-2.0-only
/*
 * The pool of TLB windows, and reads and writes through it. Every window is strictly
 * ordered, but two windows are not ordered against each other, and a window must not be
 * aimed elsewhere with writes in flight. So each write here ends with a read.
 */
#include <linux/io.h>

#include "hw/noc.h"

#define TLB_REGISTERS		0x1fc00000
#define PCIE_NIU_CONFIG		0x1fd04100
#define NIU_TRANSLATION		BIT(14)

/* Each core may lead a group, and a broadcast needs two more. */
static_assert(FTT_WINDOWS >= FTT_GRID_COLUMNS * FTT_GRID_ROWS + 2);

void ftt_noc_init(struct ftt_hw *hw)
{
	INIT_LIST_HEAD(&hw->pool);
	for (u32 i = 0; i < FTT_WINDOWS; i++) {
		struct ftt_window *window = &hw->windows[i];

		window->number = FTT_FIRST_WINDOW + i;
		window->io = hw->bar0 + window->number * FTT_TLB_BYTES;
		list_add_tail(&window->link, &hw->pool);
	}
}

/**
 * ftt_noc_set_online() - Allow or forbid MMIO. The windows forget their aim meanwhile.
 * @hw: The chip. Whoever holds a window must have stopped using it.
 * @online: Which.
 */
void ftt_noc_set_online(struct ftt_hw *hw, bool online)
{
	guard(mutex)(&hw->window_lock);
	hw->online = online;
	for (u32 i = 0; i < FTT_WINDOWS; i++)
		hw->windows[i].aimed = false;
}

bool ftt_noc_translates(struct ftt_hw *hw)
{
	return readl(hw->bar0 + PCIE_NIU_CONFIG) & NIU_TRANSLATION;
}

static struct ftt_window *aim_window(struct ftt_hw *hw, struct ftt_tlb aim)
{
	struct ftt_window *window;

	lockdep_assert_held(&hw->window_lock);
	list_for_each_entry_reverse(window, &hw->pool, link)
		if (window->aimed && !memcmp(&window->aim, &aim, sizeof(aim)))
			goto found;

	window = list_first_entry(&hw->pool, struct ftt_window, link);
	for (u32 i = 0; i < FTT_TLB_WORDS; i++)
		writel(aim.words[i], hw->bar0 + TLB_REGISTERS + window->number * sizeof(aim) +
				     i * sizeof(u32));
	window->aim = aim;
	window->aimed = true;
found:
	list_move_tail(&window->link, &hw->pool);
	return window;
}

static void __iomem *reach(struct ftt_hw *hw, u32 xy, u64 address)
{
	return aim_window(hw, ftt_tlb_unicast(xy, address, FTT_TLB_STRICT))->io +
	       ftt_tlb_offset(address);
}

/**
 * ftt_noc_read() - Read words of a tile.
 * @hw: The chip.
 * @xy: The tile.
 * @address: Of the first word; all lie in one window.
 * @words: Where they go. A chip that is wedged or gone gives all ones.
 * @count: How many.
 *
 * Return: Zero, or -EIO if the chip is offline.
 */
int ftt_noc_read(struct ftt_hw *hw, u32 xy, u64 address, u32 *words, u32 count)
{
	void __iomem *io;

	guard(mutex)(&hw->window_lock);
	if (!hw->online)
		return -EIO;
	io = reach(hw, xy, address);
	for (u32 i = 0; i < count; i++)
		words[i] = readl(io + i * sizeof(*words));
	return 0;
}

/**
 * ftt_noc_write() - Write words of a tile, and wait until they have arrived.
 * @hw: The chip.
 * @xy: The tile.
 * @address: Of the first word.
 * @words: The values.
 * @count: How many.
 * @check: An address in the same window that is safe to read.
 *
 * Return: Zero, or -EIO if the chip is offline.
 */
int ftt_noc_write(struct ftt_hw *hw, u32 xy, u64 address, const u32 *words, u32 count, u64 check)
{
	void __iomem *io;

	guard(mutex)(&hw->window_lock);
	if (!hw->online)
		return -EIO;
	io = reach(hw, xy, address);
	for (u32 i = 0; i < count; i++)
		writel(words[i], io + i * sizeof(*words));
	readl(reach(hw, xy, check));
	return 0;
}

static void write_block(void __iomem *io, const struct ftt_write *write)
{
	/* Registers take exactly one word. */
	if (write->bytes == sizeof(u32))
		writel(write->data ? *(const u32 *)write->data : 0, io);
	else if (write->data)
		memcpy_toio(io, write->data, write->bytes);
	else
		memset_io(io, 0, write->bytes);
}

/* A multicast window cannot be read, so each core is asked whether the last word is there. */
static int confirm(struct ftt_hw *hw, const struct ftt_rect *rect, struct ftt_window *multicast,
		   u32 address, u32 expected)
{
	for (u32 i = 0; i < rect->width * rect->height; i++) {
		u32 xy = ftt_grid_core_xy(rect->x + i % rect->width, rect->y + i / rect->width);
		void __iomem *io = reach(hw, xy, address);
		u32 value;
		int err;

		list_move_tail(&multicast->link, &hw->pool);
		err = ftt_hw_wait(hw, (value = readl(io)) == expected || value == U32_MAX,
				  ftt_hw_timeout_ms);
		if (err || value != expected)
			return -EIO;
	}
	return 0;
}

/**
 * ftt_noc_broadcast() - Write the same to some cores, and wait until it has arrived.
 * @hw: The chip.
 * @rect: The cores.
 * @writes: In order, within one window. The last is a word other than all ones, which
 *	can be read back and which the cores do not change.
 * @count: How many there are.
 *
 * Return: Zero, or -EIO if the chip is offline or does not answer.
 */
int ftt_noc_broadcast(struct ftt_hw *hw, const struct ftt_rect *rect,
		      const struct ftt_write *writes, u32 count)
{
	u32 first = ftt_grid_core_xy(rect->x, rect->y);
	u32 last = ftt_grid_core_xy(rect->x + rect->width - 1, rect->y + rect->height - 1);
	const struct ftt_write *final = &writes[count - 1];
	struct ftt_window *window;

	guard(mutex)(&hw->window_lock);
	if (!hw->online)
		return -EIO;
	window = aim_window(hw, ftt_tlb_multicast(first, last, final->address, FTT_TLB_STRICT));
	for (u32 i = 0; i < count; i++)
		write_block(window->io + ftt_tlb_offset(writes[i].address), &writes[i]);
	return confirm(hw, rect, window, final->address, *(const u32 *)final->data);
}

/**
 * ftt_window_hold() - Take a window out of the pool, aimed at a core's L1.
 * @hw: The chip, which is online.
 * @xy: The core.
 *
 * Return: The window, which needs no lock.
 */
struct ftt_window *ftt_window_hold(struct ftt_hw *hw, u32 xy)
{
	struct ftt_window *window;

	guard(mutex)(&hw->window_lock);
	window = aim_window(hw, ftt_tlb_unicast(xy, 0, FTT_TLB_STRICT));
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
	guard(mutex)(&hw->window_lock);
	if (hw->online && window->aimed)
		readl(window->io);
	list_add_tail(&window->link, &hw->pool);
}
