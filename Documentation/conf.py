# SPDX-License-Identifier: GPL-2.0-only
"""Sphinx's settings. The kernel-doc extension comes from the kernel tree in LINUX_SOURCE."""

import os
import sys
from pathlib import Path

linux = Path(os.environ["LINUX_SOURCE"])
sys.path.insert(0, str(linux / "Documentation/sphinx"))

project = "foundry_tt"
extensions = ["kerneldoc"]
kerneldoc_bin = str(linux / "scripts/kernel-doc")
kerneldoc_srctree = str(Path(__file__).resolve().parents[1])
primary_domain = "c"
highlight_language = "none"
c_id_attributes = ["TT_LINKAGE", "ftt_inline", "_Noreturn"]
html_show_copyright = False
html_theme_options = {"page_width": "72em"}
