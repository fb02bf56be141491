#!/usr/bin/env python3
"""A client of the socket.

usage: client.py (submit COMMAND ARG... | cancel KEY | events | history)
"""

import json
import os
import socket
import subprocess
import sys
from collections.abc import Iterator
from typing import Any


def call(method: str, **params: Any) -> Iterator[Any]:
    """Yields each notification, and then the result. Leaving early hangs up, which cancels the request."""
    status = subprocess.check_output(["ptxwatch", "status", "--json"])  # This also starts the daemon.
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(json.loads(status)["socket"])
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        connection.sendall(json.dumps(request).encode() + b"\n")
        for message in map(json.loads, connection.makefile("rb")):
            if "error" in message:
                raise RuntimeError(message["error"]["message"])
            if "result" in message:
                yield message["result"]
                return
            yield message["params"]


def main(action: str = "", *words: str) -> None:
    if action == "submit":
        messages = call("submit", argv=words, cwd=os.getcwd(), env=dict(os.environ), limits={"wall_s": 600})
    elif action == "cancel":
        messages = call("cancel", key=words[0])
    elif action == "events":
        messages = call("events")
    elif action == "history":
        messages = call("history", sort="memory", limit=5)
    else:
        sys.exit(__doc__)
    for message in messages:
        print(json.dumps(message), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
