"""The hardware that a figure was measured on."""

import platform
import re
from pathlib import Path

from mien.parallel import core_count


def describe_machine() -> str:
    listing = Path("/proc/cpuinfo")
    found = re.search(r"model name\s*: (.+)", listing.read_text()) if listing.exists() else None
    return (
        f"{core_count()} cores, {found[1] if found else platform.processor() or platform.machine()}"
    )
