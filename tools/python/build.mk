# SPDX-License-Identifier: GPL-2.0-only
# The Python package. build/python has it for the tests and for Debian; "make wheel" is for pip.

PYTHON ?= /usr/bin/python3
PYTHON_PACKAGE := $(B)/python/foundry_tt
PYTHON_FILES := $(patsubst tools/python/%,$(B)/python/%, \
	$(wildcard $(addprefix tools/python/foundry_tt/,*.py *.pyi py.typed)))

.PHONY: python wheel
TESTING += python
python: $(PYTHON_FILES) $(PYTHON_PACKAGE)/_tt.abi3.so

$(PYTHON_FILES): $(B)/python/%: tools/python/%
	install -Dm644 $< $@

$(B)/obj/tools/python/_tt.c: tools/python/binding.py include/uapi/drm/foundry_tt_accel.h
	$(call say,CFFI)
	cd tools/python && $(PYTHON) -B binding.py $(abspath $@) >/dev/null
	touch $@

$(PYTHON_PACKAGE)/_tt.abi3.so: $(B)/obj/tools/python/_tt.c $(LIBTT)
	$(call say,LD)
	$(CC) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -shared -fPIC -Itools/libtt -Iinclude/uapi \
		$$($(PYTHON)-config --includes) $^ -Wl,--exclude-libs,ALL -o $@

# setuptools writes beside the sources, so it gets a copy.
wheel:
	tools/deps python
	rm -rf $(B)/wheel
	mkdir -p $(B)/wheel/source
	cp -r --parents tools/python tools/libtt tools/packaging include/uapi $(B)/wheel/source
	$(PYTHON) -m pip -q wheel --no-deps --no-build-isolation -w $(B)/wheel \
		$(B)/wheel/source/tools/python
	ls $(B)/wheel/*.whl
