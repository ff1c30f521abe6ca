"""The `keepsake` command: its arguments, and its exit codes."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from keepsake.domain import diagnostics
from keepsake.domain.clients import Allowance
from keepsake.domain.errors import KeepsakeError
from keepsake.domain.memories import Kind

_FAILED, _INTERRUPTED = 1, 130


def main(arguments: Sequence[str] | None = None) -> int:
    diagnostics.keep_text_out_of_logs()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # A console may lack the user's script.
    words = list(sys.argv[1:] if arguments is None else arguments)
    if len(words) == 1 and words[0].lower().endswith(".keepsake"):  # A double-clicked vault.
        words.insert(0, "--vault")
    options = _parser().parse_args(words)
    try:
        if options.command in (None, "capture"):
            return _open_window(options.vault, options.command == "capture", options.at_login)
        if options.command == "mcp":  # An assistant gives its servers little time to start.
            from keepsake.api import places
            from keepsake.terminal import mcp_server

            return mcp_server.run(places.vault_named(options.vault))
        from keepsake.terminal import commands  # The window must not wait for these imports.

        return commands.run(options)
    except KeepsakeError as error:
        print(f"keepsake: {error}", file=sys.stderr)
        return _FAILED
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:  # The reader, such as `head`, has had enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _FAILED


def _open_window(path: Path | None, capture: bool, at_login: bool) -> int:
    screens = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform.startswith("linux") and not any(map(os.environ.get, screens)):
        raise KeepsakeError(
            "There is no screen to open the window on. See `keepsake --help` for what works "
            "without one."
        )
    from keepsake.ui import application

    return application.run(path, capture, at_login)


class _ShowVersion(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_given: object) -> None:
        from keepsake.domain.distribution import version

        print(f"Keepsake {version()}")
        parser.exit()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="keepsake",
        description="An assistant that remembers you. With no command, it opens its window.",
        epilog="The passphrase comes from KEEPSAKE_PASSPHRASE, the keyring or a prompt. "
        "KEEPSAKE_HOME moves the data folder.",
        allow_abbrev=False,
    )
    vault_help = "the vault file (default: the one last used)"
    parser.add_argument("--vault", type=Path, help=vault_help)
    parser.add_argument("--version", action=_ShowVersion, nargs=0, help="show the version")
    parser.add_argument("--at-login", action="store_true", help=argparse.SUPPRESS)
    commands = parser.add_subparsers(dest="command", metavar="command")

    def command(name: str, summary: str, uses_vault: bool = True) -> argparse.ArgumentParser:
        made = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if uses_vault:
            made.add_argument("--vault", type=Path, default=argparse.SUPPRESS, help=vault_help)
        return made

    setup = command("setup", "fetch the embedder", uses_vault=False)
    setup.add_argument(
        "--starter", action="store_true", help="also Ollama, if missing, and a small trial model"
    )
    setup.add_argument("--speech", action="store_true", help="also the model for recordings")
    setup.add_argument(
        "--descriptions", action="store_true", help="also a small model that describes pictures"
    )
    setup.add_argument("--model-file", type=Path, help="also give Ollama this GGUF file")

    ask = command("ask", "ask a question, or tell Keepsake something")
    ask.add_argument("text")
    ask.add_argument("--conversation", help="continue the conversation of this name")

    command("note", "store a message, with no reply").add_argument("text")
    command("capture", "open a small box to type a note in")

    serve = command("serve", "keep the vault open for other programs, with no window")
    for chatting in (ask, serve):
        chatting.add_argument("--model", help="an Ollama model, in place of the vault's choice")
        chatting.add_argument(
            "--ollama-host", help="an Ollama's address; your words are sent there"
        )

    connect = command("connect", "let another assistant use your memory, over MCP")
    connect.add_argument("name")
    connect.add_argument(
        "--allow",
        action="append",
        choices=[each.value for each in Allowance],
        help="what it may read (default: profile); `all` leaves out health and private memories",
    )
    command("disconnect", "revoke an assistant's token").add_argument("name")
    command("mcp", "the server that a connected assistant starts")

    search = command("search", "list the memories that match")
    search.add_argument("query")
    search.add_argument("--limit", type=int, default=10)
    search.add_argument("--json", action="store_true", help="print one JSON list")
    search.add_argument("--kind", action="append", choices=[kind.value for kind in Kind])

    bring = command("import", "import chats, documents, pictures, recordings, mail or folders")
    bring.add_argument("paths", nargs="+", type=Path, metavar="path")
    bring.add_argument(
        "--trust", action="store_true", help="use the facts of a Keepsake export without review"
    )
    bring.add_argument("--me", metavar="NAME", help="your name in a WhatsApp or Telegram chat")

    export = command("export", "write the vault out, NOT encrypted")
    export.add_argument("path", type=Path)
    export.add_argument(
        "--format",
        choices=["json", "markdown", "csv", "ics"],
        help="default: json or csv by the name's ending, and otherwise a Markdown folder",
    )

    backup = command("backup", "make an encrypted backup now")
    backup.add_argument("folder", nargs="?", type=Path, help="default: the vault's backup folder")

    command("doctor", "test encryption, vectors and the embedder", uses_vault=False)
    return parser
