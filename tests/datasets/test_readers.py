import csv
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import save_face

from mien import MienError
from mien.datasets.clean import clean
from mien.datasets.pictures import SourcePictures
from mien.datasets.sources import Source, gathered

PIXELS = [
    " ".join(map(str, np.random.default_rng(seed).integers(0, 256, 2304))) for seed in range(3)
]
BLANK = " ".join(["7"] * 2304)


def read(path, **options):
    with gathered(path) as location:
        faces, _, dropped = clean([Source("set", **options)], {"set": location})
    return faces, dropped


def rows(faces):
    return list(
        zip(
            faces.classes[faces.labels].tolist(),
            faces.subjects.tolist(),
            faces.splits.tolist(),
            strict=True,
        )
    )


def make(root, *names):
    for seed, name in enumerate(names):
        save_face(root / name, seed=seed)


@given(
    st.sampled_from(",;\t"),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["utf-8", "utf-8-sig"]),
    st.permutations(range(3)),
    st.sampled_from([str.upper, str.title, " {} ".format]),
    st.booleans(),
    st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
)
def test_a_table_reads_the_same_however_it_was_saved(
    tmp_path_factory, delimiter, ending, encoding, order, case, titled, quoting
):
    path = tmp_path_factory.mktemp("table") / "set.csv"
    table = [
        list(map(case, ["emotion", "pixels", "usage"])),
        ["3", PIXELS[0], "Training"],
        ["", "", ""],
        ["6", PIXELS[1], "PrivateTest"],
    ]
    with path.open("w", encoding=encoding, newline="") as stream:
        writer = csv.writer(stream, delimiter=delimiter, lineterminator=ending, quoting=quoting)
        writer.writerows(
            [["Faces, 2013"], []] * titled + [[row[column] for column in order] for row in table]
        )
    faces, pictures, dropped = clean([Source("set")], {"set": path})
    assert (rows(faces), dropped) == ([("happy", "", "train"), ("neutral", "", "test")], [])
    assert " ".join(map(str, pictures.load("set", faces.ids[1]).ravel())) == PIXELS[1]


def test_broken_rows_are_listed_and_held_out_blanks_stay(tmp_path):
    lines = [
        "emotion,pixels,Usage",
        f"0,{PIXELS[0]},Training",
        "1,1 2 3,Training",
        f",{PIXELS[1]},Training",
    ]
    lines += [
        f"9,{PIXELS[1]},Training",
        f"2,{BLANK},Training",
        f"2,{BLANK},PublicTest",
        f"2,x{PIXELS[2]},Training",
    ]
    (tmp_path / "set.csv").write_text(
        "\n".join([*lines, f"2,300{PIXELS[2]},Training", f"2,{PIXELS[2]},Spare"])
    )
    faces, dropped = read(tmp_path / "set.csv")
    assert rows(faces) == [("angry", "", "train"), ("fear", "", "validation")]
    causes = {
        3: "3 pixels",
        4: "empty label",
        5: "not a code",
        6: "blank",
        8: "whole numbers",
        9: "whole numbers",
        10: "Spare",
    }
    assert [row.line for row in dropped] == list(causes)
    assert all(causes[row.line] in row.reason for row in dropped)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"<!doctype html>", "web page"),
        (b"version https://git-lfs.github.com", "LFS"),
        (b"emotion,pixels\n3,1 2 3", "cut short"),
        (b"pixels\n1 2 3", "no emotion column"),
        ("path,label\né,x".encode("utf-16"), "UTF-8"),
        (b"path,label,label\na,b,c", "two columns"),
        (b"a,b\n1,2", "a path column"),
    ],
)
def test_an_unusable_table_names_the_cause(tmp_path, content, cause):
    (tmp_path / "fer2013.csv").write_bytes(content)
    with pytest.raises(MienError, match=cause):
        read(tmp_path / "fer2013.csv")


def test_kaggles_train_and_unlabelled_test_tables(tmp_path):
    (tmp_path / "train.csv").write_text(f'emotion,pixels\n4,"{PIXELS[0]}"')
    (tmp_path / "test.csv").write_text(f"pixels\n{PIXELS[1]}")
    assert rows(read(tmp_path)[0]) == [("sad", "", "")]


def test_ferplus_trains_on_shares_and_scores_by_majority(tmp_path):
    votes = [
        ("Training", "6,3,0,0,0,0,0,0,1,0"),
        ("Training", "0,0,0,0,0,0,0,0,0,10"),
        ("PrivateTest", "4,3,1,1,1,0,0,0,0,0"),  # 4 of the 7 that count
        ("PrivateTest", "5,5,0,0,0,0,0,0,0,0"),
        ("PrivateTest", "2,0,0,0,0,0,0,0,8,0"),
    ]
    (tmp_path / "fer2013.csv").write_text(
        "emotion,pixels,Usage\n" + "".join(f"0,{PIXELS[0]},{usage}\n" for usage, _ in votes)
    )
    header = "Usage,Image name,neutral,happiness,surprise,sadness,anger,disgust,fear,contempt,unknown,NF\n"
    (tmp_path / "fer2013new.csv").write_text(
        header + "".join(f"{usage},,{counts}\n" for usage, counts in votes)
    )
    faces, _ = read(tmp_path)
    assert (faces.classes.tolist(), faces.ids.tolist()) == (["happy", "neutral"], ["0", "2"])
    assert faces.targets == pytest.approx(np.array([[1 / 3, 2 / 3], [0, 1]]))


