"""One script for each stage in dvc.yaml: read the settings, call mien, write the outputs."""

import atexit
import sys
from pathlib import Path

# A queued experiment runs in a copy of the project. It must run that copy's library, not the one
# that an editable install points to, which may have been edited since.
_source = Path(__file__).parent.parent / "src"
if (_source / "mien").is_dir():
    sys.path.insert(0, str(_source))

from mien.shutdown import skip_last_collection  # noqa: E402

atexit.register(skip_last_collection)
