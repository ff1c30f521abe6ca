"""Passes every byte to a real Ollama, and keeps what was sent so that a test can search it."""

import select
import socket
import socketserver
import threading
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit


@contextmanager
def listening_in(url):
    """Gives the address to use instead of `url`, and the bytes sent there so far."""
    sent = bytearray()
    target = urlsplit(url)

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            with suppress(OSError), socket.create_connection((target.hostname, target.port)) as out:
                while True:
                    source = select.select([self.request, out], [], [])[0][0]
                    if not (data := source.recv(65536)):
                        return
                    if source is self.request:
                        sent.extend(data)
                    (self.request if source is out else out).sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_address[1]}", sent
        finally:
            server.shutdown()
