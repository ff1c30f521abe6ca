"""The cards of a .vcf file. Each is a passage, and its person is offered in Review."""

import re
from collections.abc import Iterator
from typing import Any

from keepsake.domain.memories import ME
from keepsake.domain.transfer import Skipped
from keepsake.domain.translation import _
from keepsake.importing.files.decoding import decode
from keepsake.importing.files.findings import Section, UnreadableError
from keepsake.text.lines import TRAILING_SPACE
from keepsake.text.relations import CONTACT
from keepsake.text.schedules import month_name

_CARD = re.compile(r"^BEGIN:VCARD\s.*?(?:^END:VCARD|(?=^BEGIN:VCARD)|\Z)", re.M | re.S | re.I)
_PACKED = re.compile(r"^(?:PHOTO|LOGO|KEY|SOUND)[;:].*(?:\n[ \t].*|\n[\w+/=]+$)*", re.M | re.I)
_BIRTHDAY = re.compile(r"(\d{4}|-)-?(0[1-9]|1[0-2])-?(\d\d)")
_NO_YEAR = ("-", "1604")  # The second is Apple's.
_UNTELLING = {"internet", "voice", "pref"}


def read(data: bytes) -> Iterator[Section | Skipped]:
    import vobject

    cards = _CARD.findall(TRAILING_SPACE.sub("", decode(data)))
    if not cards:
        raise UnreadableError(_("It has no contacts in it. Export them again as vCard."))
    for number, card in enumerate(cards, 1):
        try:
            parsed = vobject.readOne(_PACKED.sub("", card), allowQP=True, ignoreUnreadable=True)
            yield _section(parsed.contents)
        except (vobject.base.VObjectError, ValueError, LookupError, AttributeError, TypeError):
            name = _("Contact {number}").format(number=number)
            yield Skipped(name, _("The card is damaged or cut off."))


def _section(fields: dict[str, list[Any]]) -> Section:
    own_labels = {each.group: _words(each) for each in fields.get("x-ablabel", ())}
    names = (_words(each) for field in ("fn", "n", "org") for each in fields.get(field, ()))
    name = " ".join(next(filter(None, names), "").split())
    birthday = "".join(_birthday(_words(each)) for each in fields.get("bday", ())[:1])
    lines = [name, f"{_('Birthday')}: {birthday}" if birthday else ""]
    for field, label in _labels().items():
        for each in fields.get(field, ()):
            kinds = [*each.params.get("TYPE", ()), *each.singletonparams]
            kinds = [kind.lower() for kind in kinds if kind.lower() not in _UNTELLING]
            detail = own_labels.get(each.group, "").strip("_$!<>") or ", ".join(kinds)
            if value := _words(each):
                lines.append(f"{label} ({detail}): {value}" if detail else f"{label}: {value}")
    facts = ((ME, CONTACT, name), (name, "birthday", birthday))
    return Section("\n".join(filter(None, lines)), name or None, facts=tuple(filter(all, facts)))


def _labels() -> dict[str, str]:
    return {
        "nickname": _("Nickname"),
        "org": _("Organisation"),
        **dict.fromkeys(("title", "role"), _("Task")),
        "tel": _("Phone"),
        "email": _("Email"),
        "adr": _("Address"),
        "url": _("Website"),
        **dict.fromkeys(("x-abrelatednames", "related"), _("Related")),
        "x-abdate": _("Date"),
        "anniversary": _("Anniversary"),
        "note": _("Note"),
    }


def _words(field: Any) -> str:
    value = field.value
    if field.name == "ADR":
        names = ("box", "extended", "street", "city", "region", "code", "country")
        value = [getattr(value, name) for name in names]
    parts = value if isinstance(value, list) else [value]
    texts = (" ".join(part) if isinstance(part, list) else str(part) for part in parts)
    text = ", ".join(filter(None, map(str.strip, texts)))
    return text.replace("\\:", ":").replace("\r\n", "\n")


def _birthday(written: str) -> str:
    if not (found := _BIRTHDAY.match(written)):
        return written
    year = "" if found[1] in _NO_YEAR else found[1]
    return f"{int(found[3])} {month_name(int(found[2]))} {year}".strip()
