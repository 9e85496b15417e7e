"""Progress bars that keep a log file short."""

import sys
from typing import Any

from tqdm import tqdm


def progress_bar(*arguments: Any, **options: Any) -> tqdm[Any]:
    options["mininterval"] = 0.2 if sys.stderr.isatty() else 30
    return tqdm(*arguments, **options)
