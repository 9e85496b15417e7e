"""CK+: sequences from a neutral face to a peak, under `cohn-kanade-images/` and `Emotion/`."""

from pathlib import Path

from mien.datasets.readers.listing import Entry, Listing, picture_files

_CODES = dict(
    enumerate(("neutral", "angry", "contempt", "disgust", "fear", "happy", "sad", "surprise"))
)
_PEAK_FRAMES = 3


def read(path: Path) -> Listing | None:
    frames_root = next(path.glob("**/cohn-kanade-images"), None)
    labels_root = next(path.glob("**/Emotion"), None) if frames_root else None
    if frames_root is None or labels_root is None:
        return None
    entries = []
    for label_file in sorted(labels_root.glob("S*/*/S*_emotion.txt")):
        subject, sequence = label_file.parts[-3:-1]
        folder = frames_root / subject / sequence
        frames = [(folder / file).relative_to(path).as_posix() for file in picture_files(folder)]
        label = _label(label_file)
        if label is None or len(frames) < 2:
            problem = "no frames for this label" if label else "not a code from 0 to 7"
            entries.append(Entry(label_file.relative_to(path).as_posix(), {}, problem=problem))
            continue
        entries.append(Entry(frames[0], {"neutral": 1.0}, subject))
        entries += [Entry(frame, {label: 1.0}, subject) for frame in frames[1:][-_PEAK_FRAMES:]]
    return Listing(path, entries)


def _label(file: Path) -> str | None:
    try:
        code = float(file.read_text("utf-8-sig"))
    except ValueError:
        return None
    return _CODES.get(int(code)) if code.is_integer() else None
