"""A scripted Ollama on loopback, speaking the real wire format.

    with ScriptedOllama() as ollama:
        ollama.say("A whole reply.")
        ollama.say(["<thi", "nk>hm</think>", "Exact chunks."])
        ollama.say(tool_call("search_memory", query="bike"), "Then the next reply.")
        ollama.say(["Three ", "tokens ", "then", Fail("out of memory")])
        ollama.responder = lambda request: request["messages"][-1]["content"].upper()

Queued replies go first, then the responder's, then DEFAULT_REPLY. It is as old as the Ollama that
Keepsake installs, until `version` is set to CURRENT.
"""

import hashlib
import json
import math
import re
import select
import socket
import threading
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler
from itertools import pairwise
from socketserver import ThreadingTCPServer

OLD, CURRENT = "0.24.0", "0.40.12"


@dataclass(frozen=True)
class Fail:
    """An error: mid-stream under HTTP 200, or with `status` as a reply's first step."""

    message: str = "the model crashed"
    status: int = 200


@dataclass(frozen=True)
class Stall:
    """Silence, until `release` is set or the client hangs up."""

    reached: threading.Event = field(default_factory=threading.Event)
    release: threading.Event = field(default_factory=threading.Event)
    abandoned: threading.Event = field(default_factory=threading.Event)


@dataclass(frozen=True)
class Pause:
    seconds: float


@dataclass(frozen=True)
class Weighed:
    """One token, with the chances of those that might have stood in its place."""

    chances: dict


class HangUp:
    """The connection closes without `done`."""


class CutOff:
    """The reply ends as one that ran out of tokens."""


def tool_call(name, /, **arguments):
    return {"tool_calls": [{"function": {"name": name, "arguments": arguments}}]}


def prompt_text(request):
    """All that a request shows the model."""
    return "\n".join(message["content"] for message in request["messages"])


def sifter(*picked):
    """A responder for which a row counts if it has one of these, which are also a list's names."""

    def respond(request):
        entry = request["messages"][-1]["content"].partition("\nEntry: ")[2]
        if entry and picked:
            return "Yes" if any(each in entry for each in picked) else "No"
        return json.dumps({"names": picked}) if request.get("format") else "Noted."

    return respond


def is_reading(request):
    return request["messages"][-1]["content"].rpartition("\n")[2].startswith("Message: ")


class ScriptedOllama:
    MODEL = "scripted"
    DEFAULT_REPLY = "Noted."

    def __init__(self):
        self.requests = []
        """The bodies of chat requests that asked for a reply."""
        self.readings = []
        """Those that asked for a message's facts, which `reader` answers from the last turn."""
        self.reader = lambda turn: "none"
        self.loads = []
        """The bodies of chat requests that only loaded or unloaded the model."""
        self.calls = []
        """The path and headers of every request."""
        self.version = OLD
        self.creations = []
        """The bodies of requests to create a model."""
        self.blobs = {}
        self.architecture = "llama"
        self.fits_on_card = 0
        """The largest window with which the model lies wholly on a graphics card."""
        self.loaded_with = None
        self.times_loaded = 0
        self.cached_tokens = 0
        self.responder = None
        self.models = {self.MODEL: {}}
        """Each model's extra fields, such as `remote_host` or `template`, for /api/show."""
        self.capabilities = ["completion"]
        """Add "tools" for a model with tool calling."""
        self.context_length = 32768
        self.parameters = 4_000_000_000
        self.count_tokens = lambda body: len(prompt_text(body).encode(errors="replace")) // 4
        """A request that this puts over `num_ctx` is refused, as the real one refuses it."""
        self.pull_script = [{"status": "pulling", "digest": "a", "total": 10, "completed": 10}]
        self.redirect_to = None
        self.replies = deque()
        self.stopped = threading.Event()
        self._server = LoopbackServer(_Handler)
        self._server.script = self
        self.url = self._server.url

    def say(self, *replies):
        """Queue replies. Each is text, one step, or a list of chunks and steps."""
        self.replies.extend(replies)

    def stop(self):
        """Go away, as an Ollama that was quit."""
        if not self.stopped.is_set():
            self.stopped.set()
            self._server.shutdown()
            self._server.server_close()

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *failure):
        self.stop()

    def shown(self, name):
        facts = {
            "general.architecture": self.architecture,
            "general.parameter_count": self.parameters,
            f"{self.architecture}.context_length": self.context_length,
        }
        if self.architecture == "qwen35":
            facts["qwen35.ssm.state_size"] = 128
        return {"capabilities": self.capabilities, "model_info": facts, **self.models[name]}

    def steps_for(self, request):
        if is_reading(request):
            reply = self.reader(request["messages"][-1]["content"])
        elif self.replies:
            reply = self.replies.popleft()
        else:
            reply = self.responder(request) if self.responder else None
        reply = self.DEFAULT_REPLY if reply is None else reply
        if isinstance(reply, str):
            return re.findall(r"\s*\S+|\s+", reply)
        return reply if isinstance(reply, list | tuple) else [reply]


