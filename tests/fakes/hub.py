"""As much of Hugging Face as a download needs, on loopback."""

import hashlib
import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler

from tests.fakes.ollama import LoopbackServer

NAME = "someone/tiny"


@contextmanager
def serve_hub(files, weights_may_finish, starts):
    """Gives the URL. The weights stop halfway until the event is set.

    `starts` gets the byte from which each request wants them.
    """

    class Handler(BaseHTTPRequestHandler):
        def log_message(self, *ignored):
            pass

        def do_HEAD(self):
            content = self._content()
            start = int(self.headers.get("Range", "bytes=0-").removeprefix("bytes=").rstrip("-"))
            self.send_response(404 if content is None else 206 if start else 200)
            content = content or b""
            self.send_header("ETag", hashlib.sha256(content).hexdigest())
            if start:
                self.send_header(
                    "Content-Range", f"bytes {start}-{len(content) - 1}/{len(content)}"
                )
            if self.command == "GET" and self.path.endswith(".safetensors"):
                starts.append(start)
            content = content[start:]
            self.send_header("Content-Length", str(len(content)))
            self.send_header("X-Repo-Commit", "c" * 40)
            self.end_headers()
            return content

        def do_GET(self):
            content = self.do_HEAD()
            with suppress(ConnectionError):
                self.wfile.write(content[: len(content) // 2])
                if self.path.endswith(".safetensors"):
                    weights_may_finish.wait()
                self.wfile.write(content[len(content) // 2 :])

        def _content(self):
            if self.path.startswith(f"/api/models/{NAME}/tree/"):
                tree = [
                    {"type": "file", "oid": "0", "path": path, "size": len(content)}
                    for path, content in files.items()
                ]
                return json.dumps(tree).encode()
            return files.get(self.path.removeprefix(f"/{NAME}/resolve/main/"))

    with LoopbackServer(Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server.url
        finally:
            weights_may_finish.set()
            server.shutdown()
