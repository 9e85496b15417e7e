"""The routes. Pictures live in memory for one request and are never written anywhere."""

import asyncio
import time
from collections.abc import AsyncGenerator, Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.websockets import WebSocket, WebSocketDisconnect

from mien.errors import MienError
from mien.faces.images import PictureTooLargeError
from mien.inference.drawing import class_colours
from mien.inference.recognizer import Recognizer
from mien.inference.results import Prediction
from mien.inference.stream import LIVE_GATE
from mien.parallel import core_count
from mien.web.guard import Guard
from mien.web.openapi import describe_api

MAX_UPLOAD_BYTES = 32 * 2**20
MAX_FRAME_BYTES = 4 * 2**20
MAX_CONNECTIONS = 128
UPLOAD_SECONDS = 120
_PAGE = Path(__file__).parent / "static"


class _InMemoryForm(MultiPartParser):
    spool_max_size = MAX_UPLOAD_BYTES + 1  # Starlette would put anything over 1 MB on disk


def create_app(recognizer: Recognizer, hosts: list[str] | None = None) -> Starlette:
    """`hosts` are the names that the server answers to; None means any."""
    # Few threads, so that few pictures are decoded at a time, however many clients wait.
    workers = ThreadPoolExecutor(core_count())

    async def answer(work: Callable[[], Prediction]) -> dict[str, Any]:
        prediction = await asyncio.get_running_loop().run_in_executor(workers, work)
        fields = ("track", "box", "label", "confidence", "scores")
        return {
            **{
                name: getattr(prediction, name) for name in ("width", "height", "model", "detector")
            },
            "faces": [
                {name: record[name] for name in fields}
                for record in prediction.records()
                if record["box"]
            ],
        }

    async def predict(request: Request) -> Response:
        cropped = request.query_params.get("cropped", "false").lower()
        if cropped not in ("true", "false", "1", "0"):
            raise HTTPException(422, "cropped is true or false")
        picture = await _read_picture(request)
        try:
            return JSONResponse(
                await answer(lambda: recognizer.predict(picture, cropped=cropped in ("true", "1")))
            )
        except MienError as error:
            raise HTTPException(
                413 if isinstance(error, PictureTooLargeError) else 422, str(error)
            ) from error

    async def live(socket: WebSocket) -> None:
        await socket.accept()
        stream, start = recognizer.stream(denoise=True, gate=LIVE_GATE), time.monotonic()

        async def reply(frame: bytes) -> dict[str, Any]:
            try:
                return await answer(lambda: stream.update(frame, time.monotonic() - start))
            except MienError as error:
                return {"error": str(error)}

        try:
            while (message := await socket.receive())["type"] == "websocket.receive":
                await socket.send_json(await reply(message.get("bytes") or b""))
        except WebSocketDisconnect:
            pass

    info = recognizer.info
    model = {
        **asdict(info),
        "colours": class_colours(info.classes),
        "max_upload_bytes": MAX_UPLOAD_BYTES,
    }
    return Starlette(
        routes=[
            Route("/api/predict", predict, methods=["POST"]),
            Route("/api/model", lambda _: JSONResponse(model)),
            Route("/openapi.json", lambda _: JSONResponse(describe_api(MAX_UPLOAD_BYTES))),
            WebSocketRoute("/api/live", live),
            Route("/", lambda _: FileResponse(_PAGE / "index.html")),
            Mount("/static", StaticFiles(directory=_PAGE)),
        ],
        middleware=[Middleware(Guard, hosts=hosts)],
        exception_handlers={HTTPException: _as_json},
    )


def _as_json(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    return JSONResponse({"error": error.detail}, error.status_code, error.headers)


async def _read_picture(request: Request) -> bytes:
    too_large = HTTPException(
        413, f"the upload is larger than the limit of {MAX_UPLOAD_BYTES // 2**20} MB"
    )
    if int(request.headers.get("content-length", 0)) > MAX_UPLOAD_BYTES:
        raise too_large

    async def chunks() -> AsyncGenerator[bytes]:
        size = 0
        async for chunk in request.stream():
            size += len(chunk)
            if size > MAX_UPLOAD_BYTES:
                raise too_large
            yield chunk

    try:
        async with asyncio.timeout(UPLOAD_SECONDS):
            if (
                not request.headers.get("content-type", "")
                .lower()
                .startswith("multipart/form-data")
            ):
                return b"".join([chunk async for chunk in chunks()])
            form = await _InMemoryForm(request.headers, chunks(), max_files=1, max_fields=0).parse()
    except TimeoutError as error:
        raise HTTPException(408, f"the upload took longer than {UPLOAD_SECONDS} s") from error
    except (MultiPartException, ValueError, ClientDisconnect) as error:
        raise HTTPException(
            400, f"send one picture, as the body or as a form's only field ({error})"
        ) from error
    upload = next(iter(form.values()), None)
    picture = await upload.read() if isinstance(upload, UploadFile) else b""
    await form.close()
    return picture
