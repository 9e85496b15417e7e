import csv
import json
import shutil

import pytest
from PIL import Image
from samples import portrait, run, scene, write_video

from mien.cli.main import main


def mien(*arguments):
    with pytest.raises(SystemExit) as ended:
        main(list(map(str, arguments)))
    return ended.value.code or 0


@pytest.fixture
def photos(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "photos/inner").mkdir(parents=True)
    Image.fromarray(portrait()).save("photos/face.JPG")
    Image.fromarray(scene(200, 200)).save("photos/inner/face.JPG")
    for litter in (".DS_Store", "Thumbs.db", "._face.JPG"):
        (tmp_path / "photos" / litter).write_text("litter")
    return tmp_path / "photos"


def test_jsonl_records(photos, capsys):
    assert mien("predict", "photos", "--format", "jsonl") == 0
    face, wall = map(json.loads, capsys.readouterr().out.splitlines())
    assert list(face) == [
        "source",
        "frame",
        "time_s",
        "track",
        "box",
        "label",
        "confidence",
        "scores",
        "model",
        "detector",
    ]
    assert face["confidence"] == face["scores"][face["label"]]
    assert (wall["source"], wall["box"], wall["label"], wall["model"]) == (
        "photos/inner/face.JPG",
        None,
        None,
        "ferplus",
    )


@pytest.mark.parametrize("options", [[], ["--cropped"]])
def test_bad_files_are_named_and_the_rest_is_done(photos, capsys, options):
    bad = {
        "empty.jpg": b"",
        "cut.jpg": (photos / "face.JPG").read_bytes()[:2000],
        "notes.txt": b"notes",
        "x.mp4": b"x",
    }
    for name, content in bad.items():
        (photos / name).write_bytes(content)
    assert mien("predict", "photos", "gone.jpg", "--format", "jsonl", *options) == 1
    out, err = capsys.readouterr()
    assert len(out.splitlines()) == 2
    assert all(f"{name}: " in err for name in [*bad, "gone.jpg"])


def test_a_name_like_a_formula_stays_text(photos):
    shutil.copy(photos / "face.JPG", "=1+1,é.jpg")
    assert mien("predict", "=1+1,é.jpg", "--output", "out.csv") == 0
    with open("out.csv", encoding="utf-8") as stream:
        (row,) = csv.DictReader(stream)
    assert row["source"] == "'=1+1,é.jpg"
    assert row[f"score_{row['label']}"] == row["confidence"]


def test_outputs_never_replace_inputs_or_each_other(photos, capsys):
    before = (photos / "face.JPG").read_bytes()
    assert "would overwrite" in mien("predict", "photos", "--output", "photos/face.JPG")
    assert mien("predict", "photos/face.JPG", "photos/inner/face.JPG", "--annotate", "out") == 0
    assert len(list((photos.parent / "out").iterdir())) == 2
    for _ in range(2):
        assert (
            mien("predict", "photos", "--annotate", "photos", "--output", "photos/records.jsonl")
            == 0
        )
        assert len((photos / "records.jsonl").read_text().splitlines()) == 2
    assert (photos / "face.JPG").read_bytes() == before
    assert "no face" in capsys.readouterr().out


def test_live_without_a_window(tmp_path, capsys):
    video = write_video(tmp_path / "v.mp4", [scene(320, 240, [(150, 110, 80)])] * 8)
    assert mien("live", video, "--no-window") == 0
    assert {json.loads(line)["track"] for line in capsys.readouterr().out.splitlines()} == {1}


@pytest.mark.skipif(not shutil.which("xvfb-run"), reason="Xvfb is not installed")
def test_live_in_a_window(tmp_path):
    pytest.importorskip("tkinter")
    video = write_video(tmp_path / "v.mp4", [scene(320, 240, [(150, 110, 80)])] * 8)
    assert run("xvfb-run", "-a", "mien", "live", video, "--detector", "viola-jones") == ""
