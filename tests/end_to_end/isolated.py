"""Runs a command with loopback as its only network, and fails if it tries any other address.

Start it inside a new network namespace. The kernel counts each packet and connection that has no
route, whichever process made it, so Ollama and Qt are watched as well as Python.
"""

import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path


def stray_attempts():
    rows = [line.split() for line in Path("/proc/net/snmp").read_text().splitlines()]
    counts = {
        names[0] + name: int(value)
        for names, values in zip(rows[::2], rows[1::2], strict=True)
        for name, value in zip(names[1:], values[1:], strict=True)
    }
    ipv6 = Path("/proc/net/snmp6")
    more = dict(line.split() for line in ipv6.read_text().splitlines()) if ipv6.exists() else {}
    # A name look-up through a resolver on loopback shows as a datagram to a closed port.
    return counts["Ip:OutNoRoutes"] + counts["Udp:NoPorts"] + int(more.get("Ip6OutNoRoutes", 0))


def main(command):
    with suppress(OSError):  # Loopback is still down, so this shows that the count works.
        socket.create_connection(("127.0.0.1", 9), timeout=1).close()
    assert stray_attempts() > 0
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    assert [name for _, name in socket.if_nameindex() if is_up(name)] == ["lo"]
    before = stray_attempts()
    subprocess.run(command, check=True)
    assert stray_attempts() == before, "Something tried an address other than loopback."


def is_up(interface):
    return bool(subprocess.check_output(["ip", "link", "show", "dev", interface, "up"]))


if __name__ == "__main__":
    main(sys.argv[1:])
