# SPDX-License-Identifier: GPL-2.0-only
# Prints a kernel log from its first warning on, and fails if it has one.
# With unplugged=1, UML's own two warnings about a vanished device are not counted.

unplugged && /WARNING: .* (vu_del_vqs|um_pci_send_cmd)/ { next }
/WARNING:|BUG:|Oops|kernel BUG|Kernel panic|UBSAN:|general protection|DMAR: .*fault|DMA-API:/ ||
/UML ran out of memory on the host side/ ||
/INFO: (task .* blocked|rcu_.* stall|trying to register non-static key)|Bad page/ { found = 1 }
# A function's own address on the stack is no caller, and these are most of a KASAN backtrace.
/ \? [^ ]+\+0x0\// { next }
found && shown++ < 150
END { exit found }
