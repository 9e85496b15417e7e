"""Reading zip, tar and gzip files without trusting their contents."""

import gzip
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import IO, cast

from mien.errors import MienError
from mien.files import is_litter

MAX_UNPACKED_BYTES = 50 * 2**30
MAX_MEMBERS = 2_000_000
_TAR_SUFFIXES = (".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")


def is_archive(path: Path) -> bool:
    return path.name.lower().endswith((*_TAR_SUFFIXES, ".zip", ".gz")) and path.is_file()


def members(archive: Path) -> Iterator[tuple[PurePosixPath, IO[bytes]]]:
    """Each regular file in an archive, as its relative name and an open stream."""
    declared = 0
    for count, (name, size, stream) in enumerate(_entries(archive), start=1):
        member = PurePosixPath(name.replace("\\", "/"))
        if member.is_absolute() or ".." in member.parts or PureWindowsPath(name).drive:
            raise MienError(f"{archive.name} is refused: its member {name!r} points outside it.")
        declared += size
        _check_limits(archive, declared, count)
        if not any(is_litter(part) for part in member.parts):
            yield member, stream


def unpack(archive: Path, folder: Path) -> None:
    """Unpack into a new folder, which is removed again if the archive is refused."""
    folder.mkdir(parents=True)
    written = 0
    try:
        with reading(archive):
            for member, stream in members(archive):
                (folder / member).parent.mkdir(parents=True, exist_ok=True)
                with (folder / member).open("wb") as output:
                    # Counted again here, because gzip declares no size.
                    while chunk := stream.read(2**20):
                        written += output.write(chunk)
                        _check_limits(archive, written, 0)
    except BaseException:
        shutil.rmtree(folder)
        raise


@contextmanager
def reading(archive: Path) -> Iterator[None]:
    """Turn the many errors of a damaged archive into one message."""
    try:
        yield
    except (EOFError, zlib.error, gzip.BadGzipFile, tarfile.TarError, zipfile.BadZipFile) as error:
        what = impostor(archive) or f"cut short or damaged ({error})"
        raise MienError(f"{archive.name} is {what}. Download or pack it again.") from error


def impostor(path: Path) -> str | None:
    """What a file really is, if it is one of the things that failed downloads leave behind."""
    with path.open("rb") as stream:
        start = stream.read(200).lstrip().lower()
    if not start:
        return "empty"
    if start.startswith(b"version https://git-lfs"):
        return "a Git LFS pointer, not the data (`git lfs pull` fetches the data)"
    if start.startswith((b"<!doctype", b"<html", b"<head", b"<?xml")):
        return "a web page, not the data (the site may want you to sign in first)"
    return None


def _check_limits(archive: Path, size: int, count: int) -> None:
    if size > MAX_UNPACKED_BYTES or count > MAX_MEMBERS:
        raise MienError(
            f"{archive.name} is refused: it unpacks to more than {MAX_UNPACKED_BYTES / 2**30:g} GiB"
            f" or {MAX_MEMBERS:,} files. If you trust it, unpack it yourself and name the folder."
        )


def _entries(archive: Path) -> Iterator[tuple[str, int, IO[bytes]]]:
    name = archive.name.lower()
    if name.endswith(".zip"):
        with zipfile.ZipFile(archive) as packed:
            listed = [entry for entry in packed.infolist() if not entry.is_dir()]
            _check_limits(archive, sum(entry.file_size for entry in listed), len(listed))
            for entry in listed:
                if entry.flag_bits & 1:
                    raise MienError(f"{archive.name} needs a password. Unpack it yourself.")
                with packed.open(entry) as stream:
                    yield entry.filename, entry.file_size, stream
    elif name.endswith(_TAR_SUFFIXES):
        with tarfile.open(archive) as tar:
            for item in tar:
                if item.isfile():
                    yield item.name, item.size, cast(IO[bytes], tar.extractfile(item))
    else:
        with gzip.open(archive) as inflated:
            yield archive.stem, 0, cast(IO[bytes], inflated)
