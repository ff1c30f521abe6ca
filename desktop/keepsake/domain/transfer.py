"""What an import did, and the formats of exports."""

from dataclasses import dataclass, fields, replace
from typing import Literal

from keepsake.domain.errors import InvalidInputError
from keepsake.domain.translation import _, plural

Format = Literal["json", "markdown", "csv", "ics"]
FORMATS: tuple[Format, ...] = ("json", "markdown", "csv", "ics")
OWN_FORMAT, OWN_LISTS = "keepsake", ("containers", "memories")
"""What Keepsake's JSON export is known by."""
SELF_TITLED = MAIL, KEEP, EVERNOTE = "mail", "keep", "evernote"
"""The providers of documents whose title is a part of their words, and no file's name."""
REVIEWED = WHATSAPP, TELEGRAM, GEMINI = "whatsapp", "telegram", "gemini"
"""The providers of conversations whose facts wait in Review, even if the user stated them."""
FILE = "file"
"""The provider of documents that were read from files."""


def place_of_attachments(key: str) -> str:
    """For a document with this key, the folder that its attachments are taken to be files in."""
    return f"{key.removeprefix(f'{FILE}:')}/"


@dataclass(frozen=True, slots=True)
class Skipped:
    """A file, chat or entry that was left out, and why, in words for the user."""

    name: str
    reason: str


class NothingImportedError(InvalidInputError):
    """The file or folder that the user chose gave nothing at all."""

    def __init__(self, skipped: Skipped) -> None:
        message = _("{name} was not imported. {reason}")
        super().__init__(message.format(name=skipped.name, reason=skipped.reason))
        self.skipped = skipped


@dataclass(frozen=True, slots=True, kw_only=True)
class ImportReport:
    """What an import did, as the public interface shows it. The counts are of memories."""

    added: int
    held: int
    """Sent straight to Review. Screening may hold some of the added ones later."""
    skipped: tuple[Skipped, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Tally:
    """All that an import, or a part of one, did. No memory is in two of the counts."""

    added: int = 0
    held: int = 0
    skipped: tuple[Skipped, ...] = ()
    unchanged: int = 0
    """Already in the vault."""
    removed: int = 0
    """Passages that are no longer in their file, or whose file has left a linked folder."""
    forgotten: int = 0
    """Kept out because the user forgot or rejected them earlier."""
    documents: tuple[int, ...] = ()
    """The ids of the documents that were read, new or not."""
    speakers: tuple[tuple[int, str], ...] = ()
    """Each name in a conversation in which nobody is known to be the user, with its id."""
    waiting: int = 0
    """Recordings that cannot be transcribed until the speech model is fetched."""
    cancelled: bool = False

    def __add__(self, other: "Tally") -> "Tally":
        sums = {f.name: getattr(self, f.name) + getattr(other, f.name) for f in fields(self)}
        return replace(Tally(**sums), cancelled=self.cancelled or other.cancelled)

    def public(self) -> ImportReport:
        return ImportReport(added=self.added, held=self.held, skipped=self.skipped)

    def lines(self) -> list[str]:
        """The counts in sentences. The skipped items are left for the caller to list."""
        counted = [
            (self.added, plural("Added {count} memory.", "Added {count} memories.", self.added)),
            (
                self.held,
                plural(
                    "{count} memory waits in Review, since it needs your approval.",
                    "{count} memories wait in Review, since they need your approval.",
                    self.held,
                ),
            ),
            (self.unchanged, _("Already in the vault: {count}.")),
            (self.removed, _("Removed because their files changed or are gone: {count}.")),
            (self.forgotten, _("Kept out because you forgot or rejected them: {count}.")),
            (self.waiting, _("Recordings that wait for the speech model: {count}.")),
        ]
        lines = [line.format(count=f"{count:,}") for count, line in counted if count]
        if self.cancelled:
            return [_("Stopped. Import it again to add the rest."), *lines]
        return lines if self.added or self.held else [_("Nothing new was added."), *lines]


def not_encrypted_warning() -> str:
    return _(
        "An export is not encrypted. Anyone who gets it can read it, "
        "and what you forget in Keepsake later stays in it."
    )