@pytest.mark.parametrize("packing", [None, "zip", "gztar"])
def test_class_folders(tmp_path, packing):
    root = tmp_path / "set"
    make(
        root,
        "train/Happy/a.png",
        "Valid/HAPPINESS/Ann/b.JPG",
        "test/ happy /c.png",
        "train/Dull Ness/d.png",
        "train/anger/e.png",
    )
    make(root, "__MACOSX/train/x/a.png", "train/Happy/._a.png", "stray.png")
    (root / "train/Happy/Thumbs.db").write_text("litter")
    (root / "train/Happy/broken.png").write_text("broken")
    path = (
        tmp_path / shutil.make_archive(tmp_path / "packed", packing, tmp_path, "set")
        if packing
        else root
    )
    faces, dropped = read(path)
    assert faces.classes.tolist() == ["angry", "happy", "Dull Ness"]
    assert sorted(rows(faces)) == [
        ("Dull Ness", "", "train"),
        ("angry", "", "train"),
        ("happy", "", "test"),
        ("happy", "", "train"),
        ("happy", "ann", "validation"),
    ]
    assert [row.id for row in dropped] == ["stray.png", "train/Happy/broken.png"]


def test_kaggles_folder_copy_keeps_the_official_splits(tmp_path):
    make(
        tmp_path,
        "test/sad/PrivateTest_1.jpg",
        "test/sad/PublicTest_2.jpg",
        "train/sad/Training_3.jpg",
    )
    faces, _ = read(tmp_path)
    assert faces.splits.tolist() == ["test", "validation", "train"]
    assert faces.cropped.all()


def test_people_are_not_mistaken_for_classes(tmp_path):
    make(tmp_path, "ann/happy/1.png", "ann/sad/2.png", "bob/happy/3.png")
    with pytest.raises(MienError, match="<class>/<person>"):
        read(tmp_path)


def test_a_table_of_paths(tmp_path):
    make(tmp_path, "img/a, b.png", "img/c.png")
    (tmp_path / "labels.csv").write_text(
        'Person,File,Label\nAnn,"img\\a, b.png",Bored\n ann ,img/c.png, bored \nBob,gone.png,sad\nBob,img/c.png,'
    )
    for path in (tmp_path, tmp_path / "labels.csv"):
        faces, pictures, dropped = clean([Source("set")], {"set": path})
        assert rows(faces) == [("Bored", "ann", "")] * 2
        assert [(row.line, row.reason) for row in dropped] == [
            (4, "No such file or directory"),
            (5, "empty label"),
        ]
        pictures.save(tmp_path / "pictures.npz")
        assert SourcePictures.restore(tmp_path / "pictures.npz", {"set": path}).load(
            "set", faces.ids[0]
        ).shape == (48, 48)


def test_ckplus(tmp_path):
    make(
        tmp_path / "CK+/cohn-kanade-images",
        *(f"S005/001/S005_001_{frame:08}.png" for frame in range(1, 8)),
        "S005/002/x.png",
    )
    (tmp_path / "CK+/Emotion/S005/001").mkdir(parents=True)
    (tmp_path / "CK+/Emotion/S005/001/S005_001_00000007_emotion.txt").write_text(
        "   3.0000000e+00\n"
    )
    faces, _ = read(tmp_path)
    assert rows(faces) == [("neutral", "S005", "")] + [("disgust", "S005", "")] * 3
    assert [name[-5] for name in faces.ids] == list("1567")


def test_jaffe_kdef_and_rafdb(tmp_path):
    make(tmp_path / "jaffe", "KA.AN1.39.tiff", "YM.FE2.68.tiff")
    assert rows(read(tmp_path / "jaffe")[0]) == [("angry", "KA", ""), ("fear", "YM", "")]
    make(tmp_path / "kdef", "AF01/AF01AFS.JPG", "BF01/BF01SUHL.JPG")
    assert rows(read(tmp_path / "kdef")[0]) == [("fear", "F01", ""), ("surprise", "F01", "")]
    make(tmp_path / "raf/basic/Image/aligned", "train_00001_aligned.jpg", "test_0001_aligned.jpg")
    (tmp_path / "raf/basic/EmoLabel").mkdir()
    (tmp_path / "raf/basic/EmoLabel/list_patition_label.txt").write_text(
        "train_00001.jpg 1\ntest_0001.jpg 6\n"
    )
    assert rows(read(tmp_path / "raf")[0]) == [("surprise", "", "train"), ("angry", "", "test")]


def test_merging_unifies_and_renames_classes(tmp_path):
    make(
        tmp_path, "a/Anger/1.png", "a/joy/2.png", "b/angry/3.png", "b/happy/4.png", "b/other/5.png"
    )
    sources = [Source("a", rename={"JOY": "happiness"}), Source("b", rename={"other": None})]
    faces, _, dropped = clean(sources, {name: tmp_path / name for name in "ab"})
    assert (faces.class_counts(), len(dropped)) == ({"angry": 2, "happy": 2}, 1)
