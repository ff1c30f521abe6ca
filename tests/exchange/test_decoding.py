import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsake.exchange.decoding import CHUNK_BYTES, decode
from keepsake.exchange.findings import UnreadableError

WESTERN = [
    "Café",
    "Zoë’s crème brûlée costs €3 – “a bargain”…",
    "Grüße aus Köln, die Größe stimmt.",
    "A reunião é amanhã; ATENÇÃO às informações.",
    "¿Dónde está el niño? 20°C, £5, ½ kg",
    "It’s fine.",
]
CHINESE = [
    "花生",
    "我对花生过敏。",
    "周三 10:00 和 Anna 开会，讨论预算。",
    "学习资料目录",
    "王堃住在珠海。",
]
OTHERS = [
    ("cp1251", "Завтра утром я поеду к бабушке в деревню, и мы будем собирать яблоки в саду."),
    ("big5", "我明天早上要去台北開會，下午再回來和家人一起吃晚飯，然後去公園散步。"),
    ("cp932", "明日の朝は東京で会議があります。午後は家族と一緒に公園へ散歩に行きます。"),
    (
        "cp949",
        "내일 아침에는 서울에서 회의가 있습니다. 오후에는 공원에 산책을 하러 갈 예정입니다.",
    ),
    ("cp1250", "Jutro rano pojadę do babci na wieś, będziemy zbierać jabłka i śliwki w sadzie."),
]
PROSE = st.text(st.characters(exclude_categories=("Cc", "Cs"), exclude_characters="\ufeff"))


@given(PROSE, st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]))
def test_unicode_comes_back_equal(text, encoding):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        *(("cp1252", text) for text in WESTERN),
        *(("gbk", text) for text in CHINESE),
        *((name, text) for name in ("utf-16-le", "utf-16-be") for text in (*WESTERN, CHINESE[2])),
        *OTHERS,
    ],
)
def test_an_encoding_with_no_mark(encoding, text):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
@pytest.mark.parametrize("padding", [CHUNK_BYTES - 1, 2 * CHUNK_BYTES + 5])
def test_the_first_telling_byte_may_come_late(encoding, padding):
    text = "a" * padding + "我对花生过敏。" * 40_000

    assert decode(text.encode(encoding)) == text


def test_line_ends_are_one_kind_and_invisible_characters_stay():
    assert decode("a\u200b\r\nb\rc\u202e\n".encode()) == "a\u200b\nb\nc\u202e\n"


def test_a_stray_windows_byte_does_not_spoil_utf8():
    assert decode("Zoë’s crème brûlée\n".encode() + b"caf\xe9") == "Zoë’s crème brûlée\ncafé"


def test_a_declaration_is_believed_only_where_the_bytes_allow():
    assert decode("čaj".encode("iso-8859-2"), "iso-8859-2") == "čaj"
    assert decode("café".encode(), "iso-8859-1") == "café"
    assert decode("café".encode("cp1252"), "utf-8") == "café"
    assert decode("café".encode("cp1252"), "zlib") == "café"


@pytest.mark.parametrize("data", [random.Random(1).randbytes(3000), bytes(range(256)) * 4])
def test_a_binary_file_is_refused(data):
    with pytest.raises(UnreadableError, match="not a text file"):
        decode(data)
