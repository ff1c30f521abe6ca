"""Limits on what is imported. Each is far above real files, and there to refuse a bomb quickly."""

from keepsake.domain.translation import _
from keepsake.importing.files.findings import UnreadableError

MEGABYTE = 1024 * 1024

TEXT_BYTES = 64 * MEGABYTE
"""Text, Markdown, HTML and calendars, and the text inside a PDF or DOCX: some 30,000 pages."""
BINARY_BYTES = 512 * MEGABYTE
"""A PDF or an office file, which is mostly pictures at this size."""
KEPT_BYTES = 90 * MEGABYTE
"""A picture, scan or recording. In Base64 it has to fit one item of a JSON export."""
PIXELS = 120_000_000
MAIL_BYTES = 64 * MEGABYTE
"""One message with its attachments. Mail services stop at less."""
STREAM_BYTES = 16 * 1024 * MEGABYTE
JSON_ITEM_CHARACTERS = 128 * MEGABYTE
"""One chat. An export is read a chat at a time, so this is what bounds memory."""
MESSAGE_CHARACTERS = MEGABYTE
FILES = 200_000
"""In one folder or zip."""
ZIP_DEPTH = 3
UNPACKED_BYTES = 32 * 1024 * MEGABYTE
"""All that one import takes out of zips."""
PACKING_RATIO = 600
"""Exports shrink about tenfold. Deflate's own limit, which a bomb comes near, is 1,032."""
PACKING_RATIO_FROM_BYTES = 16 * MEGABYTE
PARSING_BYTES = 2048 * MEGABYTE
PARSING_SECONDS, PARSING_SECONDS_A_MEGABYTE = 20, 10
"""For one file."""


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise UnreadableError(
            _("It is over the limit of {limit} MB. Split it into smaller files.").format(
                limit=f"{limit // MEGABYTE:,}"
            )
        )


def check_packing(unpacked: int, packed: int) -> None:
    if unpacked > PACKING_RATIO_FROM_BYTES and unpacked > packed * PACKING_RATIO:
        raise UnreadableError(
            _(
                "It would unpack to over {ratio} times its size, as no real file does. "
                "If you trust it, unpack it yourself and import the result."
            ).format(ratio=PACKING_RATIO)
        )


def check_count(files: int) -> None:
    if files > FILES:
        raise UnreadableError(
            _("It holds over {limit} files. Import its folders one at a time.").format(
                limit=f"{FILES:,}"
            )
        )
