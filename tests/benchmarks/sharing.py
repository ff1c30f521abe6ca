"""How long the MCP SDK's own client waits: `python -m tests.benchmarks.sharing`."""

import argparse
import json
import shutil
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import anyio
from mcp import Client, StdioServerParameters

from keepsake import Keepsake
from keepsake.domain import launching
from keepsake.domain.clients import Allowance
from keepsake.models.embedder import clear_embedding_caches
from tests.benchmarks import big_vault
from tests.benchmarks.pictures import opened
from tests.benchmarks.recall_speed import QUESTIONS
from tests.serialising import client_of

EMPTY = StdioServerParameters(
    command=sys.executable, args=["-c", "from mcp.server import MCPServer; MCPServer('e').run()"]
)
STARTS = 7


async def start_up(server):
    started = time.perf_counter()
    async with Client(server):
        return (time.perf_counter() - started) * 1000


async def compare(vault, server):
    starts = [[await start_up(each) for each in (server, EMPTY)] for _ in range(STARTS)]
    report("initialize, against an empty server", starts)
    searches, given = [], []
    async with Client(server) as client:
        for number, question in enumerate(big_vault.questions(QUESTIONS)):
            pair = {}
            for side in sorted(("served", "direct"), reverse=number % 2):  # The second is warmer.
                clear_embedding_caches()
                started = time.perf_counter()
                if side == "served":
                    result = await client.call_tool("search_memory", {"query": question})
                    given.append(len(result.structured_content["memories"]))
                else:
                    assert vault.recall(question)
                pair[side] = (time.perf_counter() - started) * 1000
            searches.append((pair["served"], pair["direct"]))
    report("search, against a direct recall", searches)
    print(f"memories given: median {median(given):.0f}; none, for health: {given.count(0)} times")


def report(name, pairs):
    own, other = map(median, zip(*pairs, strict=True))
    print(f"{name}: {own:.0f} ms and {other:.0f} ms, ratio {own / other:.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vault", type=Path, help="one that big_vault made; a copy is used")
    given = parser.parse_args().vault
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "big.keepsake")
        if given:
            shutil.copyfile(given, path)
        else:
            big_vault.build_vault(path, 100_000)
        owner = client_of(opened(path))
        with Keepsake(owner) as vault:
            owner.connections.host()
            token = owner.connections.connect("Benchmark", [Allowance.ALL])
            server = json.loads(launching.configuration(path, token))["mcpServers"]["keepsake"]
            anyio.run(compare, vault, StdioServerParameters(**server))


if __name__ == "__main__":
    main()
