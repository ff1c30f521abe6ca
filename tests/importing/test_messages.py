"""Chats between people, contacts, and the exports of Google and Evernote."""

import base64

import pytest

from keepsake.importing.claiming import claim
from keepsake.ui.transfer.speakers import SpeakersDialog
from tests.importing.samples import pdf, stored, texts, titles, zipped

SAID = [("Ana", "I live in Porto."), ("Ben", "I live in Leeds.\nSince May: really.")]


def whatsapp(*stamps, said=SAID):
    return "".join(f"{at}{name}: {text}\n" for at, (name, text) in zip(stamps, said, strict=True))


@pytest.mark.parametrize(
    "stamps",
    [
        ("04/03/2025, 09:05 - ", "25/03/2025, 21:30 - "),
        ("3/4/25, 9:05\u202fAM - ", "3/25/25, 9:30\u202fPM - "),
        ("[04.03.25, 09:05:00] ", "\u200e[25.03.25, 21:30:00] "),
        ("2025/3/4 上午9:05 - ", "2025/3/25 晚上9:30 - "),
        ("04-03-2025 09.05 - ", "25-03-2025 21.30 - "),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_whatsapp_in_any_region(bring, database, stamps, encoding):
    report = bring("WhatsApp Chat with Ben.txt", whatsapp(*stamps).encode(encoding))

    turns = stored(database)
    assert [(turn.speaker, turn.text) for turn in turns] == SAID
    assert [f"{turn.at:%F %H:%M}" for turn in turns] == ["2025-03-04 09:05", "2025-03-25 21:30"]
    assert ({turn.origin for turn in turns}, report.skipped) == ({"document"}, ())


def test_doubtful_dates_are_named_and_whatsapps_own_words_left_out(bring, database):
    said = [("Home", "\u200eMessages are encrypted."), ("Ana", "<Media omitted>"), ("Ana", "Hi")]
    chat = whatsapp(*["[03/04/2025, 09:05:00] "] * 3, said=said)

    report = bring("WhatsApp Chat - Home.zip", zipped({"_chat.txt": chat}))

    assert (texts(database), titles(database)) == (["Hi"], ["WhatsApp Chat - Home"])
    assert f"read as {stored(database)[0].at:%F}" in report.skipped[0].reason


def test_a_diary_with_such_dates_stays_a_document(bring, database):
    bring("diary.txt", "04/03/2025, 09:05 - Shopping: milk\n25/03/2025, 10:00 - Walk: 5 km\n")

    assert [memory.kind for memory in stored(database)] == ["passage"]


def test_only_the_chosen_speaker_teaches_and_only_through_review(
    qtbot, workspace, vault, parts, save
):
    stamps = ["24/03/2025, 09:05 - ", "25/03/2025, 21:30 - ", "26/03/2025, 08:00 - "]
    report = parts.importer.import_path(save("WhatsApp.txt", whatsapp(*stamps[:2])))
    vault.settle()
    assert list(vault.memories("slot", None)) == []

    dialog = SpeakersDialog(workspace, None, report.speakers)
    dialog.names.setCurrentRow(0)
    dialog.choose.click()
    qtbot.waitUntil(lambda: not workspace.busy)
    longer = whatsapp(*stamps, said=[*SAID, ("Ana", "I'm allergic to walnuts.")])
    assert parts.importer.import_path(save("WhatsApp.txt", longer)).speakers == ()
    vault.settle()

    offered = {(fact.subject, fact.value, fact.state) for fact in vault.memories("slot", None)}
    assert offered == {("me", "Porto", "held"), ("me", "walnuts", "held")}
    vault.approve(next(fact.id for fact in vault.memories("slot", "held")))
    assert len(list(vault.memories("slot"))) == 1


def test_telegram_keeps_a_forward_under_its_authors_name(bring, database):
    def message(number, text, **more):
        sent = {"type": "message", "from": "Ana", "from_id": "user7", "date_unixtime": "1741080000"}
        return {"id": number, "text": text, **sent, **more}

    messages = [
        {"id": 1, "type": "service", "action": "create_group"},
        message(2, ["See ", {"type": "bold", "text": "you"}]),
        message(3, "I own a yacht.", forwarded_from="Ben"),
    ]
    talk = {"name": "Home", "id": 5, "messages": messages}
    report = bring("result.json", talk)
    claim(database, *report.speakers[0])
    account = {"personal_information": {"user_id": 7}, "chats": {"list": [{**talk, "id": 6}]}}

    assert bring("result.json", account).speakers == ()
    assert [(turn.origin, turn.speaker, turn.text) for turn in stored(database)] == [
        ("user", None, "See you"),
        ("document", "Ben", "I own a yacht."),
    ] * 2


@pytest.mark.parametrize("padding", ["", "  "])
def test_a_contact_can_be_recalled_and_joins_the_profile_through_review(vault, save, padding):
    card = (
        "BEGIN:VCARD\nVERSION:2.1\nN:Müller;Jo\n"
        "FN;CHARSET=UTF-8;ENCODING=QUOTED-PRINTABLE:Jo M=C3=BCller\nTEL;CELL:07700 900123\n"
        "BDAY:--04-09\nPHOTO;ENCODING=BASE64:AAAA\n BBBB\n\nEND:VCARD\n"
    ).replace("\n", f"{padding}\n", 5)

    report = vault.import_path(save("all.vcf", card + "BEGIN:VCARD\nFN:Cut"))
    vault.settle()

    assert [skipped.name for skipped in report.skipped] == ["all.vcf: Contact 2"]
    assert vault.recall("Jo's phone", 1)[0].memory.text == (
        "Jo Müller\nBirthday: 9 April\nPhone (cell): 07700 900123"
    )
    assert list(vault.memories("slot")) == []
    for fact in list(vault.memories("slot", "held")):
        vault.approve(fact.id)
    assert [fact.text for fact in vault.memories("slot")] == [
        "My contact: Jo Müller",
        "Jo Müller's birthday: 9 April",
    ]


def test_takeout_gives_geminis_exchanges_and_keeps_notes_once(bring, database):
    exchange = {"header": "Gemini Apps", "time": "2025-03-04T10:00:00Z", "title": "Prompted Hi"}
    note = {"userEditedTimestampUsec": 1741080000000000, "title": "Shop", "isTrashed": False}
    files = {
        "Takeout/Gemini/MyActivity.json": [
            {**exchange, "safeHtmlItem": [{"html": "<p>Hello.</p>"}]},
            {**exchange, "title": "Gave feedback"},
        ],
        "Takeout/Keep/Shop.json": {**note, "listContent": [{"text": "Eggs", "isChecked": True}]},
        "Takeout/Keep/Shop.html": "<p>Eggs</p>",
        "Takeout/Keep/Old.json": {**note, "isTrashed": True, "textContent": "Binned"},
    }

    bring("takeout.zip", zipped(files))

    assert sorted(texts(database)) == ["- [x] Eggs", "Hello.", "Hi"]


def test_evernote_gives_notes_with_their_boxes_tags_and_files(bring, database):
    content = '<en-note><div><en-todo checked="false"/>Ring Al</div><en-crypt>c2VjcmV0</en-crypt>'
    note = (
        f"<note><title>Jobs</title><created>20250304T100000Z</created><tag>home</tag>"
        f"<content><![CDATA[{content}</en-note>]]></content><resource><mime>application/pdf</mime>"
        f"<data>{base64.b64encode(pdf(['Plan B.'])).decode()}</data></resource></note>"
    )

    report = bring("all.enex", f"<en-export>{note}<note><title>Cut")

    assert texts(database) == ["- [ ] Ring Al", "Tags: home", "Plan B."]
    assert "cut off" in report.skipped[0].reason
