"""Text in the user's language. English is the source, and serves until the window picks one."""

from keepsake.domain.locations import resource

LANGUAGES = ("en", "zh_CN")

_catalogue: dict[str, str] = {}


def _(text: str) -> str:
    """Translate a literal. Fill in values afterwards, with `.format(name=...)`."""
    return _catalogue.get(text, text)


def plural(one: str, many: str, count: int) -> str:
    """Translate the form that suits `count`. Its `{count}` is left for `.format`."""
    return _(one if count == 1 else many)


def read_catalogue(language: str) -> dict[str, str]:
    if language == "en":
        return {}
    import polib  # Only here, since English needs no catalogue and start-up should be quick.

    return {
        entry.msgid: entry.msgstr
        for path in sorted(resource("translations", language).glob("*.po"))
        for entry in polib.pofile(str(path), encoding="utf-8").translated_entries()
    }


def use_language(language: str) -> None:
    catalogue = read_catalogue(language)
    _catalogue.clear()
    _catalogue.update(catalogue)
