"""Ctrl+Alt+K from any program, on X11 and Windows. Only that one key is ever heard."""

import ctypes
import sys
from ctypes import POINTER, c_int, c_uint32, c_void_p
from typing import Any

from PySide6.QtCore import (
    QAbstractNativeEventFilter,
    QCoreApplication,
    QObject,
    QSocketNotifier,
    Signal,
)
from PySide6.QtGui import QGuiApplication

KEYS = "Ctrl+Alt+K"
_X_CONTROL_ALT, _X_LOCKS = 4 | 8, (0, 2, 16, 2 | 16)  # With and without Caps Lock and Num Lock.
_X_KEY_PRESS, _X_ASYNCHRONOUS = 2, 1
_WINDOWS_CONTROL_ALT_ONCE, _WINDOWS_HOTKEY, _WINDOWS_ID = 2 | 1 | 0x4000, 0x312, 0x4B


def is_possible() -> bool:
    return QGuiApplication.platformName() in ("xcb", "windows")


class GlobalKey(QObject):
    pressed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._grab: _OnX11 | _OnWindows | None = None

    def switch(self, on: bool) -> bool:
        """Whether it is heard now. Another program may have it."""
        if self._grab:
            self._grab.release()
        kind = _OnWindows if sys.platform == "win32" else _OnX11
        self._grab = kind(self) if on and is_possible() else None
        return self._grab is not None and self._grab.is_held


class _Screens(ctypes.Structure):
    _fields_ = (("root", POINTER(c_uint32)), ("left", c_int), ("index", c_int))


class _OnX11:
    """On a connection of its own, whose end releases the key."""

    def __init__(self, key: GlobalKey) -> None:
        self._key, self._xcb = key, ctypes.CDLL("libxcb.so.1")
        xcb, names = self._xcb, ctypes.CDLL("libxcb-keysyms.so.1")
        for call in (
            xcb.xcb_connect,
            xcb.xcb_get_setup,
            xcb.xcb_request_check,
            names.xcb_key_symbols_alloc,
        ):
            call.restype = c_void_p
        xcb.xcb_setup_roots_iterator.restype = _Screens
        xcb.xcb_poll_for_event.restype = names.xcb_key_symbols_get_keycode.restype = POINTER(
            ctypes.c_uint8
        )
        self._link = link = c_void_p(xcb.xcb_connect(None, None))
        self._notifier: QSocketNotifier | None = None
        self.is_held = False
        if xcb.xcb_connection_has_error(link):
            return
        root = xcb.xcb_setup_roots_iterator(c_void_p(xcb.xcb_get_setup(link))).root[0]
        symbols = c_void_p(names.xcb_key_symbols_alloc(link))
        codes = names.xcb_key_symbols_get_keycode(symbols, ord("k"))
        names.xcb_key_symbols_free(symbols)
        modes = _X_ASYNCHRONOUS, _X_ASYNCHRONOUS
        self.is_held = bool(codes) and not any(
            xcb.xcb_request_check(
                link,
                xcb.xcb_grab_key_checked(link, 0, root, _X_CONTROL_ALT | locks, codes[0], *modes),
            )
            for locks in _X_LOCKS
        )
        self._notifier = QSocketNotifier(
            xcb.xcb_get_file_descriptor(link), QSocketNotifier.Type.Read, key
        )
        self._notifier.activated.connect(self._read)

    def release(self) -> None:
        if self._notifier:
            self._notifier.setEnabled(False)
        self._xcb.xcb_disconnect(self._link)

    def _read(self) -> None:
        while event := self._xcb.xcb_poll_for_event(self._link):
            kind = event[0]
            ctypes.CDLL(None).free(event)
            if kind == _X_KEY_PRESS:
                self._key.pressed.emit()


class _OnWindows(QAbstractNativeEventFilter):
    def __init__(self, key: GlobalKey) -> None:
        super().__init__()
        self._key, self._system = key, vars(ctypes)["windll"].user32
        self.is_held = bool(
            self._system.RegisterHotKey(None, _WINDOWS_ID, _WINDOWS_CONTROL_ALT_ONCE, ord("K"))
        )
        if application := QCoreApplication.instance():
            application.installNativeEventFilter(self)

    def release(self) -> None:
        """Qt drops the filter when it is destroyed."""
        self._system.UnregisterHotKey(None, _WINDOWS_ID)

    def nativeEventFilter(self, kind: Any, message: Any) -> tuple[bool, int]:
        from ctypes.wintypes import MSG

        sent = MSG.from_address(int(message))
        if is_ours := (sent.message, sent.wParam) == (_WINDOWS_HOTKEY, _WINDOWS_ID):
            self._key.pressed.emit()
        return is_ours, 0
