"""The loopback Hub's HTTP side."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qs, unquote, urlsplit


@dataclass
class Request:
    route: str | None
    method: str
    path: str
    query: dict
    token: str | None = field(repr=False)
    body: bytes = field(repr=False)
    status: int | None = None  # stays None when the connection was dropped

    def json(self):
        return json.loads(self.body)

    def flag(self, name):
        return self.query.get(name, [""])[0].lower() in ("1", "true")


class Handler(BaseHTTPRequestHandler):
    """Finds the route in `server.routes`, and sends what `server.serve` returns."""

    def handle(self):
        with suppress(ConnectionError):  # the client gave up, or was killed
            super().handle()

    def _handle(self):
        url, route, args = urlsplit(self.path), None, {}
        for name, (methods, pattern) in self.server.routes.items():
            if self.command in methods.split() and (match := re.fullmatch(pattern, url.path)):
                route, args = name, {key: value and unquote(value) for key, value in match.groupdict().items()}
                break
        token = self.headers.get("Authorization", "").removeprefix("Bearer ") or None
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(route, self.command, url.path, parse_qs(url.query), token, body)
        reply = self.server.serve(request, args)
        if reply is None:
            return  # HTTP/1.0: returning closes the connection
        request.status, content, headers = reply
        if not isinstance(content, bytes):
            content, headers = json.dumps(content).encode(), {"Content-Type": "application/json", **headers}
        self.send_response(request.status)
        for key, value in {**headers, "Content-Length": len(content)}.items():
            self.send_header(key, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    do_GET = do_HEAD = do_POST = do_PUT = _handle

    def log_message(self, *args):
        pass
