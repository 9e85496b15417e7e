import gzip
import hashlib
import io
import socket
import tarfile
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from mien import MienError, archives, downloads
from mien.downloads import Download, obtain

CONTENT = b"emotion,pixels\n" + bytes(range(256)) * 40
CHECKSUM = "md5:" + hashlib.md5(CONTENT).hexdigest()


def tar_of(name, content):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as tar:
        member = tarfile.TarInfo(name)
        member.size = len(content)
        tar.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


def zip_of(name, content):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as packed:
        packed.writestr(name, content)
    return buffer.getvalue()


@pytest.fixture
def raw(tmp_path, monkeypatch):
    monkeypatch.delenv("MIEN_DATA_DIR", raising=False)
    (tmp_path / "raw").mkdir()
    return tmp_path / "raw"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("set.csv", CONTENT),
        ("set.csv.gz", gzip.compress(CONTENT)),
        ("set.tar.gz", tar_of("set/set.csv", CONTENT)),
        ("set.zip", zip_of("set.csv", CONTENT)),
    ],
    ids=["plain", "gz", "tar", "zip"],
)
def test_takes_a_local_file_however_it_is_packed(raw, name, content):
    (raw / name).write_bytes(content)
    obtain(Download("set.csv", CHECKSUM), raw.parent / "out.csv", raw)
    assert (raw.parent / "out.csv").read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("set.csv", b"<!DOCTYPE html><html>Sign in", "a web page"),
        ("set.tar.gz", b"<html>Sign in", "a web page"),
        ("set.csv", b"version https://git-lfs.github.com/spec/v1", "Git LFS pointer"),
        ("set.csv", CONTENT[:-9], "cut short"),
        ("set.csv.gz", gzip.compress(CONTENT)[:-30], "cut short"),
    ],
    ids=range(5),
)
def test_refuses_a_wrong_file_and_leaves_it_alone(raw, name, content, cause):
    (raw / name).write_bytes(content)
    with pytest.raises(MienError, match=cause):
        obtain(Download("set.csv", CHECKSUM), raw.parent / "out.csv", raw)
    assert (raw / name).read_bytes() == content
    assert [path.name for path in raw.parent.iterdir()] == ["raw"]


def test_tries_mirrors_in_turn_and_keeps_the_download(raw, tmp_path):
    (tmp_path / "wrong.csv").write_bytes(b"other data")
    (tmp_path / "set.tar.gz").write_bytes(tar_of("set/set.csv", CONTENT))
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        mirrors = [
            f"http://127.0.0.1:{server.server_port}/{name}"
            for name in ("gone", "wrong.csv", "set.tar.gz?dl=1")
        ]
        obtain(Download("set.csv", CHECKSUM, mirrors), tmp_path / "out.csv", raw)
        server.shutdown()
    assert (tmp_path / "out.csv").read_bytes() == CONTENT
    assert [path.name for path in raw.iterdir()] == ["set.tar.gz"]


def test_a_silent_mirror_is_given_up_with_advice(raw, monkeypatch):
    monkeypatch.setattr(downloads, "CONNECT_SECONDS", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(MienError) as error:
        obtain(
            Download("set.csv", CHECKSUM, [f"http://127.0.0.1:{silent.getsockname()[1]}/x"]),
            raw / "out",
            raw,
        )
    assert all(part in str(error.value) for part in ("no answer", str(raw), "MIEN_DATA_DIR"))


@pytest.mark.parametrize(("suffix", "pack"), [(".zip", zip_of), (".tar.gz", tar_of)])
@pytest.mark.parametrize("member", ["../out.txt", "a/../../out.txt", "..\\out.txt", "C:/out.txt"])
def test_refuses_members_outside_the_archive(tmp_path, suffix, pack, member):
    archive = tmp_path / f"set{suffix}"
    archive.write_bytes(pack(member, b"x"))
    with pytest.raises(MienError, match="points outside"):
        archives.unpack(archive, tmp_path / "unpacked")
    assert list(tmp_path.iterdir()) == [archive]


@pytest.mark.parametrize("name", ["a.zip", "a.tar.gz", "a.csv.gz"])
def test_refuses_an_archive_past_the_limit(tmp_path, monkeypatch, name):
    monkeypatch.setattr(archives, "MAX_UNPACKED_BYTES", 1000)
    packed = {
        "a.zip": zip_of("a", CONTENT),
        "a.tar.gz": tar_of("a", CONTENT),
        "a.csv.gz": gzip.compress(CONTENT),
    }
    (tmp_path / name).write_bytes(packed[name])
    with pytest.raises(MienError, match="unpacks to more than"):
        archives.unpack(tmp_path / name, tmp_path / "unpacked")
    assert not (tmp_path / "unpacked").exists()
