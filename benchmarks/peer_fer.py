"""The `fer` package's side of peer.py. It runs in fer's own environment."""

import json
import sys
import time

import cv2
import numpy as np
from fer.fer import FER

task, path = sys.argv[1:]
detector = FER()

if task == "photo":
    result = len(detector.detect_emotions(cv2.imread(path)))
elif task == "video":
    capture = cv2.VideoCapture(path)
    frames = [capture.read()[1] for _ in range(101)]
    detector.detect_emotions(frames.pop())
    start = time.perf_counter()
    for frame in frames:
        detector.detect_emotions(frame)
    result = len(frames) / (time.perf_counter() - start)
elif task == "crops":
    # Straight into its network, already resized and scaled: the quickest way that it has.
    crops = np.array([cv2.resize(crop, (64, 64)) for crop in np.load(path)], np.float32) / 127.5 - 1
    rates = []
    for _ in range(3):
        start = time.perf_counter()
        for batch in np.array_split(crops, len(crops) // 32):
            detector._classify_emotions(batch)
        rates.append(len(crops) / (time.perf_counter() - start))
    result = float(np.median(rates))
else:
    with open(path) as listing:
        images = map(cv2.imread, json.load(listing))
    found = (
        detector.detect_emotions(image, [(0, 0, image.shape[1], image.shape[0])])
        for image in images
    )
    result = [
        max(each[0]["emotions"], key=each[0]["emotions"].get) if each else None for each in found
    ]
print(json.dumps(result))
