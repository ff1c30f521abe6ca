import ast
import re
from collections import defaultdict
from string import Formatter

import polib

from keepsake.domain.locations import resource
from keepsake.domain.translation import read_catalogue
from tests.translations import PACKAGE, marked_arguments, marked_strings, source_files, untranslated

SHOWS_TEXT = {
    *("label", "button", "QLabel", "QPushButton", "QCheckBox", "QRadioButton", "EmptyState"),
    *("setText", "setWindowTitle", "setPlaceholderText", "setAccessibleName", "addAction"),
    *("addMenu", "addItem", "notify", "say", "tooltip"),
}


def placeholders(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name is not None}


def test_every_string_has_chinese():
    assert len(marked_strings()) > 300
    assert untranslated("zh_CN") == []


def test_no_translation_is_left_over():
    assert set(read_catalogue("zh_CN")) - set(marked_strings()) == set()


def test_each_string_is_translated_once():
    files = defaultdict(list)
    for path in resource("translations", "zh_CN").glob("*.po"):
        for entry in polib.pofile(str(path), encoding="utf-8"):
            files[entry.msgid].append(path.name)
    assert {text: names for text, names in files.items() if len(names) > 1} == {}


def test_translations_ask_for_no_value_that_the_english_lacks():
    catalogue = read_catalogue("zh_CN")
    assert [en for en, zh in catalogue.items() if placeholders(zh) != placeholders(en)] == []


def test_only_literals_are_marked():
    files = [file for file in source_files() if file.name != "translation.py"]
    computed = [
        f"{file.name}:{argument.lineno}"
        for file in files
        for argument in marked_arguments(file)
        if not isinstance(argument, ast.Constant)
    ]
    assert computed == []


def test_no_widget_is_given_unmarked_words():
    bare = [
        f"{file.name}:{node.lineno}"
        for file in source_files([PACKAGE / "ui"])
        for node in ast.walk(ast.parse(file.read_text("utf-8")))
        if isinstance(node, ast.Call)
        and getattr(node.func, "id", getattr(node.func, "attr", "")) in SHOWS_TEXT
        and node.args
        and isinstance(node.args[0], ast.Constant)
        and re.search("[a-z]{2}", str(node.args[0].value).replace("Keepsake", ""))
    ]
    assert bare == []
