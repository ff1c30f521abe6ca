"""Bytes to text, in whichever encoding a file was saved. Every text format is read through here."""

import codecs
import io
import re
import unicodedata
from collections.abc import Iterator
from typing import IO

from keepsake.domain.translation import _
from keepsake.exchange.findings import UnreadableError

CHUNK_BYTES = 256 * 1024
_SAMPLE_BYTES = 64 * 1024
_CONTEXT_BYTES = 40
_MARKS = (  # UTF-32's little-endian mark begins with UTF-16's, so it comes first.
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# What Windows and old Macs save as "ANSI". Leaving out the rare ones steadies the guess.
_LEGACY = ["cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "mac_roman"]
_LEGACY += ["koi8_r", "gb18030", "big5", "cp932", "euc_jp", "cp949", "utf_16_le", "utf_16_be"]
_STRAY_BYTES = "keepsake-stray-bytes"
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_CONTROL_SHARE = 0.02  # Random bytes have 10%. Text has a stray one at most.
_COMMON_SHARE = 0.8
_WESTERN_SIGNS = "‘’“”„–—…´\u00ad\u00a0ºª°·×"
_LONGEST_ACCENTED_RUN = 3  # As in Icelandic. A longer one is another alphabet.
_SURE_COHERENCE = 0.3  # Below this, charset-normalizer has recognised no language.
_SURE_CHARACTERS = 30


def decode(data: bytes, declared: str | None = None) -> str:
    """The whole text, with "\\n" for every line end. `declared` is what the file says it is."""
    text = "".join(decode_stream(io.BytesIO(data), declared))
    text = text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\0\x1a")
    sample = text[:_SAMPLE_BYTES]
    if len(_CONTROL.findall(sample)) > 1 + len(sample) * _CONTROL_SHARE:
        raise UnreadableError(_("It is not a text file, whatever its name says."))
    return text


def decode_stream(stream: IO[bytes], declared: str | None = None) -> Iterator[str]:
    """The text in pieces. The encoding is judged at the first byte that can tell."""
    chunk = stream.read(CHUNK_BYTES)
    while chunk and chunk.isascii() and b"\0" not in chunk:
        yield chunk.decode("ascii")
        chunk = stream.read(CHUNK_BYTES)
    chunk += stream.read(_SAMPLE_BYTES)
    encoding = _encoding_of(chunk, declared)
    errors = _STRAY_BYTES if encoding in ("utf-8", "cp1252") else "replace"
    decoder = codecs.getincrementaldecoder(encoding)(errors)
    yield decoder.decode(chunk).lstrip("\ufeff")
    while chunk := stream.read(CHUNK_BYTES):
        yield decoder.decode(chunk)
    yield decoder.decode(b"", final=True)


def _encoding_of(data: bytes, declared: str | None) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    if wide := _unmarked_utf16(data[:_SAMPLE_BYTES]):
        return wide
    if data.startswith(codecs.BOM_UTF8) or _is_mostly_utf8(data):
        return "utf-8"
    return _usable(declared) or _legacy_encoding(_telling_lines(data))


def _telling_lines(data: bytes) -> bytes:
    """Only lines with a high byte can tell encodings apart, and in markup they may be few."""
    first = re.search(rb"[\x80-\xff]", data)
    rest = data[max(0, first.start() - _CONTEXT_BYTES) if first else 0 :]
    sample = b"\n".join(line for line in rest.split(b"\n") if not line.isascii())
    if len(data) < CHUNK_BYTES and len(sample) <= _SAMPLE_BYTES:
        return sample
    sample = sample[:_SAMPLE_BYTES]
    return sample.rpartition(b" ")[0] or sample  # A space is never half of a character.


def _unmarked_utf16(data: bytes) -> str | None:
    """Spaces, digits and Latin letters leave a zero in every other byte."""
    even, odd = data[::2].count(0), data[1::2].count(0)
    if max(even, odd) * 50 < len(data) or min(even, odd) * 3 >= max(even, odd):
        return None
    encoding = "utf-16-be" if even > odd else "utf-16-le"
    text = codecs.getincrementaldecoder(encoding)("replace").decode(data)
    common = sum(character < "\u0100" for character in text)
    return encoding if "\ufffd" not in text and "\0" not in text and common > 1 else None


def _is_mostly_utf8(data: bytes) -> bool:
    text = data.decode("utf-8", "ignore")
    if len(text.encode()) == len(data):
        return True
    wrong = len(data) - len(text.encode())
    if len(data) >= CHUNK_BYTES:
        wrong -= 3  # The chunk may end inside a character.
    # Chinese in GBK is valid UTF-8 by chance in about one byte of three.
    return wrong <= 0 or len(_NOT_ASCII.findall(text)) >= 2 * wrong


def _usable(declared: str | None) -> str | None:
    try:
        name = codecs.lookup(declared or "").name
        b" ".decode(name, "replace")
    except (LookupError, ValueError):
        return None
    if name.startswith(("utf", "ascii")):  # The bytes have already shown this to be untrue.
        return None
    # As in browsers, these names stand for the wider encodings that Windows really wrote.
    return {"iso8859-1": "cp1252", "gb2312": "gb18030", "gbk": "gb18030"}.get(name, name)


def _legacy_encoding(sample: bytes) -> str:
    """The library needs a paragraph to be sure, so the two commonest cases have tests here."""
    from charset_normalizer import from_bytes

    western, chinese = _reads_as_western(sample), _reads_as_chinese(sample)
    if western and not chinese:
        return "cp1252"
    if chinese and _reads_as_korean(sample):
        return "cp949"
    guess = from_bytes(sample, cp_isolation=_LEGACY).best()
    if guess is None:
        return "gb18030" if chinese else "cp1252"
    sure = guess.coherence >= _SURE_COHERENCE and len(_NOT_ASCII.findall(str(guess))) >= (
        _SURE_CHARACTERS
    )
    return "gb18030" if chinese and not sure else guess.encoding


def _reads_as_western(sample: bytes) -> bool:
    """Accented letters come singly or in pairs, and no symbol stands inside a word."""
    text = sample.decode("cp1252", "replace")
    runs = re.findall(r"[^\x00-\x7f]+", text)
    long_runs = sum(sum(map(str.isalpha, run)) > _LONGEST_ACCENTED_RUN for run in runs)
    inside_words = re.findall(r"(?<=[^\W\d])[^\x00-\x7f](?=[^\W\d])", text)
    odd = sum(not sign.isalpha() and sign not in _WESTERN_SIGNS for sign in inside_words)
    return long_runs + odd + text.count("\ufffd") <= len(runs) // 50


def _reads_as_chinese(sample: bytes) -> bool:
    """Most characters are among GB 2312's 3,755 common ones, or its punctuation."""
    found = _NOT_ASCII.findall(sample.decode("gb18030", "replace"))
    codes = [character.encode("gb2312", "replace") for character in found]
    common = sum(0xA1 <= code[0] <= 0xA3 or 0xB0 <= code[0] <= 0xD7 for code in codes)
    in_latin_words = len(re.findall(rb"[A-Z][\xc0-\xde]{2}[A-Z]", sample))  # As in "AÇÃO".
    letters = sum(unicodedata.category(character) == "Lo" for character in found)
    return letters > in_latin_words and common >= len(found) * _COMMON_SHARE


def _reads_as_korean(sample: bytes) -> bool:
    """Hangul has the bytes of half the common Chinese characters, and Chinese uses them all."""
    letters = re.findall(r"[^\W\x00-\x7f]", sample.decode("cp949", "replace"))
    return len(letters) >= _SURE_CHARACTERS and all("가" <= letter <= "힣" for letter in letters)


def _read_as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    """A line that another program appended to a UTF-8 file is nearly always in this encoding."""
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_STRAY_BYTES, _read_as_windows_1252)
