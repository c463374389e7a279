"""Builds the wheel with maturin, after putting the static site's code into the package."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import maturin
from maturin import (
    build_editable,
    build_sdist,
    get_requires_for_build_editable,
    get_requires_for_build_sdist,
    get_requires_for_build_wheel,
    prepare_metadata_for_build_editable,
    prepare_metadata_for_build_wheel,
)

__all__ = [
    "build_editable",
    "build_sdist",
    "build_wheel",
    "get_requires_for_build_editable",
    "get_requires_for_build_sdist",
    "get_requires_for_build_wheel",
    "prepare_metadata_for_build_editable",
    "prepare_metadata_for_build_wheel",
]

BUILT_CODE = Path("target/wasm32-unknown-unknown/site/tb2048.wasm")
PACKAGED_CODE = Path("python/tb2048/tb2048.wasm")

os.environ["MATURIN_NO_MISSING_BUILD_BACKEND_WARNING"] = "1"


def site_code() -> Path | None:
    """None on a machine that cannot compile to WebAssembly, whose wheel still does everything else."""
    if given := os.environ.get("TB2048_SITE_CODE"):
        return Path(given)
    if subprocess.run(["cargo", "site-code"], check=False).returncode == 0:
        return BUILT_CODE
    print("warning: this wheel has no code for `tb2048 site`; docs/site.md says what that needs", file=sys.stderr)
    return None


def build_wheel(
    wheel_directory: str, config_settings: dict[str, Any] | None = None, metadata_directory: str | None = None
) -> str:
    try:
        if code := site_code():
            shutil.copyfile(code, PACKAGED_CODE)
        return str(maturin.build_wheel(wheel_directory, config_settings, metadata_directory))
    finally:
        PACKAGED_CODE.unlink(missing_ok=True)
