import json
import os
import subprocess
import sys
import tempfile

import pytest

from keepsake.domain import meter
from keepsake.domain.errors import InvalidInputError, KeepsakeError
from keepsake.domain.jobs import JobKind, Priority
from keepsake.domain.memories import ContainerKind, Kind, State
from keepsake.domain.review import Verdict
from keepsake.domain.work import Cancellation
from keepsake.importing import store
from keepsake.importing.files import limits
from keepsake.memory.forgetting.erasing import erase, erase_container
from keepsake.vault.tables import jobs, memories
from tests.importing.samples import MARCH_2024, chatgpt, claude, pdf, stored, texts, titles, zipped

EXPORT = {
    "conversations-000.json": [chatgpt("a", "One.")],
    "conversations-001.json": [chatgpt("b", "Two.")],
    "chat.html": "<p>One. Two.</p>",
    "user.json": {"email": "someone@example.com"},
    ".DS_Store": b"\0\0",
    "__MACOSX/._conversations-000.json": b"\0\5\26\7",
}


@pytest.mark.parametrize(
    "content",
    [
        zipped(EXPORT),
        zipped({f"Export/{name}": file for name, file in EXPORT.items()}),
        zipped({"part.ZIP": zipped(EXPORT)}),
    ],
    ids=["flat", "in a folder", "nested"],
)
@pytest.mark.parametrize("inner_limit", [0, 10**6])
def test_a_zip_gives_its_chats_and_is_never_unpacked(
    bring, database, tmp_path, monkeypatch, content, inner_limit
):
    monkeypatch.setattr("keepsake.importing.reader._INNER_ZIP_IN_MEMORY_BYTES", inner_limit)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    before = set(tmp_path.rglob("*"))

    report = bring("export.zip", content)

    assert (texts(database), report.skipped) == (["One.", "Two."], ())
    assert {path.name for path in set(tmp_path.rglob("*")) - before} == {"files", "export.zip"}


def test_the_unpacked_folder_gives_the_same_chats(bring, importer, save, database):
    paths = [save(f"export/{name}", file) for name, file in EXPORT.items()]
    folder = paths[0].parent

    first, second = importer.import_path(folder), bring("export.zip", zipped(EXPORT))

    assert (first.added, first.skipped, second.added, second.unchanged) == (2, (), 0, 2)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("name", ["CONVERSATIONS.JSON", "conversations.json.txt"])
def test_an_export_as_people_save_it(bring, database, name, encoding):
    text = json.dumps([claude("a", "我对花生过敏。")], ensure_ascii=False, indent=1)

    bring(name, text.replace("\n", "\r\n").encode(encoding))

    assert texts(database) == ["我对花生过敏。"]


def test_json_in_a_legacy_encoding_is_refused_with_the_cause(bring):
    text = json.dumps([claude("a", "我对花生过敏。")], ensure_ascii=False)

    with pytest.raises(KeepsakeError, match="not in UTF-8"):
        bring("conversations.json", text.encode("gbk"))


def test_a_character_may_lie_across_two_reads_of_an_export(bring, database):
    said = "我对花生过敏。" * 40_000
    for padding in range(3):
        bring(
            "a.json", " " * padding + json.dumps([claude(str(padding), said)], ensure_ascii=False)
        )

    assert texts(database) == [said] * 3


def test_half_an_emoji_does_not_sink_a_chat(bring, database):
    bring("c.json", [chatgpt("a\ud83d", "Cut \ud83d", "Fine\0", title="\udc00")])

    assert texts(database) == ["Cut \ufffd", "Fine\ufffd"]
    assert bring("c.json", [chatgpt("a\ud83d", "Cut \ud83d", "Fine\0")]).added == 0


def test_a_newer_export_adds_only_what_is_new(bring, database):
    bring("old.json", [chatgpt("a", "Hello.", "Hi.")])
    database.write(memories.update, stored(database)[0].id, text="Edited.", edited=True)
    newer = [
        chatgpt("a", "Hello.", "Hi.", "Hello."),
        chatgpt("b", "Hello."),
        chatgpt("b", "Hello."),
    ]

    report = bring("new.json", newer)

    assert (report.added, report.unchanged) == (2, 3)
    assert texts(database) == ["Edited.", "Hi.", "Hello.", "Hello."]


def test_what_was_forgotten_does_not_come_back(bring, database):
    export = [
        chatgpt("a", "My locker code is kept under the mat.", "Noted.", "What is a quince?"),
        chatgpt("b", "I am seeing Doctor Voss on Monday.", title="Doctor Voss"),
    ]
    export[0]["title"] = "Locker code"
    bring("c.json", export)
    first, *_others, last = stored(database)
    database.write(erase, [first.id], Verdict.FORGOTTEN)
    database.write(erase_container, last.container_id, Verdict.FORGOTTEN)
    left, left_titles = texts(database), titles(database)

    report = bring("c.json", export)

    assert (texts(database), titles(database)) == (left, left_titles)
    assert "What is a quince?" in left and len(left_titles) == 1
    assert (report.added, report.forgotten) == (0, 4 - len(left))


def test_intake_takes_the_newest_chat_first(bring, database):
    days = {"middle": 5, "newest": 9, "oldest": 1}
    bring("c.json", [chatgpt(key, key, at=MARCH_2024 + 86400 * day) for key, day in days.items()])

    queue = database.read(jobs.next_batch, JobKind.INTAKE, Priority.IMPORT, 10)

    found = database.read(memories.get_many, [job.target for job in queue])
    assert [memory.text for memory in found] == ["newest", "middle", "oldest"]


