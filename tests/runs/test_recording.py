import socket
from dataclasses import replace

import numpy as np
import pytest
from samples import ROOT

from mien import MienError
from mien.evaluation.predictions import Predictions
from mien.project.configuration import compose_params
from mien.runs.comparison import tables
from mien.runs.page import render_page
from mien.runs.reading import FinishedRun
from mien.runs.recording import Recorder
from mien.runs.store import Store

PARAMS = compose_params(ROOT)
ORIGIN = {"commit": "abc", "data_hash": "d", "training": "t"}
HISTORY = [
    {"epoch": epoch, "validation/accuracy": epoch / 10, "validation/loss": 1.0}
    for epoch in (1, 2, 3)
]


def all_runs(store):
    with store.client() as client:
        return client.search_runs([store.experiment_id(client, "mien")])


def test_one_run_for_each_experiment(tmp_path):
    store, picture = Store(tmp_path), tmp_path / "face.png"
    picture.touch()
    with pytest.raises(ZeroDivisionError), (recorder := Recorder(store, PARAMS, ORIGIN)).training():
        recorder.log_progress(HISTORY[:2])
        raise ZeroDivisionError
    assert [run.info.status for run in all_runs(store)] == ["FAILED"]
    for _ in range(2):
        Recorder(store, PARAMS, ORIGIN).finish(
            "key", HISTORY, {"test": {"odd [class]/../": 0.5}}, {}, [picture]
        )
    (run,) = all_runs(store)
    assert (run.info.status, run.data.params["model.name"], run.data.tags["mien.data_hash"]) == (
        "FINISHED",
        "compact",
        "d",
    )
    with store.client() as client:
        assert [point.step for point in client.get_metric_history(run.info.run_id, "epoch")] == [
            1,
            2,
            3,
        ]
        assert len(client.list_artifacts(run.info.run_id, "faces")) == 1

    other = compose_params(ROOT, ["export=fast"])
    Recorder(store, other, ORIGIN).finish("other", HISTORY, {}, {}, [])
    assert len(all_runs(store)) == 2
    with store.client() as client:
        client.delete_experiment(run.info.experiment_id)
    Recorder(store, other, ORIGIN).finish("other", HISTORY, {}, {}, [])
    assert len(all_runs(store)) == 1

    store.database = None  # as for a server
    for upload in (False, True):
        params = compose_params(ROOT, ["seed=1", f"tracking.upload_faces={upload}"])
        Recorder(store, params, ORIGIN).finish("third", HISTORY, {}, {}, [picture])
        with store.client() as client:
            assert len(client.list_artifacts(all_runs(store)[0].info.run_id, "faces")) == upload


def test_a_dead_server_does_not_stop_training_or_show_its_password(tmp_path, monkeypatch, capsys):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv(
            "MLFLOW_TRACKING_URI", f"http://user:secret@127.0.0.1:{closed.getsockname()[1]}"
        )
        recorder = Recorder(Store(tmp_path), PARAMS, ORIGIN)
        with recorder.training():
            recorder.log_progress(HISTORY)
        with pytest.raises(MienError, match="cannot be used") as error:
            recorder.finish("key", HISTORY, {}, {}, [])
    printed = capsys.readouterr().err
    assert printed.count("Training goes on") == 1
    assert "secret" not in printed + str(error.value)


def finished(name, right, first_digest=0):
    labels = np.arange(200) % 2
    answers = np.where(np.arange(200) < right, labels, 1 - labels)
    digests, blank = (first_digest + np.arange(200)).astype("S16"), np.full(200, "")
    predictions = Predictions(
        np.array(["$a^", "b"]),
        digests,
        blank,
        blank,
        labels,
        np.zeros(200, bool),
        np.eye(2)[answers],
    )
    metrics = {
        "test": predictions.figures(),
        "training": {"epochs": 3, "seconds": 60, "hardware": "2 cores"},
        "model": {"parameters": 9, "views": 1},
        "speed": {"faces_per_second": right},
    }
    return FinishedRun(
        name,
        name,
        {"trainer.epochs": "3", "paper.epochs": "100", "paper.accuracy": "0.7"},
        metrics,
        HISTORY,
        predictions,
    )


def test_the_comparison_pairs_only_runs_on_one_test_set():
    runs = [
        finished("<b>a|", 180),
        finished("b", 178),
        finished("c", 120),
        finished("elsewhere", 100, first_digest=1),
    ]
    results, differences, _ = tables(runs)
    verdicts = {(row["Ahead"], row["Behind"]): row["Difference"] for row in differences.rows}
    assert verdicts == {("<b>a|", "b"): "within noise", ("<b>a|", "c"): "real", ("b", "c"): "real"}
    assert (results.rows[0]["Paper"], results.rows[0]["Accuracy"]) == ("70.0%", "90.0%")
    assert "short" in results.rows[0]["Budget"]
    assert r"\<b\>a\|" in results.to_markdown()
    page = render_page([*runs[:3], replace(runs[3], mistakes=b"png")])
    assert "<b>a" not in page
    assert page.count("<img") == page.count('src="data:') == 4
