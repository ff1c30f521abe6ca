"""The subcommands. Each returns its exit code."""

import json
import signal
import threading
from argparse import Namespace
from dataclasses import asdict
from datetime import datetime

from keepsake.api import places, setup
from keepsake.api.client import Client
from keepsake.api.public import Keepsake, Reply
from keepsake.domain import launching
from keepsake.domain.arguments import required_text
from keepsake.domain.chat import Draft, ForgetRequest
from keepsake.domain.clients import Allowance
from keepsake.domain.errors import KeepsakeError, UnavailableError
from keepsake.domain.events import Progressed, new_token
from keepsake.domain.forgetting import Choice
from keepsake.domain.media import Sense
from keepsake.domain.models import STARTER_MODEL
from keepsake.domain.transfer import Format, Tally, not_encrypted_warning
from keepsake.terminal.console import ProgressLines, agrees, remark, say
from keepsake.terminal.unlocking import open_alone, unlock
from keepsake.text.secrets import masked
from keepsake.text.words import normalised, shortened

_LINE = 300
_FORMATS: dict[str, Format] = {".json": "json", ".csv": "csv", ".ics": "ics"}


def run(options: Namespace) -> int:
    if options.command == "setup":
        return _set_up(options)
    if options.command == "doctor":
        return _doctor()
    if options.command in ("ask", "note"):
        required_text(options.text)
    commands = {
        "ask": _ask,
        "note": _note,
        "search": _search,
        "serve": _serve,
        "connect": _connect,
        "disconnect": _disconnect,
        "import": _import,
        "export": _export,
        "backup": _back_up,
    }
    model, host = getattr(options, "model", None), getattr(options, "ollama_host", None)
    may_create = options.command in ("ask", "note", "import", "serve", "connect")
    reach = open_alone if options.command == "serve" else unlock
    client = reach(places.vault_named(options.vault), may_create, model, host)
    try:
        return commands[options.command](client, options)
    finally:
        client.vault.leave()


def _set_up(options: Namespace) -> int:
    setup.fetch(options.starter, ProgressLines(in_bytes=True))
    say("The embedder is ready.")
    if options.starter:
        say(f"The model {STARTER_MODEL} is ready. It is small, and fit for a trial only.")
    for sense in Sense:
        if getattr(options, sense.name.lower()):
            setup.fetch_sense(sense, ProgressLines(in_bytes=True))
            say(f"The model {sense} is ready.")
    if options.model_file:
        name = setup.add_model_file(options.model_file, ProgressLines(in_bytes=True))
        say(f"The model {name} is ready.")
    return 0


def _doctor() -> int:
    """Chat and the keyring are reported, but the rest of Keepsake works without them."""
    failed = False
    for name, needed in setup.CHECKS.items():
        try:
            say(f"ok      {name}: {setup.check(name)}")
        except KeepsakeError as error:
            say(f"{'FAILED' if needed else 'absent'}  {name}: {error}")
            failed |= needed
    return int(failed)


def _ask(client: Client, options: Namespace) -> int:
    sent = client.chat.send_to(options.conversation, options.text)
    if isinstance(sent, ForgetRequest):
        return _offer_to_forget(client, Choice(topic=sent.about))
    try:
        if chosen := client.models.choose_if_obvious():
            remark(f"Using the model {chosen}.")
    except UnavailableError:
        remark("Your message is saved, but it cannot be answered.")
        raise
    reply = Reply(client, sent)
    try:
        for piece in reply:
            say(piece, end="")
    finally:
        say("")
    for memory in reply.memories:
        remark(f"  given: {shortened(memory.text, _LINE)}")
    if not reply.memories:
        remark("  No memory matched.")
    client.vault.catch_up()
    return 0


def _note(client: Client, options: Namespace) -> int:
    sent = client.chat.note(Draft(options.text))
    if isinstance(sent, ForgetRequest):
        return _offer_to_forget(client, Choice(topic=sent.about))
    remark("Noted.")
    client.vault.catch_up()
    return 0


