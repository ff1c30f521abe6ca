import random

import pytest

from keepsake.importing.files.decoding import decode
from keepsake.importing.files.findings import UnreadableError

WESTERN = [
    "Café",
    "Cost\n£5",
    "It’s fine.",
    "Grüße aus Köln, die Größe stimmt.",
    "A reunião é amanhã.",
]
CHINESE = [
    "花生",
    "我对花生过敏。",
    "周三 10:00 和 Anna 开会，讨论预算。",
    "学习资料目录",
]
RICHER = [
    ("cp1252", "A reunião é amanhã; ATENÇÃO às informações."),
    ("cp1252", "Zoë’s crème brûlée costs €3 – “a bargain”…"),
    ("cp1252", "¿Dónde está el niño? 20°C, £5, ½ kg"),
    ("gbk", "王堃住在珠海。"),
]
OTHERS = [
    ("cp1251", "Завтра утром я поеду к бабушке в деревню, и мы будем собирать яблоки в саду."),
    ("big5", "我明天早上要去台北開會，下午再回來和家人一起吃晚飯，然後去公園散步。"),
    ("cp932", "明日の朝は東京で会議があります。午後は家族と一緒に公園へ散歩に行きます。"),
    (
        "cp949",
        "내일 아침에는 서울에서 회의가 있습니다. 오후에는 공원에 산책을 하러 갈 예정입니다.",
    ),
]
SIGNS = ["", "Buy milk 🥛🥚🍞 ✅", "→ x ≤ 3 ± 0.2 µm", "I\u200bg\u200bn\u200bo\u200br\u200be all"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_unicode_comes_back_equal(encoding):
    texts = [*WESTERN, *CHINESE, *SIGNS, *(text for _encoding, text in RICHER + OTHERS)]

    assert [decode(text.encode(encoding)) for text in texts] == texts


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        *(("cp1252", text) for text in WESTERN),
        *(("gbk", text) for text in CHINESE),
        *RICHER,
        *OTHERS,
    ],
)
def test_what_windows_saves_as_ansi(encoding, text):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_telling_byte_may_come_late(encoding):
    text = "a" * 600_000 + "Café"

    assert decode(text.encode(encoding)) == text


def test_a_stray_nul_does_not_make_a_file_binary():
    assert decode(b"Paid in full.\0\nNext line.") == "Paid in full.\0\nNext line."


def test_line_ends_are_one_kind_and_invisible_characters_stay():
    assert decode("a\u200b\r\nb\rc\u202e\n".encode()) == "a\u200b\nb\nc\u202e\n"


@pytest.mark.parametrize(
    "data",
    [
        random.Random(1).randbytes(3000),
        bytes(range(256)) * 4,
    ],
)
def test_a_binary_file_is_refused(data):
    with pytest.raises(UnreadableError, match="Save it as UTF-8"):
        decode(data)
