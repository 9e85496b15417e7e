import io
import re
import shutil
import subprocess

import httpx
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from samples import portrait, scene
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from mien import Recognizer
from mien.web.app import MAX_UPLOAD_BYTES

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")


def jpeg(pixels):
    buffer = io.BytesIO()
    Image.fromarray(pixels).save(buffer, "JPEG", quality=92)
    return buffer.getvalue()


PHOTO = jpeg(portrait())


@pytest.fixture(scope="module")
def url():
    with subprocess.Popen(
        ["mien", "serve", "--port", "0"], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+", server.stdout.readline())[0]
        finally:
            server.terminate()


def test_body_and_form_give_the_librarys_answer(url):
    answer = httpx.post(f"{url}/api/predict", content=PHOTO).json()
    assert httpx.post(f"{url}/api/predict", files={"file": PHOTO}).json() == answer
    (record,) = Recognizer().predict(PHOTO).records()
    assert answer["faces"][0].items() <= record.items()
    assert httpx.post(f"{url}/api/predict?cropped=true", content=PHOTO).json()["faces"][0][
        "box"
    ] == [0, 0, 256, 300]

    described = httpx.get(f"{url}/openapi.json").json()["paths"]["/api/predict"]["post"][
        "responses"
    ]["200"]
    schema = described["content"]["application/json"]["schema"]["properties"]
    assert (schema.keys(), schema["faces"]["items"]["properties"].keys()) == (
        answer.keys(),
        answer["faces"][0].keys(),
    )


def test_refusals_are_json_with_a_cause(url):
    too_much = bytes(MAX_UPLOAD_BYTES + 1)
    for status, request in [
        (422, {"content": b"words"}),
        (422, {"content": b""}),
        (413, {"content": too_much}),
        (413, {"content": iter([too_much])}),
        (400, {"content": b"x", "headers": {"content-type": "multipart/form-data"}}),
        (403, {"content": PHOTO, "headers": {"origin": "http://site.example"}}),
        (403, {"content": PHOTO, "headers": {"host": "site.example"}}),
    ]:
        response = httpx.post(f"{url}/api/predict", **request)
        assert (response.status_code, list(response.json())) == (status, ["error"])


def test_the_live_socket_tracks_and_survives_a_bad_frame(url):
    address = url.replace("http", "ws") + "/api/live"
    with connect(address) as socket:
        for frame, expected in [
            (PHOTO, '"track":1'),
            (b"junk", "error"),
            ("text", "error"),
            (PHOTO, '"track":1'),
        ]:
            socket.send(frame)
            assert expected in socket.recv()
    with pytest.raises(InvalidStatus), connect(address, origin="http://site.example"):
        pass


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
def test_the_page_with_a_photo_and_the_webcam(url, tmp_path):
    (tmp_path / "camera.mjpeg").write_bytes(jpeg(scene(640, 480, [(200, 220, 150)])) * 5)
    flags = ["--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=CHROMIUM,
            args=[*flags, f"--use-file-for-fake-video-capture={tmp_path / 'camera.mjpeg'}"],
        )
        page, requests, errors = browser.new_page(), [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        expect.set_options(timeout=30_000)
        page.goto(url)
        expect(page.locator("#model")).to_contain_text("ferplus")

        page.set_input_files(
            "#file", {"name": "<b>x.jpg", "mimeType": "image/jpeg", "buffer": PHOTO}
        )
        expect(page.locator("#status")).to_have_text("1 face in <b>x.jpg.")
        expect(page.locator(".score")).to_have_count(8)
        page.set_input_files(
            "#file", {"name": "a.jpg", "mimeType": "image/jpeg", "buffer": b"words"}
        )
        expect(page.locator("#status")).to_contain_text("not a picture")

        page.click("#webcam")
        expect(page.locator("#status")).to_contain_text(re.compile("1 face · .* a second"))
        # The view is a mirror, so a face on the left has its box on the right.
        assert page.evaluate("parseFloat(document.querySelector('.box').style.left)") > 50
        page.click("#webcam")
        expect(page.locator(".box")).to_have_count(0)
        page.set_viewport_size({"width": 360, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert not errors
    assert all(address.removeprefix("blob:").startswith(url) for address in requests)
