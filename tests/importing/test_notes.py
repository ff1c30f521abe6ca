"""Obsidian's notes, odd names, and following a folder."""

import os
import sys
import threading
import time

import pytest

from keepsake.domain.review import Verdict
from keepsake.domain.work import Cancellation
from keepsake.importing import following
from keepsake.vault.tables import containers, decisions
from tests.importing.samples import stored, texts, zipped
from tests.media.samples import drawn, photographed

NOTE = """---
aliases: [Ingy, "Dr S"]
tags:
  - people
  - "[[Choir]]"
cssclass:
---
# With [[Ola]]
Met [[People/Ola Berg|her brother]] at [[Café#Terrace]]. `a[[b]]` ![[map.png|300]]
![](data:image/png;base64,QUJD)
```compressed-json
N4KAkARALgngDgUwgLgAQQQDwMYEMA2AlgCYBOuA7hADTgQBuCpAzoQPYB2KqATLZMzYBXUtiRoIACyhQ4zZAHoFAc0JRJQgEYA6bG
```
"""


def test_properties_and_links_are_words_and_packed_data_is_left_out(bring, database):
    bring("Ingrid.md", NOTE)

    assert [(each.place, each.text) for each in stored(database)] == [
        (None, "aliases: Ingy, Dr S\ntags: people, Choir"),
        (
            "With Ola",
            "# With Ola\n\nMet her brother (Ola Berg) at Café, Terrace. `a[[b]]` map.png\n![]()",
        ),
    ]


@pytest.mark.parametrize("forgotten", ["[[Mark]] owes me money.", "Mark owes me money."])
def test_a_sentence_stays_out_in_whichever_form_it_was_forgotten(bring, database, forgotten):
    database.write(decisions.record, [forgotten], Verdict.FORGOTTEN)

    bring("a.md", "Rain today. [[Mark]] owes me money.")

    assert texts(database) == ["Rain today."]


def test_chatgpts_attachments_are_read_under_their_real_names(bring, database):
    names = {"file-1.dat": "Recipe.md", "file-2.dat": "Recipe.md"}
    files = {
        "conversation_asset_file_names.json": names,
        "file-1.dat": "Jam.",
        "file-2.dat": "Tea.",
    }

    report = bring("export.zip", zipped(files))

    assert (texts(database), report.skipped) == (["Jam.", "Tea."], ())
    assert database.read(containers.get, report.documents[0]).title == "Recipe.md"


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_names_in_latin_1_stay_apart(importer, save, database):
    for name, text in (
        (b"caf\xe9.txt", "One."),
        (b"caf\xe8.txt", "Two."),
        ("café.txt".encode(), "3."),
    ):
        folder = save(os.fsdecode(name), text).parent

    report = importer.import_path(folder)

    titles = {database.read(containers.get, each).title for each in report.documents}
    assert (len(texts(database)), titles) == (3, {"café.txt", "cafè.txt"})
    assert importer.rescan(folder).unchanged == 3


def test_excluded_names_leave_and_stay_out(importer, save, database):
    for name in ("a.txt", "Private/b.txt", "x/draft 1.txt", "x/y/c.txt"):
        path = save(name, name)
    folder = path.parents[2]
    importer.import_path(folder)

    assert importer.exclude(folder, ["private/", "draft*", "x/y"]).removed == 3

    importer.import_path(folder)
    assert texts(database) == ["a.txt"]
    importer.exclude(folder, [])
    assert importer.rescan(folder).added == 3


def test_a_picture_stays_when_its_file_goes_and_follows_a_new_name(importer, save, database):
    photo = save("a.jpg", photographed(drawn()))
    importer.import_path(save("note.txt", "Hi.").parent)

    renamed = photo.rename(photo.with_name("b.jpg"))
    importer.rescan(photo.parent)
    renamed.unlink()
    importer.rescan(photo.parent)

    assert texts(database) == ["Hi.", "Picture of 2026-03-12 14:02: b.jpg"]


def test_a_linked_folder_is_followed_while_the_vault_is_open(importer, save, database, monkeypatch):
    def soon(expected):
        deadline = time.monotonic() + 60
        while texts(database) != expected and time.monotonic() < deadline:
            time.sleep(0.05)
        assert texts(database) == expected

    monkeypatch.setattr(following, "LOOK_SECONDS", 0.1)
    note = save("a.txt", "Old.")
    importer.import_path(note.parent)
    note.write_text("Changed while locked.")
    closing, reports = Cancellation(), []
    follower = following.Following(database, importer, closing)
    (thread := threading.Thread(target=follower.run, args=[reports.append])).start()
    try:
        soon(["Changed while locked."])
        save("new/b.md", "New.")
        note.unlink()
        soon(["New."])
    finally:
        closing.cancel()
        thread.join()
    assert len(reports) == 1
