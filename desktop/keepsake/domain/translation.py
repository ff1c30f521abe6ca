"""Text in the user's language. English is the source, and serves until the window picks one."""

import gettext
import io

from keepsake.domain.locations import resource

LANGUAGES = ("en", "zh_CN")

_catalogue, _language = gettext.NullTranslations(), "en"


def _(text: str) -> str:
    """Translate a literal. Fill in values afterwards, with `.format(name=...)`."""
    return _catalogue.gettext(text) if text else ""  # To gettext, "" names the catalogue's header.


def plural(one: str, many: str, count: int) -> str:
    """Translate the form that suits `count`. Its `{count}` is left for `.format`."""
    return _catalogue.ngettext(one, many, count)


def language() -> str:
    return _language


def use_language(language: str) -> None:
    global _catalogue, _language
    _language = language
    _catalogue = gettext.NullTranslations() if language == "en" else _compiled(language)


def _compiled(language: str) -> gettext.GNUTranslations:
    import polib  # Only here, since English needs no catalogue and start-up should be quick.

    whole = polib.POFile()
    for path in sorted(resource("translations", language).glob("*.po")):
        part = polib.pofile(str(path), encoding="utf-8")
        whole.metadata |= part.metadata
        whole.extend(part)
    return gettext.GNUTranslations(io.BytesIO(whole.to_binary()))
