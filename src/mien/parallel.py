"""Ordered work on every core, in bounded memory."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice


def core_count() -> int:
    return os.process_cpu_count() or 1


def map_in_threads[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item]
) -> Iterator[Result]:
    """Like `map`. Threads are enough: decoders, OpenCV and ONNX Runtime all release the GIL."""
    workers = core_count()
    pending: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(workers) as pool:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > 2 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def map_if_many[Item, Result](
    work: Callable[[Item], Result], items: Sequence[Item]
) -> Iterator[Result]:
    """For work of about a millisecond each, where a few items do not repay starting threads."""
    return map_in_threads(work, items) if len(items) > 3 else map(work, items)


def read_ahead[Item](items: Iterator[Item], depth: int) -> Iterator[Item]:
    """Produce the next few items in another thread, while the caller works on this one."""

    def produce() -> list[Item]:
        return list(islice(items, 1))

    with ThreadPoolExecutor(1) as pool:
        pending = deque(pool.submit(produce) for _ in range(depth))
        while produced := pending.popleft().result():
            pending.append(pool.submit(produce))
            yield produced[0]
