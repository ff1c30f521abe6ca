"""Picking the conversation out of a tree whose other branches are abandoned edits."""

from collections.abc import Callable, Mapping
from datetime import datetime


def current_branch(
    parents: Mapping[str, str], current: str, time_of: Callable[[str], datetime | None]
) -> list[str]:
    """The nodes from the root to `current`, or else to the newest leaf.

    `parents` has every node, in the file's order. If none has a parent, time is all there is.
    """
    linked = {parent for node, parent in parents.items() if parent in parents and parent != node}
    if not linked:
        return _in_time_order(list(parents), time_of)
    if current not in parents:
        leaves = [node for node in parents if node not in linked] or list(parents)
        current = _in_time_order(leaves, time_of)[-1]
    branch: dict[str, None] = {}
    while current in parents and current not in branch:
        branch[current] = None
        current = parents[current]
    return list(reversed(branch))


def _in_time_order(nodes: list[str], time_of: Callable[[str], datetime | None]) -> list[str]:
    """A node with no time stays after the one before it."""
    times, latest = {}, 0.0
    for node in nodes:
        at = time_of(node)
        latest = times[node] = at.timestamp() if at else latest
    return sorted(nodes, key=times.__getitem__)
