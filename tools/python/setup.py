# SPDX-License-Identifier: MIT
"""What pyproject.toml cannot say: the extension, and the project's one version number."""
import re
from pathlib import Path

from setuptools import setup  # type: ignore

setup(
    version=re.findall(r"\((.*?)\)", Path("../packaging/debian/changelog").read_text())[0],
    cffi_modules=["binding.py:builder"],
    options={"bdist_wheel": {"py_limited_api": "cp310"}},
)
