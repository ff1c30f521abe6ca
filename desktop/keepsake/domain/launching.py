"""How another program starts Keepsake: an assistant, or the system at login."""

import json
import sys
from pathlib import Path

from keepsake.domain.clients import TOKEN_VARIABLE

HOSTS = {
    "Claude Desktop": "claude_desktop_config.json",
    "Cursor": ".cursor/mcp.json",
    "VS Code": ".vscode/mcp.json",
    "LM Studio": "mcp.json",
    "Codex": "~/.codex/config.toml",
}
"""Each with the file that its servers are listed in."""


def command(with_console: bool = True) -> list[str]:
    """By absolute paths. On Windows each program has a twin with no console."""
    program = Path(sys.executable)
    if sys.platform == "win32":
        program = program.with_stem(program.stem.removesuffix("w") + ("" if with_console else "w"))
    return [str(program), *([] if getattr(sys, "frozen", False) else ["-P", "-m", "keepsake"])]


def configuration(vault: Path, token: str, host: str = "") -> str:
    """The text to paste into that host's file."""
    program, *arguments = *command(), "mcp", "--vault", str(vault)
    server = {"command": program, "args": arguments, "env": {TOKEN_VARIABLE: token}}
    if host == "Codex":  # JSON's strings and lists are TOML's too.
        lines = [
            f"{key} = {json.dumps(server[key], ensure_ascii=False)}" for key in ("command", "args")
        ]
        return "\n".join(
            ["[mcp_servers.keepsake]", *lines, f'env = {{ {TOKEN_VARIABLE} = "{token}" }}']
        )
    if host == "VS Code":
        return json.dumps({"servers": {"keepsake": {"type": "stdio", **server}}}, indent=2)
    return json.dumps({"mcpServers": {"keepsake": server}}, indent=2)
