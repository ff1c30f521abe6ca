"""Lists the strings that lack a translation: `python -m tests.translations [paths]`."""

import ast
import json
import sys
from pathlib import Path

from keepsake.domain.translation import read_catalogue

PACKAGE = Path(__file__).parent.parent / "desktop" / "keepsake"
_TEXT_ARGUMENTS = {"_": 1, "plural": 2}


def source_files(paths=(PACKAGE,)):
    return [file for path in paths for file in ([path] if path.is_file() else path.rglob("*.py"))]


def marked_arguments(file):
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
            yield from node.args[: _TEXT_ARGUMENTS.get(node.func.id, 0)]


def marked_strings(paths=(PACKAGE,)):
    arguments = (argument for file in source_files(paths) for argument in marked_arguments(file))
    return list(dict.fromkeys(a.value for a in arguments if isinstance(a, ast.Constant)))


def untranslated(language, paths=(PACKAGE,)):
    catalogue = read_catalogue(language)
    return [text for text in marked_strings(paths) if text not in catalogue]


if __name__ == "__main__":
    for text in untranslated("zh_CN", [Path(path) for path in sys.argv[1:]] or [PACKAGE]):
        print(f'msgid {json.dumps(text, ensure_ascii=False)}\nmsgstr ""\n')
