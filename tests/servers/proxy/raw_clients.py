"""Clients that are none of ours, with one interface for the three transports. They send and return bytes."""

import contextlib
import http.client
import json
import queue
import socket
import subprocess
import threading
import time
from urllib.parse import urljoin, urlsplit

from servers.front.outside_client import ACCEPT, HANDSHAKE, STAMP, STATELESS, initialize, notification, request

ENDED = "ended"


def eventually(look):
    ends = time.monotonic() + 30
    while not (found := look()):
        assert time.monotonic() < ends
        time.sleep(0.02)
    return found


class _Client:
    """`read` returns a message, an HTTP response with an error status, or ENDED."""

    def __init__(self):
        self.inbox = queue.Queue()
        self.meta = {}
        self._ids = iter(range(100, 10**6))

    def send(self, message):
        self.send_bytes(message if isinstance(message, bytes) else json.dumps(message).encode())

    def read(self):
        return self.inbox.get(timeout=30)

    def ask(self, method, **params):
        self.start(method, **params)
        return json.loads(self.read())

    def start(self, method, id=None, meta=None, **params):
        message = request(method, id or next(self._ids), **params, _meta=self.meta | (meta or {}))
        self.send(message)
        return message["id"]

    def start_call(self, name, id=None, meta=None, **arguments):
        return self.start("tools/call", id, meta, name=name, arguments=arguments)

    def call(self, name, **arguments):
        return self.ask("tools/call", name=name, arguments=arguments)

    def report(self, **arguments):
        return json.loads(self.call("report", **arguments)["result"]["content"][0]["text"])

    def begin(self, revision=HANDSHAKE):
        if revision == STATELESS:
            self.meta = STAMP
            self.ask("server/discover")
        else:
            self.send(initialize(revision))
            assert "result" in json.loads(self.read())
            self.revision = revision
            self.send(notification("initialized"))
        return self

    def cancel(self, id):
        self.send(notification("cancelled", requestId=id))


class OverStdio(_Client):
    def __init__(self, proxy, env=None):
        super().__init__()
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        self.process = subprocess.Popen([proxy.command, *proxy.args], env=env, **pipes)
        self._reader = threading.Thread(target=self._read_lines, daemon=True)
        self._reader.start()

    def _read_lines(self):
        for line in self.process.stdout:
            self.inbox.put(line.removesuffix(b"\n"))
        self.inbox.put(ENDED)

    def send_bytes(self, data):
        self.process.stdin.write(data + b"\n")
        self.process.stdin.flush()

    def close(self):
        if not self.process.stderr.closed:
            with contextlib.suppress(OSError):
                self.process.stdin.close()
            self.stderr = self.process.stderr.read().decode()
            self.process.wait(30)
            self._reader.join(30)
            self.process.stdout.close()
            self.process.stderr.close()


class _OverWeb(_Client):
    def __init__(self, headers):
        super().__init__()
        self.headers = headers or {}
        self._sockets = []

    def _start(self, verb, url, data, headers):
        parts = urlsplit(url)
        connection = http.client.HTTPConnection(parts.netloc, timeout=60)
        connection.request(verb, f"{parts.path}?{parts.query}", data, headers | self.headers)
        self._sockets.append(connection.sock)
        return connection

    def _read(self, connection, is_all=False):
        try:
            with contextlib.closing(connection), connection.getresponse() as response:
                self._note(response)
                if response.status >= 300:
                    response.text = response.read().decode()
                    self.inbox.put(response)
                elif response.headers.get_content_type() == "text/event-stream":
                    self._read_events(response)
                elif body := response.read():
                    self.inbox.put(body)
        except (OSError, http.client.HTTPException):
            is_all = True
        if is_all:
            self.inbox.put(ENDED)

    def _read_events(self, response):
        pending = b""
        while chunk := response.read1():
            chunk = chunk.replace(b"\r", b"")
            *events, pending = (pending + chunk).split(b"\n\n") if b"\n" in chunk else [pending + chunk]
            for event in events:
                data = b"\n".join(line[6:] for line in event.split(b"\n") if line.startswith(b"data: "))
                if data:
                    self.inbox.put(data)

    def _note(self, response):
        pass

    def close(self):
        for one in self._sockets:
            with contextlib.suppress(OSError):
                one.shutdown(socket.SHUT_RDWR)


class OverHttp(_OverWeb):
    revision = None

    def __init__(self, proxy, headers=None):
        super().__init__(headers)
        self.url = proxy.url
        self.session = {}
        self._by_id = {}

    def _note(self, response):
        if "mcp-session-id" in response.headers:
            self.session = {"mcp-session-id": response.headers["mcp-session-id"]}

    def send(self, message):
        fields = message if isinstance(message, dict) else {}
        headers = {"accept": ACCEPT, "content-type": "application/json", **self.session}
        if self.meta:
            headers |= {"mcp-protocol-version": STATELESS, "mcp-method": fields["method"]}
            headers |= {"mcp-name": fields["params"]["name"]} if "name" in fields["params"] else {}
        elif self.revision:
            headers["mcp-protocol-version"] = self.revision
        data = message if isinstance(message, bytes) else json.dumps(message).encode()
        connection = self._start("POST", self.url, data, headers)
        self._by_id[fields.get("id")] = connection.sock
        if "method" in fields and "id" not in fields:
            self._read(connection)
        else:
            threading.Thread(target=self._read, args=[connection], daemon=True).start()

    def cancel(self, id):
        if not self.meta:
            super().cancel(id)
            return
        self._by_id[id].shutdown(socket.SHUT_RDWR)
        assert self.read() == ENDED

    def bodiless(self, verb):
        headers = {"accept": ACCEPT, "mcp-protocol-version": self.revision, **self.session}
        threading.Thread(target=self._read, args=[self._start(verb, self.url, None, headers)], daemon=True).start()


class OverSse(_OverWeb):
    def __init__(self, proxy, headers=None):
        super().__init__(headers)
        connection = self._start("GET", proxy.sse_url, None, {"accept": "text/event-stream"})
        threading.Thread(target=self._read, args=[connection, True], daemon=True).start()
        self.url = urljoin(proxy.sse_url, self.read().decode())

    def send_bytes(self, data):
        self._read(self._start("POST", self.url, data, {"content-type": "application/json"}))


CLIENTS = {"stdio": OverStdio, "http": OverHttp, "sse": OverSse}
