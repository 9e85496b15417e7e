import numpy as np
import pytest
from samples import save_face
from scipy.special import softmax

from mien.cli.main import main
from mien.evaluation.calibration import calibration_error, fit_temperature
from mien.evaluation.intervals import accuracy_interval, paired_p_value
from mien.evaluation.metrics import class_figures, curve_figures
from mien.evaluation.predictions import Predictions
from mien.files import read_json


def test_figures_on_a_worked_case():
    scores, labels = (
        np.array([[0.9, 0.1], [0.6, 0.4], [0.3, 0.7], [0.45, 0.55]]),
        np.array([0, 1, 1, 1]),
    )
    figures = curve_figures(scores, labels)
    assert (figures["accuracy"], figures["auc"]) == (0.75, 1.0)
    assert figures["macro_f1"] == pytest.approx((2 / 3 + 4 / 5) / 2)
    assert class_figures(scores, labels, "ab")["a"] == pytest.approx(
        {"precision": 0.5, "recall": 1, "f1": 2 / 3, "count": 1}
    )
    assert calibration_error(scores, labels) == pytest.approx((0.1 + 0.6 + 0.3 + 0.45) / 4)


def test_wilsons_interval_and_its_widening_by_person():
    correct = np.arange(100) < 80
    assert accuracy_interval(correct, np.full(100, "")) == pytest.approx((0.7112, 0.8666), abs=1e-4)
    low, high = accuracy_interval(correct, (np.arange(100) // 10).astype(str))
    assert low < 0.5 < 0.9 < high


def test_mcnemar():
    first = np.array([True] * 9 + [False] + [True] * 50)
    second = np.array([False] * 9 + [True] + [True] * 50)
    assert paired_p_value(first, second, np.full(60, "")) == pytest.approx(2 * 11 / 1024)
    assert paired_p_value(first, second, np.full(60, "one person")) == 1
    assert paired_p_value(first, first, np.full(60, "")) == 1


def test_temperature_is_recovered():
    random = np.random.default_rng(0)
    logits = random.normal(0, 2, (5000, 5))
    labels = random.multinomial(1, softmax(logits, axis=1)).argmax(axis=1)
    assert fit_temperature(3 * logits, labels) == pytest.approx(3, rel=0.05)


def test_evaluate_matches_classes_by_name(tmp_path, capsys):
    for seed, folder in enumerate(["Surprised", "HAPPINESS", "HAPPINESS", "bored"]):
        save_face(tmp_path / "set" / folder / f"{seed}.png", seed=seed)
    with pytest.raises(SystemExit) as ended:
        main(["evaluate", str(tmp_path / "set"), "--cropped", "--output", str(tmp_path / "report")])
    assert not ended.value.code
    figures = read_json(tmp_path / "report/metrics.json")["all"]
    assert {name: each["count"] for name, each in figures["classes"].items()} == {
        "happy": 2,
        "surprise": 1,
    }
    assert Predictions.load(tmp_path / "report/predictions.npz").labels.tolist() == [3, 3, 5]
    assert "the model has no class bored" in capsys.readouterr().out
    assert (tmp_path / "report/faces/likely_wrong_labels.csv").exists()
