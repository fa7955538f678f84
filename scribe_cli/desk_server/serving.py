"""`desk`."""

import secrets
import signal
import socket
import tempfile
import threading
import webbrowser
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.routing import Mount

from ..errors import InputError, UsageError
from ..formats.paths import PathLike
from .folder import Folder
from .guard import Guard
from .routes import Desk

_LOOPBACK = "127.0.0.1"
_SECONDS_TO_FINISH = 3
"""For a change that is being saved when the desk is stopped."""


def _listening(port: int) -> socket.socket:
    try:
        listener = socket.create_server((_LOOPBACK, port))
    except (OSError, OverflowError) as error:
        raise UsageError(f"Port {port} cannot be used. Leave out --port, and scribe will find a free one.") from error
    # Without this, each answer waits some 40 ms for the browser to acknowledge its first part.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def desk(folder: PathLike, *, port: int = 0, browser: bool = True, ready: Callable[[str], None] = print) -> None:
    """Serve a folder's pages to a browser on this computer, until interrupted. `ready` is given the address."""
    root = Path(folder).resolve()
    if not root.is_dir():
        raise InputError(f"{folder} is not a folder. Give the folder that holds the images.", "not_found")
    pages = Folder(root)
    pages.list_pages()
    if not pages.pages:
        raise InputError(f"The folder {folder} holds no images.", "not_found")
    token = secrets.token_urlsafe(24)
    with (
        _listening(port) as listener,
        tempfile.TemporaryDirectory() as scratch,
        closing(Desk(pages, Path(scratch))) as served,
        ExitStack() as stack,
    ):
        port = listener.getsockname()[1]
        app = Guard(Starlette(routes=[Mount(f"/{token}", routes=served.routes())]), token, port)
        config = uvicorn.Config(
            app,
            log_level="warning",
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=_SECONDS_TO_FINISH,
        )
        ready(address := f"http://{_LOOPBACK}:{port}/{token}/")
        if browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        if threading.current_thread() is threading.main_thread():
            # Being terminated then ends the desk as Ctrl+C does, with its tasks stopped and its scratch removed.
            stack.callback(signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, signal.default_int_handler))
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run(sockets=[listener])
