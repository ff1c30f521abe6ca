"""Puts off an import, so that the first window need not wait for it."""

from importlib import import_module
from typing import Any


class LazyModule:
    """Imports on the first use of an attribute, which should happen off the GUI thread."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, attribute: str) -> Any:
        return getattr(import_module(self._name), attribute)
