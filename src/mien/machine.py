"""The hardware that a figure was measured on."""

import platform
import re
from pathlib import Path

from mien.parallel import core_count


def describe_machine(cores: int | None = None) -> str:
    cores = cores or core_count()
    listing = Path("/proc/cpuinfo")
    found = re.search(r"model name\s*: (.+)", listing.read_text()) if listing.exists() else None
    processor = found[1] if found else platform.processor() or platform.machine()
    return f"{cores} {'core' if cores == 1 else 'cores'}, {processor}"
