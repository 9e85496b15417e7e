import ast
import importlib.util
from pathlib import Path

import pytest
from samples import ROOT, run, save_face

from mien import MienError
from mien.project.configuration import check_params, compose_params, write_params
from mien.project.fingerprints import _read_module, module_digests, stage_fingerprints
from mien.project.scaffold import create_project
from mien.project.workspace import load_params, read_yaml


@pytest.fixture
def project(tmp_path, monkeypatch):
    for seed, name in enumerate(["happy/a.png", "sad/b.png"]):
        save_face(tmp_path / "my photos" / name, seed=seed)
    create_project(tmp_path / "project", [tmp_path / "my photos"], cropped=True)
    monkeypatch.chdir(tmp_path / "project")
    return tmp_path / "project"


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def changed_stages(change):
    before = stage_fingerprints(load_params())
    change()
    _read_module.cache_clear()
    return [
        stage
        for stage, value in stage_fingerprints(load_params()).items()
        if value != before[stage]
    ]


def test_the_committed_params_are_the_defaults():
    if "params.yaml" in run("git", "status", "--porcelain", "params.yaml", cwd=ROOT):
        pytest.skip("params.yaml holds an experiment")
    assert read_yaml(ROOT / "params.yaml") == compose_params(ROOT)


@pytest.mark.parametrize("file", ["conf/config.yaml", "params.yaml"])
def test_an_edit_is_never_silently_ignored(project, file):
    assert "These are the defaults" in check_params(project)
    edit(project / file, "\nseed: 0", "\nseed: 5")
    with pytest.raises(MienError, match=rf"(?s)^{file[:5]}.*seed: .*dvc exp run"):
        check_params(project)


def test_an_experiment_is_announced_until_something_is_edited(project):
    write_params(project, ["model=vgg16"])
    assert "model vgg16" in check_params(project)
    assert "This is an experiment" in check_params(project)
    edit(project / "conf/optimizer/adam.yaml", "1.0e-4", "7e-4")
    with pytest.raises(MienError, match="conf/ changed"):
        check_params(project)


def test_adding_changing_or_removing_a_photo_is_seen(project):
    photo = project.parent / "my photos/sad/c.png"
    for change in (lambda: save_face(photo), lambda: save_face(photo, seed=9), photo.unlink):
        assert changed_stages(change) == ["download", "clean"]
    assert changed_stages((photo.parent / ".DS_Store").touch) == []


def test_code_is_seen_only_by_the_stages_that_reach_it(project):
    (project / "mine.py").write_text("import helper")
    (project / "helper.py").write_text("x = 1")
    write_params(project, ["balance._target_=mine.method"])
    assert changed_stages(lambda: edit(project / "helper.py", "1", "2")) == ["balance"]
    assert "mien.training.augment" in module_digests(["pipeline.train"])
    assert not any(
        "training" in name or "web" in name for name in module_digests(["pipeline.crop"])
    )


def test_the_quick_import_search_agrees_with_the_parser():
    for path in (ROOT / "src").rglob("[a-z]*.py"):
        module = ".".join(path.relative_to(ROOT / "src").with_suffix("").parts)
        imports = [
            node.module
            for node in ast.walk(ast.parse(path.read_text()))
            if isinstance(node, ast.ImportFrom)
        ]
        own = {
            name
            for name in imports
            if name.startswith("mien.")
            and not importlib.util.find_spec(name).submodule_search_locations
        }
        assert own <= module_digests([module]).keys()


def test_init_commits_no_path_or_photo_and_overwrites_nothing(project):
    assert load_params()["trainer"]["start_from"] == "ferplus"
    history = run("git", "log", "--patch", cwd=project)
    assert "pipeline/train.py" in history
    assert str(project.parent) not in history
    assert run("git", "status", "--porcelain", cwd=project) == ""
    (project.parent / "other").mkdir()
    (project.parent / "other/dvc.yaml").write_text("mine")
    with pytest.raises(MienError, match="Nothing was written"):
        create_project(project.parent / "other")
    assert [path.name for path in (project.parent / "other").iterdir()] == ["dvc.yaml"]


def test_no_stage_reads_a_file_inside_a_cached_stages_output_folder():
    stages = read_yaml(ROOT / "dvc.yaml")["stages"]
    outputs = {
        Path(out) for name in stages.keys() - {"check"} for out in stages[name].get("outs", [])
    }
    inputs = [Path(dep) for stage in stages.values() for dep in stage.get("deps", [])]
    assert [path for path in inputs if outputs & set(path.parents)] == []
