"""Measures how long the event loop goes without turning, and can say what held it."""

import gc
import sys
import threading
import time
import traceback
from collections import Counter
from pathlib import Path

from PySide6.QtCore import Qt, QTimer

_BEAT_MS = 4
_SUSPICIOUS_SECONDS = 0.03
_WORTH_TRACING_MS = 60
_FRAMES = 5
_AT_REST = {"wait", "get", "_worker", "select", "result"}


class Heartbeat:
    """A stall is the whole gap between two beats, so it is overstated by up to one beat."""

    def __init__(self, trace=False):
        self.phase = "start"
        self.longest = {}
        """Each phase's longest stall, in milliseconds."""
        self._last = self._collecting_since = time.perf_counter()
        self._seen = Counter()
        self._trace = trace
        self._timer = QTimer(interval=_BEAT_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._beat)

    def start(self):
        self._last, self._worked = time.perf_counter(), time.thread_time()
        self._timer.start()
        if self._trace:
            gc.callbacks.append(self._time_collection)
            threading.Thread(target=self._watch, daemon=True).start()

    def stop(self):
        self._beat()
        self._timer.stop()

    def _beat(self):
        now = time.perf_counter()
        stall, seen = (now - self._last) * 1000, self._seen
        own, self._worked = (time.thread_time() - self._worked) * 1000, time.thread_time()
        self._last, self._seen = now, Counter()
        self.longest[self.phase] = max(stall, self.longest.get(self.phase, 0))
        if self._trace and stall > _WORTH_TRACING_MS:
            print(f"{stall:.0f} ms in {self.phase}, {own:.0f} of them at work on the GUI thread")
            for place, count in seen.most_common(8):
                print(f"  {count:3} × {place}")

    def _watch(self):
        while True:
            time.sleep(0.01)
            if time.perf_counter() - self._last > _SUSPICIOUS_SECONDS:
                names = {thread.ident: thread.name for thread in threading.enumerate()}
                for ident, frame in sys._current_frames().items():
                    if ident != threading.get_ident() and frame.f_code.co_name not in _AT_REST:
                        self._seen[f"{names.get(ident)}: {_place(frame)}"] += 1

    def _time_collection(self, step, info):
        if step == "start":
            self._collecting_since = time.perf_counter()
        elif (took := time.perf_counter() - self._collecting_since) > 0.01:
            self._seen[f"garbage collection, generation {info['generation']}"] += round(took * 100)


def _place(frame):
    stack = list(traceback.walk_stack(frame))
    own = [step for step in stack[1:] if "keepsake" in step[0].f_code.co_filename]
    return " < ".join(
        f"{Path(each.f_code.co_filename).name}:{line}" for each, line in [stack[0], *own][:_FRAMES]
    )
