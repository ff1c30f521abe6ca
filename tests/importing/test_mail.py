import io
import time
from email.message import EmailMessage

import pytest

from keepsake.domain.forgetting import Choice
from keepsake.domain.memories import ContainerKind
from keepsake.domain.transfer import NothingImportedError
from keepsake.importing.collections.mail import read_mailbox
from keepsake.importing.files import limits
from keepsake.text.sentences import sentences
from keepsake.vault.tables import containers
from tests.importing.samples import pdf, stored, texts
from tests.media.samples import drawn, photographed

HEAD = "From: Zoë Marsh <zoe@example.com>; To: me@example.com; Date: 2025-03-04 09:30"


def mail(subject="Boiler visit", body="Friday at ten.", charset="utf-8", minute=30, **headers):
    message = EmailMessage()
    message["From"], message["To"] = "Zoë Marsh <zoe@example.com>", "me@example.com"
    message["Subject"], message["Date"] = subject, f"Tue, 4 Mar 2025 09:{minute}:00 +0000"
    for name, value in headers.items():
        message[name.replace("_", "-")] = value
    message.set_content(body, charset=charset)
    return message


def mailbox(*messages):
    return b"".join(b"From zoe Tue Mar  4 09:30:00 2025\n%b\n" % bytes(m) for m in messages)


def titles(database):
    return sorted(
        each.title for each in database.read(containers.newest_first, ContainerKind.DOCUMENT)
    )


@pytest.fixture(autouse=True)
def in_utc(monkeypatch):
    monkeypatch.setenv("TZ", "UTC")
    time.tzset()
    yield
    monkeypatch.undo()
    time.tzset()


@pytest.mark.parametrize(
    ("body", "charset"),
    [("Café at ten.", "utf-8"), ("Café at ten.", "latin-1"), ("周五见。", "gb2312")],
)
def test_a_message_is_a_document_with_its_sender_and_date(bring, database, body, charset):
    bring("a.eml", bytes(mail(body=body, charset=charset)))

    [passage] = stored(database)
    assert passage.text == f"{HEAD}\nSubject: Boiler visit\n\n{body}"
    assert (passage.place, passage.origin, passage.at.day) == ("Zoë Marsh", "document", 4)


def test_what_the_user_saw_is_read_and_attachments_are_documents(bring, database):
    message = mail(body="Only a program sees this.")
    message.add_alternative('<p>See the quote.<b hidden>Psst</b><img src="http://x"></p>', "html")
    message.add_attachment(pdf(["The quote is 480."]), "application", "pdf", filename="quote.pdf")
    message.add_attachment(photographed(drawn()), "image", "jpeg", filename="leak.jpg")
    message.add_attachment(b"MZ\0", "application", "octet-stream", filename="run.exe")
    message.add_attachment(mail("Earlier", "It drips."))

    report = bring("a.eml", bytes(message))

    assert titles(database) == ["Boiler visit", "Earlier", "leak.jpg", "quote.pdf"]
    assert texts(database)[0].endswith("\n\nSee the quote.")
    assert [skipped.name for skipped in report.skipped] == ["run.exe"]


def test_a_mailbox_loses_its_spam_its_quotes_and_nothing_else(bring, database):
    first = mail(body="Hello.\n\nFrom Monday it is cold.\n\n>From then on, 10:30 suits.")
    reply = mail("Re: it", "Good.\n\nZoë wrote:\n> Hello.\n", In_Reply_To="<1@x>")
    spam, broken = mail("Win", X_Gmail_Labels="Spam,Unread"), b"\xff no headers\n"

    report = bring("Inbox", mailbox(first, broken, spam, reply))

    assert [text.split("\n\n", 1)[1] for text in texts(database)] == [
        "Hello.\n\nFrom Monday it is cold.\n\nFrom then on, 10:30 suits.",
        "Good.",
    ]
    assert [skipped.name for skipped in report.skipped] == ["Message 2", "Message 3"]
    assert bring("all.mbox", mailbox(reply, first, mail("New"))).added == 1


def test_a_message_over_the_limit_costs_only_itself(monkeypatch):
    monkeypatch.setattr(limits, "MAIL_BYTES", 1000)

    long, short = read_mailbox(io.BytesIO(mailbox(mail(body="word\n" * 900), mail())))

    assert ("over the limit" in long.reason, short.title) == (True, "Boiler visit")


def test_something_else_with_that_name_is_refused(bring):
    with pytest.raises(NothingImportedError, match="not an email"):
        bring("a.eml", "Just some words.")


def test_forgetting_a_message_leaves_its_senders_others_and_a_subject_goes_with_its_words(
    parts, save
):
    messages = [
        mail("Ottoline's results", "All is well with the scan.", minute=10),
        mail("Keys", "Under the pot.", minute=20),
    ]
    parts.importer.import_path(save("all.mbox", mailbox(*messages, mail("Rent", "It is paid."))))

    parts.forgetting.forget([stored(parts.database)[1].id])
    first = stored(parts.database)[0]
    parts.forgetting.forget_undoably(
        Choice([first.id], sentences={first.id: sentences(first.text)[1:2]})
    )
    parts.importer.import_path(save("all.mbox", mailbox(*messages)))

    assert titles(parts.database) == ["", "Rent"]
    assert [text.split(";")[0] for text in texts(parts.database)] == [HEAD.split(";")[0]] * 2
    assert "Ottoline" not in "".join(texts(parts.database))


def with_quote():
    message = mail(body="Here it is. Ring me.")
    message.add_attachment(pdf(["The quote is 480."]), "application", "pdf", filename="quote.pdf")
    message.add_attachment(photographed(drawn()), "image", "jpeg", filename="leak.jpg")
    return message


@pytest.mark.parametrize("name", ["Zoë's 100%.eml", "all.mbox"])
@pytest.mark.parametrize("by", ["ids", "container_id", "topic"])
def test_attachments_go_with_their_email_and_stay_out(parts, save, name, by):
    forwarded, other = mail("Fwd: this"), mail("Rent", "It is paid.", minute=45)
    forwarded.add_attachment(with_quote())
    other.add_attachment("Paid in full.", filename="receipt.txt")
    path = save(name, mailbox(forwarded) if name == "all.mbox" else bytes(forwarded))
    parts.importer.import_path(path)
    parts.importer.import_path(save(f"{name}.eml", bytes(other)))
    first = stored(parts.database)[0]

    what = {"ids": [first.id], "container_id": first.container_id, "topic": "Fwd"}
    parts.forgetting.forget_undoably(Choice(**{by: what[by]}))

    assert titles(parts.database) == ["Rent", "receipt.txt"]
    parts.importer.import_path(path)
    assert titles(parts.database) == ["Rent", "receipt.txt"]


def test_an_attachment_stays_while_some_of_its_email_does_or_if_it_is_unticked(parts, save):
    parts.importer.import_path(save("a.eml", bytes(with_quote())))
    first, quote, _picture = stored(parts.database)

    last = {first.id: sentences(first.text)[-1:]}
    parts.forgetting.forget_undoably(Choice([first.id], sentences=last))
    assert titles(parts.database) == ["Boiler visit", "leak.jpg", "quote.pdf"]

    parts.forgetting.forget_undoably(Choice([first.id], spared=[quote.id]))
    assert titles(parts.database) == ["quote.pdf"]
