"""Keeps Python's cycle collector on the GUI thread.

Left alone it runs on whichever thread allocates next. If that is a worker, it destroys Qt objects
there while the GUI thread is using them, which crashes the program.
"""

import gc

from PySide6.QtCore import QObject, QTimer

_CHECK_MS = 200


def collect_on_this_thread(owner: QObject) -> None:
    gc.disable()
    timer = QTimer(owner, interval=_CHECK_MS)
    timer.timeout.connect(_collect_if_due)
    timer.start()


def _collect_if_due() -> None:
    counts = zip(gc.get_count(), gc.get_threshold(), strict=True)
    due = [generation for generation, (count, limit) in enumerate(counts) if count > limit]
    if due:
        gc.collect(due[-1])