def test_progress_rises_and_a_cancelled_import_can_be_resumed(bring, database, monkeypatch):
    monkeypatch.setattr(meter, "_REPORT_SECONDS", 0)
    monkeypatch.setattr(store, "BATCH_WEIGHT", 50_000)
    export = [chatgpt(str(n), f"{n} " + "word " * 1000, "Reply.") for n in range(200)]
    cancel, seen = Cancellation(), []
    stop = database.subscribe(lambda changes: cancel.cancel())

    stopped = bring("c.json", export, cancel=cancel)
    stop()
    resumed = bring("c.json", export, on_progress=seen.append)

    shares = [progress.done / progress.total for progress in seen]
    assert stopped.cancelled and 0 < stopped.added < 100
    assert (resumed.added, len(stored(database))) == (400 - stopped.added, 400)
    assert shares == sorted(shares) and len(set(shares)) > 3 and shares[-1] == 1


def test_a_cut_off_export_keeps_its_whole_chats(bring, database):
    report = bring("c.json", json.dumps([chatgpt("a", "One."), chatgpt("b", "Two.")])[:-40])

    assert texts(database) == ["One."]
    assert "cut off" in report.skipped[0].reason


def test_one_bad_file_never_sinks_a_zip(bring, database):
    files = {
        "a.pdf": pdf(None)[:99],
        "b.png": b"\x89PNG",
        "c.json": "[{",
        "d.zip": b"PK\3\4",
        "e.md": "Kept.",
    }

    report = bring("notes.zip", zipped(files))

    assert texts(database) == ["Kept."]
    assert sorted(each.name for each in report.skipped) == ["a.pdf", "b.png", "c.json", "d.zip"]


def locked(archive):
    """Marks every member as encrypted."""
    data = bytearray(archive)
    data[data.index(b"PK\1\2") + 8] |= 1
    return bytes(data)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("cut.zip", zipped(EXPORT)[:-60], "zip is damaged or cut off"),
        ("locked.zip", locked(zipped({"a.txt": "a"})), "protected by a password"),
        ("empty.zip", zipped({}), "empty"),
        ("settings.json", {"theme": "dark"}, "not an export of ChatGPT"),
        ("none.json", [], "no chats"),
        ("prose.json", "Dear Sam,", "not valid JSON at line 1"),
        ("deep.json", "[" * 10**5 + "]" * 10**5, "nested"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_the_cause_is_named(bring, name, content, cause):
    with pytest.raises(InvalidInputError, match=f"{name} was not imported.*{cause}"):
        bring(name, content)


def test_a_missing_file(importer, tmp_path):
    with pytest.raises(InvalidInputError, match="does not exist"):
        importer.import_path(tmp_path / "gone.txt")


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_never_opened(importer, tmp_path):
    os.mkfifo(tmp_path / "pipe.txt")

    with pytest.raises(InvalidInputError, match="not an ordinary file"):
        importer.import_path(tmp_path / "pipe.txt")


def test_a_bomb_and_endless_zips_are_refused(bring, database):
    nested = zipped({"deep.txt": "Deep."})
    for _level in range(limits.ZIP_DEPTH - 1):
        nested = zipped({"inner.zip": nested})
    bomb = b" " * (limits.PACKING_RATIO_FROM_BYTES + 1)

    report = bring("a.zip", zipped({"bomb.json": bomb, "inner.zip": nested, "ok.txt": "Kept."}))

    assert texts(database) == ["Kept."]
    assert "600 times its size" in report.skipped[0].reason
    assert "zips within zips" in report.skipped[1].reason


@pytest.mark.parametrize("limit", ["FILES", "UNPACKED_BYTES"])
def test_a_zip_over_a_limit_is_refused_before_any_of_it_is_read(
    bring, database, monkeypatch, limit
):
    monkeypatch.setattr(limits, limit, 1)

    with pytest.raises(InvalidInputError, match="over"):
        bring("a.zip", zipped({"a.txt": "One.", "b.txt": "Two."}))

    assert not stored(database)


def test_a_huge_text_is_refused_by_its_size(importer, save):
    path = save("huge.txt", "Start")
    os.truncate(path, limits.TEXT_BYTES + 1)

    with pytest.raises(InvalidInputError, match="over the limit of 64 MB"):
        importer.import_path(path)


def test_a_huge_message_is_skipped_alone(bring, database):
    report = bring("c.json", [chatgpt("a", "x" * (limits.MESSAGE_CHARACTERS + 1), "Long.")])

    assert texts(database) == ["Long."]
    assert "over the limit" in report.skipped[0].reason


def test_a_name_that_a_zip_holds_in_a_local_encoding(bring, database):
    bring("a.zip", zipped({"XXXX.txt": "Tea."}).replace(b"XXXX", "笔记".encode("gbk")))

    assert titles(database, ContainerKind.DOCUMENT) == ["笔记.txt"]


def test_no_parser_is_loaded_until_it_is_needed():
    parsers = "{'docx', 'lxml', 'pypdfium2', 'icalendar', 'charset_normalizer', 'markdown_it'}"
    code = f"import sys, keepsake.importing.importer; print({parsers} & set(sys.modules))"

    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_imported_words_reach_the_profile_and_a_saved_memory_only_once_approved(vault, parts, save):
    vault.import_path(save("c.json", [chatgpt("a", "I live in Leeds.", "Noted.")]))
    parts.importer.import_memories("User has a dog named Rex.")
    vault.settle()
    before = texts(parts.database, Kind.SLOT, State.ACTIVE)

    vault.approve(next(vault.memories(state="held")).id)
    vault.settle()

    after = texts(parts.database, Kind.SLOT, State.ACTIVE)
    assert len(before) == 1 and "Leeds" in before[0]
    assert any("Rex" in fact for fact in after)
