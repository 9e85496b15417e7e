from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import drawn_set, face_set

from mien import MienError
from mien.datasets import balance
from mien.datasets.copies import find_copies
from mien.datasets.face_set import SPLITS, FaceSet
from mien.datasets.signatures import record_seen, was_seen
from mien.datasets.split import SplitSettings, split


@given(st.integers(0, 1000), st.integers(8, 40))
def test_people_and_copies_never_straddle_a_split(seed, people):
    random = np.random.default_rng(seed)
    subjects = random.integers(0, people, 200).astype(str).tolist() + [""] * 100
    faces = face_set(random.integers(0, 3, 300).tolist(), subjects, seed=seed)
    faces.images[200:220] = faces.images[:20]
    faces.images[220:240] = faces.images[240:260, :, ::-1] // 2 + 40
    splits = split(faces, SplitSettings(seed=seed)).splits
    assert set(splits) == set(SPLITS)
    assert all(len(set(splits[faces.subjects == person])) == 1 for person in set(subjects) - {""})
    assert (splits[200:220] == splits[:20]).all()
    assert (splits[220:240] == splits[240:260]).all()
    assert (split(faces, SplitSettings(seed=seed)).splits == splits).all()


@given(st.lists(st.integers(20, 150), min_size=2, max_size=5), st.sampled_from([0.15, 0.2, 0.35]))
def test_every_class_gets_its_share(sizes, share):
    faces = split(face_set(np.repeat(range(len(sizes)), sizes).tolist()), SplitSettings(test=share))
    held_out = faces.take(faces.splits == "test").class_counts()
    assert list(held_out.values()) == pytest.approx([share * size for size in sizes], abs=1)


def test_folds_test_every_person_once():
    faces = face_set([row % 5 for row in range(220)], [str(row % 11) for row in range(220)])
    tested = sum(
        split(faces, SplitSettings(folds=11, fold=fold)).splits == "test" for fold in range(11)
    )
    assert (tested == 1).all()


def test_official_splits_stay_whole_and_copies_are_marked():
    splits = ["train"] * 20 + ["validation"] * 5 + ["test"] * 5
    faces = face_set([0, 1] * 15, splits=splits)
    faces.images[20], faces.images[25], faces.images[26] = (
        faces.images[0],
        faces.images[1, :, ::-1] // 2,
        faces.images[21],
    )
    result = split(faces, SplitSettings())
    assert result.splits.tolist() == splits
    assert np.flatnonzero(result.leaked).tolist() == [20, 25]


def test_missing_validation_comes_out_of_training():
    result = split(face_set([0, 1] * 50, splits=["train"] * 80 + ["test"] * 20), SplitSettings())
    assert (result.splits[80:] == "test").all()
    assert (result.splits[:80] == "validation").sum() == 12


@pytest.mark.parametrize(
    ("labels", "cause"), [([0] * 9, "two classes"), ([0] * 9 + [1] * 2, r"disgust \(2\)")]
)
def test_unsplittable_sets_are_refused(labels, cause):
    with pytest.raises(MienError, match=cause):
        split(face_set(labels), SplitSettings())


def test_the_tree_search_finds_planted_copies_and_nothing_else():
    random = np.random.default_rng(0)
    images = random.integers(30, 226, (5000, 24, 24, 1)).astype(np.uint8)
    images[4000:4200] = images[:200] + random.integers(-12, 13, images[:200].shape)
    images[4100:4200] = images[4100:4200, :, ::-1]
    assert find_copies(images, 0.99)[1].tolist() == [[row, 4000 + row] for row in range(200)]


def test_a_model_knows_the_faces_that_it_and_its_parent_saw():
    images = drawn_set(90).images
    seen = record_seen(images[30:60], record_seen(images[:30]))
    assert was_seen(images[:, :, ::-1] // 2 + 30, seen).tolist() == [True] * 60 + [False] * 30


def test_ten_crop_takes_436_to_4360():
    faces = face_set([0] * 500 + [1] * 436, size=48)
    balanced = balance.ten_crop(faces, 0, share=0.875)
    assert balanced.class_counts() == {"angry": 500, "disgust": 4360}
    assert len({image.tobytes() for image in balanced.images[balanced.ids == "500"]}) == 10


def test_undersampling_and_caps():
    faces = face_set([0] * 50 + [1] * 7 + [2] * 20)
    assert list(balance.undersample(faces, 0).class_counts().values()) == [7, 7, 7]
    assert list(balance.undersample(faces, 0, cap=10).class_counts().values()) == [10, 7, 10]


def test_offline_augmentation_triples_and_is_seeded():
    faces = drawn_set(14)
    first, again, other = (
        balance.augment_offline(faces, seed, None, 2, 0.3, 0.2, 0.2, 0.1) for seed in (0, 0, 1)
    )
    assert len({image.tobytes() for image in first.images}) == 42
    assert np.array_equal(first.images, again.images)
    assert not np.array_equal(first.images, other.images)


def test_a_stored_set_comes_back_whole(tmp_path):
    faces = replace(face_set([0, 1]), subjects=np.array(["Zoë", ""]))
    faces.save(tmp_path / "faces.npz")
    assert all(
        np.array_equal(value, getattr(faces, name))
        for name, value in vars(FaceSet.load(tmp_path / "faces.npz")).items()
    )
