"""`mien serve`"""

import ipaddress
import socket
from argparse import Namespace

import uvicorn

from mien.cli.options import recognizer_for
from mien.errors import MienError
from mien.web.app import MAX_CONNECTIONS, MAX_FRAME_BYTES, create_app


def run(options: Namespace) -> None:
    recognizer = recognizer_for(options)
    family = socket.AF_INET6 if ":" in options.host else socket.AF_INET
    try:
        listener = socket.create_server((options.host, options.port), family=family)
    except (OSError, OverflowError) as error:
        raise MienError(
            f"Cannot listen on {options.host}:{options.port}: {error}. Try another --port."
        ) from error
    # asyncio sets this only on sockets that it made; without it, each answer waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    address, port = listener.getsockname()[:2]
    is_local = ipaddress.ip_address(address).is_loopback
    host = f"[{address}]" if ":" in address else address
    app = create_app(recognizer, hosts=["localhost", host] if is_local else None)
    print(
        f"Serving {recognizer.info.name} with {recognizer.detector.name} at http://{host}:{port}",
        flush=True,
    )
    if not is_local:
        print(
            "Anyone who can reach this address can use it: there is no password and no encryption."
        )
    config = uvicorn.Config(
        app,
        log_level="warning",
        limit_concurrency=MAX_CONNECTIONS,
        ws_max_size=MAX_FRAME_BYTES,
        ws_per_message_deflate=False,
    )
    uvicorn.Server(config).run([listener])
