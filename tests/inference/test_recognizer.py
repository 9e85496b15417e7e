import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx
import pytest
from PIL import Image
from samples import FACE, portrait, run, scene

from mien import MienError, Recognizer
from mien.faces.images import resize, to_grey
from mien.inference.locations import BUNDLED, BUNDLED_FOLDER


def test_path_bytes_pil_and_array_agree(recognizer, tmp_path):
    path = tmp_path / "Zoë, 얼굴 1.PNG"
    Image.fromarray(portrait()).save(path)
    expected = recognizer.predict(portrait())
    assert [face.box.iou(FACE) > 0.6 for face in expected] == [True]
    assert sum(expected[0].scores.values()) == pytest.approx(1, abs=1e-4)
    for picture in (path, str(path), path.read_bytes(), Image.open(path)):
        assert recognizer.predict(picture) == expected
    assert recognizer.predict(portrait()[..., ::-1], channels="bgr") == expected
    assert recognizer.predict(to_grey(portrait()))[0].label == expected[0].label


def test_a_face_in_the_corner_has_its_box_inside(recognizer):
    (face,) = recognizer.predict(portrait()[58:, 84:])
    assert min(face.box) >= 0
    assert face.box.x1 < 15


@pytest.mark.parametrize("size", [48, 300, 1500])
def test_a_face_that_fills_the_picture_is_found(recognizer, size):
    (face,) = recognizer.predict(resize(portrait()[62:167, 80:185], size, size))
    assert face.box.area > 0.5 * size * size


def test_small_faces_in_twelve_megapixels(recognizer):
    places = [(x, y, 40) for x in range(150, 4000, 570) for y in range(200, 3000, 650)]
    found = recognizer.predict(scene(4000, 3000, places))
    hits = [
        sum(f.box.x1 < x < f.box.x2 and f.box.y1 < y < f.box.y2 for f in found)
        for x, y, _ in places
    ]
    assert hits == [1] * len(found) == [1] * len(places)


@pytest.mark.parametrize("shape", [(480, 640), (1, 1), (2, 3000)])
def test_no_face_is_one_empty_record(recognizer, shape):
    noise = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    (record,) = recognizer.predict(noise).records("x")
    assert (record["box"], record["label"], record["detector"]) == (
        None,
        None,
        recognizer.detector.name,
    )


def test_given_boxes_are_used_as_they_are():
    recognizer = Recognizer()
    boxes = [[80, 60, 128, 108], [-5, 0, 90, 90]]
    for given in (boxes, np.array(boxes)):
        prediction = recognizer.predict(portrait(), boxes=given)
        assert [list(face.box) for face in prediction] == boxes
        assert (
            prediction[0].scores
            == recognizer.predict(portrait()[60:108, 80:128], cropped=True)[0].scores
        )
    assert len(recognizer.predict(portrait(), boxes=[])) == 0
    for wrong in (
        [[1, 2, 3]],
        [[90, 90, 40, 40]],
        [[0.1, 0.1, 0.9, 0.9]],
        [[0, 0, np.nan, 9]],
        "box",
    ):
        with pytest.raises(MienError, match="x1, y1, x2, y2"):
            recognizer.predict(portrait(), boxes=wrong)


def test_an_error_in_a_batch_names_the_file():
    with pytest.raises(MienError, match=r"gone\.jpg: No such file"):
        Recognizer().predict_batch([portrait(), "gone.jpg"], cropped=True)


def test_low_confidence_is_uncertain():
    (face,) = Recognizer(min_confidence=1).predict(portrait(), boxes=FACE)
    assert face.label == "uncertain"
    assert face.confidence == max(face.scores.values())


def test_threads_and_batches_give_the_single_answers(recognizer):
    pictures = [portrait()[: 220 + 7 * step, step:] for step in range(10)]
    expected = [recognizer.predict(picture) for picture in pictures]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(recognizer.predict, pictures * 3)) == expected * 3
    assert recognizer.predict_batch(iter(pictures)) == expected
    for batched, picture in zip(
        recognizer.predict_batch(pictures * 7, cropped=True), pictures * 7, strict=True
    ):
        assert batched[0].scores == pytest.approx(
            recognizer.predict(picture, cropped=True)[0].scores, abs=1e-5
        )


@pytest.mark.parametrize("name", BUNDLED)
def test_bundled_models(name):
    classes = ["angry", "disgust", "fear", "happy", "sad", "surprise", "neutral"]
    assert Recognizer(name).info.classes == classes + ["contempt"] * (name == "ferplus")
    assert all(path.stat().st_size < 5e6 for path in BUNDLED_FOLDER.glob(f"{name}.*"))


def test_nothing_is_guessed_about_a_foreign_file(tmp_path):
    model = onnx.load(BUNDLED_FOLDER / "ferplus.onnx")
    model.metadata_props[0].value = model.metadata_props[0].value.replace(
        '"format": 1', '"format": 99'
    )
    onnx.save(model, tmp_path / "newer.onnx")
    model.ClearField("metadata_props")
    onnx.save(model, tmp_path / "bare.onnx")
    (tmp_path / "text.onnx").write_text("text")
    for name, cause in {
        "newer": "newer mien",
        "bare": "does not describe",
        "text": "not a readable",
        "gone": "no model",
    }.items():
        with pytest.raises(MienError, match=cause):
            Recognizer(tmp_path / f"{name}.onnx")


def test_prediction_loads_nothing_from_the_training_extra():
    code = (
        "import sys, mien.cli.predict, mien.cli.serve, mien.cli.live, mien.inference.video_writer;"
        "print({'torch', 'dvc', 'mlflow', 'scipy', 'matplotlib', 'hydra'} & set(sys.modules))"
    )
    assert run(sys.executable, "-c", code).strip() == "set()"


def test_onnx_runtime_keeps_no_identifier_for_its_telemetry(tmp_path):
    program = "from mien import Recognizer; import onnxruntime"
    run(sys.executable, "-c", program, env={"HOME": str(tmp_path)})
    assert not list(tmp_path.rglob(".onnxruntime"))
