"""Fuzzes one of the parsers that Keepsake wrote. It needs `pip install atheris`.

python -m tests.fuzzing FORMAT [-max_total_time=60] [FOLDER OF SAMPLES]
"""

import io
import json
import sys
from contextlib import suppress
from importlib import import_module


def check(kind, data):
    """A file is refused in words, or all that is found in it can be passed on and stored."""
    from keepsake.domain.clock import storable_time
    from keepsake.domain.meter import Meter
    from keepsake.importing import formats, keepsake_json
    from keepsake.importing.files import wire
    from keepsake.importing.files.findings import Document, UnreadableError
    from keepsake.importing.files.json_stream import entries_of
    from keepsake.importing.files.sources import Source
    from keepsake.text.sentences import split_into_passages

    source = Source("sample", "sample", len(data), None, lambda: io.BytesIO(data))
    with suppress(UnreadableError):
        if kind == "export":
            for _key, entry in entries_of(source, Meter("", None, None), ["memories"]):
                keepsake_json.read_memory(entry)
            return
        for found in formats.read(source, formats.Format(kind)):
            found = wire.decoded(json.loads(json.dumps(wire.encoded(found))))
            parts = found.sections if isinstance(found, Document) else getattr(found, "turns", ())
            for part in parts:
                list(split_into_passages(part.text))
                if part.at:
                    storable_time(part.at)


if __name__ == "__main__":
    atheris = import_module("atheris")
    with atheris.instrument_imports(include=["keepsake"]):
        import_module("keepsake.importing.importer")
    chosen = sys.argv.pop(1)
    atheris.Setup(sys.argv, lambda data: check(chosen, data))
    atheris.Fuzz()
