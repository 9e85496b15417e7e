"""Checksummed files, taken from a local folder or else from a mirror."""

import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from mien import archives
from mien.errors import MienError
from mien.files import file_digest, replacing

MAX_DOWNLOAD_BYTES = 2 * 2**30
CONNECT_SECONDS = 4.0
STALL_SECONDS = 30.0


@dataclass(frozen=True)
class Download:
    name: str
    checksum: str
    """`algorithm:hex` of the unpacked file, whichever way it arrives."""
    mirrors: Sequence[str] = ()
    origin: str = ""
    """Where a person can get the file when no mirror answers."""

    def matches(self, path: Path) -> bool:
        algorithm, expected = self.checksum.split(":")
        return path.is_file() and file_digest(path, algorithm) == expected


def data_folders(*others: Path) -> list[Path]:
    """Where to look for files: `$MIEN_DATA_DIR` first."""
    chosen = os.environ.get("MIEN_DATA_DIR")
    return [*([Path(chosen).expanduser()] if chosen else []), *others]


def obtain(download: Download, target: Path, store: Path) -> None:
    """Put the checked, unpacked file at `target`. What a mirror sends is kept in `store`."""
    faults = []
    for candidate in _local_copies(download, data_folders(store)):
        try:
            return _install(download, candidate, target)
        except MienError as error:
            faults.append(f"{candidate.parent}: {error}")
    if faults:
        raise MienError(
            f"{download.name} was found, but cannot be used:\n  " + "\n  ".join(faults) + "\n"
            f"Replace it, or remove it so that the mirrors are tried. {download.origin}"
        )
    try:
        fetch(download, target, store)
    except MienError as error:
        raise MienError(
            f"{error}\nPut {download.name} (plain, .gz, .tar.gz or .zip) into {store}, or set "
            f"MIEN_DATA_DIR to the folder that holds it. {download.origin}"
        ) from error


def fetch(download: Download, target: Path, store: Path) -> None:
    """Try the mirrors in turn, until one sends the right file."""
    from urllib.parse import urlsplit

    store.mkdir(parents=True, exist_ok=True)
    faults = []
    for url in download.mirrors:
        address = urlsplit(url)
        with tempfile.TemporaryDirectory(dir=store, prefix=".partial-") as scratch:
            received = Path(scratch, Path(address.path).name)
            try:
                _receive(url, received)
                _install(download, received, target)
            except MienError as error:
                faults.append(f"\n  {address.netloc}: {error}")
                continue
            if not (store / received.name).exists():
                received.replace(store / received.name)
            return
    raise MienError(
        f"{download.name} is not on this machine, and no mirror gave it:" + "".join(faults)
    )


def _local_copies(download: Download, folders: list[Path]) -> Iterator[Path]:
    stem = Path(download.name).stem
    names = [
        download.name,
        f"{download.name}.gz",
        f"{download.name}.zip",
        f"{stem}/{download.name}",
    ]
    names += [stem + suffix for suffix in (".tar.gz", ".tgz", ".tar", ".zip")]
    return (folder / name for folder in folders for name in names if (folder / name).is_file())


def _install(download: Download, source: Path, target: Path) -> None:
    with replacing(target) as scratch:
        if archives.is_archive(source):
            _extract(download.name, source, scratch)
        else:
            shutil.copyfile(source, scratch)
        if not download.matches(scratch):
            what = archives.impostor(scratch) or (
                f"cut short or altered: its {scratch.stat().st_size:,} bytes do not have the "
                f"checksum {download.checksum}"
            )
            raise MienError(f"{source.name} is {what}.")


def _extract(name: str, archive: Path, target: Path) -> None:
    with archives.reading(archive):
        for member, stream in archives.members(archive):
            if member.name == name:
                with target.open("wb") as output:
                    while chunk := stream.read(2**20):
                        output.write(chunk)
                        _check_size(output.tell())
                return
    raise MienError(f"{archive.name} holds no {name}.")


def _check_size(size: int) -> None:
    if size > MAX_DOWNLOAD_BYTES:
        raise MienError(f"larger than the limit of {MAX_DOWNLOAD_BYTES // 2**30} GiB.")


def _receive(url: str, target: Path) -> None:
    import http.client
    import threading
    import urllib.request
    from concurrent.futures import Future

    from mien.progress import progress_bar

    answer: Future[http.client.HTTPResponse] = Future()

    def connect() -> None:
        try:
            answer.set_result(urllib.request.urlopen(url, timeout=STALL_SECONDS))
        except Exception as error:
            answer.set_exception(error)

    # A socket's timeout covers neither the name look-up nor a host's further addresses.
    threading.Thread(target=connect, daemon=True).start()
    try:
        with answer.result(CONNECT_SECONDS) as response, target.open("wb") as output:
            total = int(response.headers.get("Content-Length", 0)) or None
            with progress_bar(desc=target.name, total=total, unit="B", unit_scale=True) as progress:
                while chunk := response.read(2**16):
                    progress.update(output.write(chunk))
                    _check_size(output.tell())
    except (OSError, http.client.HTTPException) as error:
        raise MienError(str(error) or f"no answer in {CONNECT_SECONDS:g} s") from error