class LoopbackServer(ThreadingTCPServer):
    """Unlike HTTPServer, it does not look up this computer's name."""

    daemon_threads = True
    request_queue_size = 64

    def __init__(self, handler):
        super().__init__(("127.0.0.1", 0), handler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *ignored):
        pass

    def do_GET(self):
        self.script = self.server.script
        self.script.calls.append((self.path, dict(self.headers)))
        self.begun = False
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with suppress(ConnectionError):
            if self.path.startswith("/api/blobs/"):
                self.script.blobs[self.path.rpartition("/")[2]] = content
                self._send({}, 201)
            elif self.script.redirect_to:
                self.send_response(307)
                self.send_header("Location", self.script.redirect_to + self.path)
                self.end_headers()
            elif answer := getattr(self, "_" + self.path.removeprefix("/api/"), None):
                answer(json.loads(content or "{}"))
            else:
                self._send({"error": "not found"}, 404)

    do_POST = do_DELETE = do_GET

    def _version(self, body):
        self._send({"version": self.script.version})

    def _tags(self, body):
        listed = [
            {
                "name": name if ":" in name else f"{name}:latest",
                "digest": hashlib.sha256(
                    repr([name, self.script.shown(name)]).encode()
                ).hexdigest(),
            }
            for name in self.script.models
        ]
        self._send({"models": listed})

    def _show(self, body):
        if self._model(body) is not None:
            self._send(self.script.shown(body["model"].removesuffix(":latest")))

    def _ps(self, body):
        running = []
        if self.script.loaded_with:
            name, window, _shift = self.script.loaded_with
            on_card = 100 if window <= self.script.fits_on_card else 0
            running.append({"name": f"{name}:latest", "size": 100, "size_vram": on_card})
        self._send({"models": running})

    def _create(self, body):
        self.script.creations.append(body)
        files = [self.script.blobs[digest] for digest in body["files"].values()]
        if self.script.version == CURRENT and not all(f.startswith(b"GGUF") for f in files):
            self._send({"error": "MLX runtime is not available"})
            return
        renderer = f"RENDERER {body['renderer']}" if "renderer" in body else ""
        made = {"template": body.get("template", "{{ .Prompt }}"), "modelfile": renderer}
        self.script.models[body["model"]] = made
        self._send({"status": "success"})

    def _delete(self, body):
        del self.script.models[body["model"]]
        self._send({})

    def _pull(self, body):
        if self._play(self.script.pull_script, lambda step: step):
            self.script.models[body["model"]] = {}
            self._send({"status": "success"})

    def _chat(self, body):
        if self._model(body) is None:
            return
        if body.get("keep_alive") != 0:
            self._load(body)
        if not body.get("messages"):
            self.script.loads.append(body)
            self._send({**_chunk(""), "done": True, "done_reason": "load"})
            return
        (self.script.readings if is_reading(body) else self.script.requests).append(body)
        tokens = self.script.count_tokens(body)
        if body.get("truncate") is False and tokens > body["options"]["num_ctx"]:
            self._send({"error": "the input length exceeds the context length"}, 400)
            return
        roles = [message["role"] for message in body["messages"] if message["role"] != "tool"]
        if self.script.version == CURRENT and ("user", "user") in pairwise(roles):
            self._send({"error": "Conversation roles must alternate"}, 500)
            return
        steps = self.script.steps_for(body)
        spoken = [step for step in steps if not isinstance(step, CutOff)]
        if self._play(spoken, _chunk):
            end = {
                "done": True,
                "done_reason": "stop" if len(spoken) == len(steps) else "length",
                "prompt_eval_count": tokens,
                "prompt_eval_duration": tokens * 1_000_000,
                "eval_count": len(spoken),
            }
            if self.script.version == CURRENT:
                end["prompt_eval_cached_count"] = self.script.cached_tokens
            self._send(_chunk("") | end)

    def _load(self, body):
        shift = body.get("shift", True) if self.script.version == CURRENT else None
        wanted = (body["model"], body.get("options", {}).get("num_ctx", 4096), shift)
        self.script.times_loaded += wanted != self.script.loaded_with
        self.script.loaded_with = wanted

    def _model(self, body):
        extra = self.script.models.get(body["model"].removesuffix(":latest"))
        if extra is None:
            self._send({"error": f"model '{body['model']}' not found"}, 404)
        return extra

    def _play(self, steps, to_line):
        """Whether the script ran to its end."""
        for step in steps:
            match step:
                case Fail(message, status):
                    self._send({"error": message}, status)
                    return False
                case bytes():
                    self._send(step)
                case HangUp():
                    return False
                case Weighed(chances):
                    top = [{"token": t, "logprob": math.log(c)} for t, c in chances.items()]
                    self._send(
                        to_line(top[0]["token"]) | {"logprobs": [top[0] | {"top_logprobs": top}]}
                    )
                case Pause(seconds):
                    self.script.stopped.wait(seconds)
                case Stall():
                    if not self._stall(step):
                        return False
                case _:
                    self._send(to_line(step))
        return True

    def _stall(self, stall):
        stall.reached.set()
        while not stall.release.is_set():
            if self.script.stopped.is_set():
                return False
            if select.select([self.connection], [], [], 0.01)[0]:
                with suppress(ConnectionError):
                    if self.connection.recv(1, socket.MSG_PEEK):
                        continue
                stall.abandoned.set()
                return False
        return True

    def _send(self, line, status=200):
        if not self.begun:
            self.begun = True
            self.send_response(status)
            self.send_header("Content-Type", "application/x-ndjson")
            self.end_headers()
        if not isinstance(line, bytes):
            line = json.dumps(line, ensure_ascii=False).encode(errors="replace")
        self.wfile.write(line + b"\n")


def _chunk(step):
    fields = {"content": step} if isinstance(step, str) else {"content": "", **step}
    return {"message": {"role": "assistant", **fields}, "done": False}
