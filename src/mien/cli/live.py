"""`mien live`"""

import sys
import time
from argparse import Namespace
from collections import deque
from collections.abc import Iterable

import cv2
import numpy as np
from PIL import Image

from mien.cli.formats import record_writer
from mien.cli.options import recognizer_for, smoothing_for
from mien.errors import MienError
from mien.faces.images import Pixels, resize
from mien.inference.camera import Camera
from mien.inference.drawing import annotate
from mien.inference.results import Prediction
from mien.inference.stream import LIVE_GATE

_WITHOUT_WINDOW = "Use `mien serve` for the webcam in a browser, or --no-window for JSON lines."


def run(options: Namespace) -> None:
    recognizer = recognizer_for(options)
    gate = LIVE_GATE if options.gate is None else options.gate
    stream = recognizer.stream(
        smoothing_s=smoothing_for(options), denoise=options.denoise, gate=gate
    )
    camera = Camera(options.source)
    frames = (
        (np.asarray(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB), np.uint8), time_s)
        for bgr, time_s in camera
    )
    results = ((pixels, stream.update(pixels, time_s)) for pixels, time_s in frames)
    if options.window:
        return _show(results, f"mien: {camera.name}")
    write = record_writer("jsonl", sys.stdout, recognizer.info.classes)
    for _, prediction in results:
        for record in prediction.records(camera.name):
            write(record)
        sys.stdout.flush()
    return None


def _show(results: Iterable[tuple[Pixels, Prediction]], title: str) -> None:
    try:
        import tkinter

        from PIL import ImageTk
    except ImportError as error:
        raise MienError(
            f"This Python has no Tk, so it cannot open a window. {_WITHOUT_WINDOW}"
        ) from error
    try:
        window = tkinter.Tk()
    except tkinter.TclError as error:
        raise MienError(f"No window could be opened ({error}). {_WITHOUT_WINDOW}") from error
    closed = tkinter.BooleanVar(window)
    window.title(title)
    window.protocol("WM_DELETE_WINDOW", lambda: closed.set(True))
    for key in ("<Escape>", "q"):
        window.bind(key, lambda _: closed.set(True))
    screen = tkinter.Label(window, borderwidth=0)
    screen.pack(expand=True)

    photo = None
    shown_at: deque[float] = deque(maxlen=30)
    for pixels, prediction in results:
        shown_at.append(time.perf_counter())
        rate = (len(shown_at) - 1) / max(shown_at[-1] - shown_at[0], 1e-9)
        caption = f"{rate:.0f} fps  {prediction.model}  {prediction.detector}  q quits"
        height, width = pixels.shape[:2]
        fit = min(
            0.9 * window.winfo_screenwidth() / width, 0.9 * window.winfo_screenheight() / height, 1
        )
        drawn = annotate(pixels, prediction, scores=True, caption=caption)
        image = Image.fromarray(resize(drawn, round(width * fit), round(height * fit)))
        if photo is None or (photo.width(), photo.height()) != image.size:
            photo = ImageTk.PhotoImage(image)
            screen.configure(image=photo)
        else:
            photo.paste(image)
        window.update()
        if closed.get():
            break
    window.destroy()
