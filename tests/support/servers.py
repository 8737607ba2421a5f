"""HTTP servers on loopback."""

import json
import threading
from contextlib import contextmanager
from functools import partial
from http.server import BaseHTTPRequestHandler, SimpleHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Request(NamedTuple):
    method: str
    path: str
    headers: dict
    body: bytes


@contextmanager
def running(handler, tls=None):
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}/"
        server.requests, server.override = [], None
        server.handle_error = lambda *_: None
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class Files(SimpleHTTPRequestHandler):
    """Sends a directory's files, or the status and the headers in the server's `override`."""

    def do_GET(self):
        if not self.server.override:
            return super().do_GET()
        status, headers = self.server.override
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        return self.end_headers()

    def log_message(self, *_):
        self.server.requests.append(self.path)


class Scripted(BaseHTTPRequestHandler):
    """Sends what `reply(request)` returns: a status, and optionally a body and headers."""

    def __init__(self, *arguments, reply):
        self._reply = reply
        super().__init__(*arguments)

    def _answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(self.command, self.path, dict(self.headers), body)
        self.server.requests.append(request)
        given = self._reply(request)
        given = given if isinstance(given, tuple) else (given,)
        status, content, headers = (*given, *(b"", {})[len(given) - 1 :])
        content = json.dumps(content) if isinstance(content, dict) else content
        content = content.encode() if isinstance(content, str) else content
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PUT = _answer

    def log_message(self, *_):
        pass


def file_server(folder):
    return running(partial(Files, directory=str(folder)))


def scripted_server(reply, tls=None):
    return running(partial(Scripted, reply=reply), tls)
