"""Sixteen clients send a photo to `mien serve` for a minute.

python benchmarks/server.py PHOTO
"""

import http.client
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import psutil
from common import print_table, running_server

CLIENTS, SECONDS = 16, 60
photo = Path(sys.argv[1]).read_bytes()


def client(port: int, until: float) -> list[tuple[float, int]]:
    connection, answers = http.client.HTTPConnection("127.0.0.1", port, timeout=30), []
    while (start := time.perf_counter()) < until:
        connection.request("POST", "/api/predict", photo)
        response = connection.getresponse()
        response.read()
        answers.append((time.perf_counter() - start, response.status))
    return answers


with running_server() as (port, process), ThreadPoolExecutor(CLIENTS) as pool:
    work = [pool.submit(client, port, time.perf_counter() + SECONDS) for _ in range(CLIENTS)]
    memory = []
    for _ in range(6):
        time.sleep(SECONDS / 6)
        memory.append(f"{psutil.Process(process).memory_info().rss / 1e6:.0f}")
    waits, statuses = np.array([answer for each in work for answer in each.result()]).T
print_table(
    ["answers/s", "errors", "median and 99th percentile, ms", "MB, every 10 s"],
    [
        [
            f"{len(waits) / SECONDS:.0f}",
            (statuses != 200).sum(),
            np.percentile(1000 * waits, [50, 99]).round(),
            ", ".join(memory),
        ]
    ],
)
