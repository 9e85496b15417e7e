"""The published facts about FER2013 and FER+. These run when MIEN_DATA_DIR holds the files."""

import numpy as np
import pytest
from samples import ROOT

from mien.datasets.clean import clean
from mien.datasets.crop import crop
from mien.datasets.sources import Source, sources_of
from mien.datasets.split import SplitSettings, split
from mien.evaluation.scoring import score
from mien.faces.crops import Preprocessing
from mien.inference.model_file import ModelFile
from mien.project.configuration import compose_params


def load(data, folder):
    params = compose_params(ROOT, [f"data={data}"])
    (source,) = sources_of(params["data"]["sources"])
    source.gather(folder / "raw", folder)
    return params, *clean([source], {source.name: source.location(folder / "raw", folder)})


def test_fer2013(real_data, tmp_path):
    real_data("fer2013.*")
    params, faces, pictures, dropped = load("fer2013", tmp_path)
    assert [(row.split, row.reason[:5]) for row in dropped] == [("train", "blank")] * 11
    faces = split(crop(faces, pictures, Preprocessing(**params["preprocess"]))[0], SplitSettings())
    train, validation, test = (
        faces.take(faces.splits == name) for name in ("train", "validation", "test")
    )
    assert list(validation.class_counts().values()) == [467, 56, 496, 895, 653, 415, 607]
    assert list(test.class_counts().values()) == [491, 55, 528, 879, 594, 416, 626]
    assert np.isin(test.digests, train.digests).sum() == 288
    assert test.leaked.sum() == 320
    assert score(ModelFile("fer2013"), test, pictures)[0].correct.mean() > 0.72


def test_ferplus(real_data, tmp_path):
    real_data("fer2013.*"), real_data("fer2013new.csv")
    _, faces, pictures, _ = load("ferplus", tmp_path)
    assert [(faces.splits == name).sum() for name in ("validation", "test")] == [3199, 3153]
    model = ModelFile("ferplus")
    assert score(model, faces.take(faces.splits == "test"), pictures)[0].correct.mean() > 0.865
    assert score(model, faces.take(np.arange(300)), pictures)[0].leaked.all()


def test_portraits(real_data):
    left_out = Source("portraits", cropped=True, rename={"contempt": None})
    faces, pictures, _ = clean([left_out], {"portraits": real_data("portraits")})
    predictions = score(ModelFile("ferplus"), faces, pictures)[0]
    assert len(faces) == 1122
    assert predictions.correct.mean() >= 0.62
    assert predictions.leaked.mean() == pytest.approx(0, abs=0.01)
