"""The real graph under DVC, in a project made by `mien init`. The tests build on one another."""

import contextlib
import os
import re
import signal
import subprocess
import time

import pytest
from samples import run, save_face

from mien import Recognizer
from mien.evaluation.predictions import Predictions
from mien.files import read_json
from mien.runs.reading import read_runs
from mien.runs.store import Store

CLASSES = {"Cheerful": "happy", "Sadness": "sad", "amazed": "surprise"}


def stages_run(output):
    return re.findall(r"Running stage '(\w+)'", output)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    root = tmp_path_factory.mktemp("pipeline")
    for seed in range(120):
        name, look = list(CLASSES.items())[seed % 3]
        save_face(root / "photos" / name / f"person{seed % 10}" / f"{seed}.png", look, seed)
    run("mien", "init", "project", "--data", "photos", "--cropped", cwd=root)
    project = root / "project"
    (project / "conf/trainer/finetune.yaml").write_text(
        "defaults: [default, _self_]\nepochs: 8\nbatch_size: 16\nstart_from: ferplus\n"
    )
    run("mien", "configure", cwd=project)
    run("git", "commit", "-am", "Shorten", cwd=project)
    return project


def test_a_killed_run_resumes_and_reaches_a_scored_model(project):
    with subprocess.Popen(["dvc", "repro"], cwd=project, start_new_session=True) as process:
        while process.poll() is None and not list(project.glob(".resume/[!.]*.ckpt")):
            time.sleep(0.01)
        os.killpg(process.pid, signal.SIGKILL)
    assert not (project / "data/train/weights.safetensors").exists()

    output = run("dvc", "repro", cwd=project)
    assert "Resuming after epoch" in output
    assert stages_run(output) == ["check", "train", "export", "evaluate", "record"]
    figures = read_json(project / "reports/metrics.json")["test"]
    assert figures["count"] == figures["leak_free_count"] == 24
    assert figures["accuracy"] == figures["leak_free_accuracy"] > 0.8
    (recorded,) = read_runs(Store(project), "mien", [], faces=True)
    assert [row["epoch"] for row in recorded.history] == list(range(1, 9))
    assert recorded.mistakes


def test_the_reported_scores_are_the_ones_that_users_get(project):
    recognizer = Recognizer(project / "data/export/model.onnx")
    assert recognizer.info.classes == ["sad", "amazed", "Cheerful"]
    photos = sorted((project.parent / "photos").rglob("*.png"))
    answers = {
        tuple(round(score, 4) for score in each[0].scores.values())
        for each in recognizer.predict_batch(photos, cropped=True)
    }
    for scores in Predictions.load(project / "reports/predictions.npz").scores:
        assert any(answer == pytest.approx(scores, abs=2e-4) for answer in answers)


def test_an_idle_run_does_nothing_and_git_gets_no_faces_or_paths(project):
    assert stages_run(run("dvc", "repro", cwd=project)) == ["check"]
    run("git", "add", "--all", cwd=project)
    added = run("git", "diff", "--cached", "--name-only", cwd=project).split()
    assert added == ["dvc.lock", "reports/metrics.json"]
    assert str(project.parent) not in run("git", "diff", "--cached", cwd=project)
    run("git", "commit", "-m", "Train", cwd=project)
    assert "leak_free_accuracy" in run("dvc", "metrics", "show", "--json", cwd=project)
    run("dvc", "plots", "show", cwd=project)
    assert (project / "dvc_plots/index.html").exists()


def test_push_and_pull_into_a_fresh_clone(project):
    clone = project.parent / "clone"
    run("git", "clone", project, clone)
    for folder, action in ((project, "push"), (clone, "pull")):
        with (folder / ".dvc/config.local").open("w") as config:
            config.write(
                f"[core]\nremote = team\n['remote \"team\"']\nurl = {project.parent / 'remote'}\n"
            )
        run("dvc", action, cwd=folder)
    assert (clone / "data/export/model.onnx").read_bytes() == (
        project / "data/export/model.onnx"
    ).read_bytes()


def test_a_study_queues_in_parallel_skips_what_is_done_and_fails_loudly(project):
    members = "experiments: [[seed=0], [export=plain], [trainer.epochs=0]]"
    (project / "studies/mine.yaml").write_text(members)
    try:
        output = run("mien", "study", "mine", "--jobs", "2", cwd=project, succeeds=False)
    finally:
        with contextlib.suppress(AssertionError):
            run("dvc", "queue", "stop", "--kill", cwd=project)
    assert output.count("Finished already") == 1
    assert "1 of 3 experiments failed" in output
    first, second = read_runs(Store(project), "mien", [], faces=False)
    assert (first.metrics["model"]["views"], second.metrics["model"]["views"]) == (2, 1)
    assert first.history == second.history  # its training came from the cache
    assert "within noise" in run("mien", "compare", cwd=project)