def _serve(client: Client, options: Namespace) -> int:
    """Nobody types here, so idleness does not lock it."""
    ended = threading.Event()
    for ending in (signal.SIGINT, signal.SIGTERM):
        signal.signal(ending, lambda *_arguments: ended.set())
    client.connections.host()
    client.vault.start()
    remark(f"Serving {client.vault.path()}. Ctrl+C locks it.")
    while not ended.wait(1) and client.vault.is_open():
        pass
    return 0


def _connect(client: Client, options: Namespace) -> int:
    allowed = sorted(set(map(Allowance, options.allow or [Allowance.PROFILE])))
    token = client.connections.connect(options.name, allowed)
    say(launching.configuration(client.vault.path(), token))
    remark(f"{options.name} may read: {', '.join(allowed)}. What it writes waits in Review.")
    remark("What a cloud assistant reads leaves this computer. `keepsake disconnect` revokes it.")
    return 0


def _disconnect(client: Client, options: Namespace) -> int:
    client.connections.revoke(options.name)
    say(f"The token of {options.name} no longer works.")
    return 0


def _offer_to_forget(client: Client, choice: Choice) -> int:
    say("That asks to forget, so it was neither stored nor sent.")
    removals = client.forgetting.preview(choice).removals
    for removal in removals:
        remark(f"  would go: {shortened(masked(' '.join(removal.pieces)), _LINE)}")
    if not removals:
        say("No memory has those words. Try fewer, or a name.")
    elif agrees("Forget all this for good?"):
        client.forgetting.forget(choice)
        say("Forgotten.")
    else:
        say("Nothing was forgotten. Confirm it in a terminal, or choose what goes in the window.")
    return 0


def _search(client: Client, options: Namespace) -> int:
    hits = Keepsake(client).recall(options.query, options.limit, options.kind)
    if options.json:
        found = [asdict(hit.memory) | {"score": hit.score, "reasons": hit.reasons} for hit in hits]
        say(json.dumps(found, default=datetime.isoformat))
        return 0
    for memory in (hit.memory for hit in hits):
        say(f"{memory.id}\t{memory.at:%Y-%m-%d}\t{memory.kind}\t{shortened(memory.text, _LINE)}")
    if not hits:
        remark("No memory matched.")
    return 0


def _import(client: Client, options: Namespace) -> int:
    failures, show = 0, ProgressLines()
    client.subscribe(lambda event: show(event.progress) if isinstance(event, Progressed) else None)
    for path in options.paths:
        try:
            report = client.transfer.import_path(path.absolute(), new_token(), options.trust)
        except KeepsakeError as error:
            remark(f"keepsake: {error}")
            failures += 1
            continue
        say(f"{path}: {' '.join(report.lines())}")
        for skipped in report.skipped:
            say(f"  Skipped {skipped.name}: {skipped.reason}")
        _claim(client, report, options.me)
    if failures < len(options.paths):
        remark("Indexing and screening. If you stop this, the window finishes it later.")
        client.vault.catch_up(imports=True)
        for obstacle in client.vault.workload().obstacles:
            remark(obstacle)
    return 1 if failures else 0


def _claim(client: Client, report: Tally, me: str | None) -> None:
    own = [each for each in report.speakers if normalised(each[1]) == normalised(me or "")]
    for conversation_id, name in own:
        client.transfer.claim([conversation_id], name)
    if report.speakers and not own:
        names = shortened(", ".join(dict.fromkeys(name for _id, name in report.speakers)), _LINE)
        remark(f"Which of these is you? Import it again with --me NAME: {names}")


def _export(client: Client, options: Namespace) -> int:
    by_ending = _FORMATS.get(options.path.suffix.lower(), "markdown")
    client.transfer.export(options.path.absolute(), options.format or by_ending)
    say(f"Exported to {options.path}")
    remark(not_encrypted_warning())
    return 0


def _back_up(client: Client, options: Namespace) -> int:
    say(str(client.backups.back_up(options.folder and options.folder.absolute())))
    return 0
