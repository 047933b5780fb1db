# SPDX-License-Identifier: GPL-2.0-only
# Installation and Debian packages. The kernel looks for firmware and modules
# under /lib whatever PREFIX is.

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib

.PHONY: install uninstall deb

install: product
install uninstall:
	DESTDIR='$(DESTDIR)' PREFIX='$(PREFIX)' LIBDIR='$(LIBDIR)' KDIR='$(KDIR)' \
		tools/packaging/install $@

deb:
	tools/packaging/deb
