"""Errors that the user can mend. Front ends print them as one message, without a traceback."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


class MienError(Exception):
    """Bad input or settings. The message names the cause and, where there is one, the fix."""


@contextmanager
def exit_on_error() -> Iterator[None]:
    """End the program with a plain message on faults that are not bugs, such as a full disk."""
    try:
        yield
    except (MienError, OSError) as error:
        sys.exit(f"mien: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
