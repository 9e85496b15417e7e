import os
import shutil
import sys
from pathlib import Path

# One thread each: the tests run side by side. Set before torch loads.
os.environ["OMP_NUM_THREADS"] = "1"
os.environ["HF_HUB_OFFLINE"] = "1"
os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
for name in ("MLFLOW_TRACKING_URI", "DVC_ROOT", "DVC_EXP_NAME"):
    os.environ.pop(name, None)
for role in ("AUTHOR", "COMMITTER"):
    os.environ[f"GIT_{role}_NAME"], os.environ[f"GIT_{role}_EMAIL"] = "tests", "tests@localhost"

import pytest  # noqa: E402
from hypothesis import settings  # noqa: E402
from platformdirs import user_cache_path  # noqa: E402

from mien import Recognizer  # noqa: E402
from mien.downloads import data_folders  # noqa: E402
from mien.faces.yunet import WEIGHTS  # noqa: E402

settings.register_profile("seeded", derandomize=True, max_examples=30, deadline=None, database=None)
settings.load_profile("seeded")

YUNET = next(
    filter(
        WEIGHTS.matches, (folder / WEIGHTS.name for folder in data_folders(user_cache_path("mien")))
    ),
    None,
)


@pytest.fixture(scope="session", autouse=True)
def offline_cache(tmp_path_factory):
    """A cache that holds YuNet or the note of a failed fetch, so that no test tries to download it."""
    root = tmp_path_factory.mktemp("cache")
    os.environ["XDG_CACHE_HOME"] = str(root)
    os.environ["DVC_SITE_CACHE_DIR"] = str(root / "dvc")
    (root / "mien").mkdir()
    if YUNET:
        shutil.copy(YUNET, root / "mien")
    else:
        (root / "mien" / "yunet-fetch-failed").touch()


@pytest.fixture(scope="session", params=["yunet", "viola-jones"])
def detector_name(request):
    if request.param == "yunet" and not YUNET:
        pytest.skip(f"{WEIGHTS.name} is neither in MIEN_DATA_DIR nor in mien's cache")
    return request.param


@pytest.fixture(scope="session")
def recognizer(detector_name):
    return Recognizer(detector=detector_name)


@pytest.fixture(scope="session")
def real_data():
    def find(name):
        found = [path for folder in data_folders() for path in sorted(folder.glob(name))]
        return found[0] if found else pytest.skip(f"MIEN_DATA_DIR does not hold {name}")

    return find
