"""Ending a command or a stage without waiting for Python's last garbage collection."""

import gc
import sys


def skip_last_collection() -> None:
    """For `atexit`. Not with Triton, which torch may load: it reports whatever is left as leaks."""
    if "triton" in sys.modules:
        gc.unfreeze()
    else:
        gc.freeze()
