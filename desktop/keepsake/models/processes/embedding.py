"""The helper that holds one embedder: its int8 export, or failing that the original."""

import base64
from functools import cache
from pathlib import Path

from keepsake.models.encoding import exports
from keepsake.models.encoding.encoders import Int8Encoder, OriginalEncoder
from keepsake.models.encoding.exports import Obstacle
from keepsake.models.encoding.tagging import TokenTagger
from keepsake.models.processes.child import Channel, give_way


def serve(channel: Channel) -> None:
    give_way()
    request = channel.receive()
    folder = Path(request["folder"])
    quick = load_export(Path(request["export"])) if request["export"] else Obstacle.ABSENT
    encoder = quick if isinstance(quick, Int8Encoder) else OriginalEncoder(folder)
    channel.send(obstacle=None if encoder is quick else quick)
    tagger = cache(lambda network: TokenTagger(Path(network), folder, encoder.tokens))
    while True:
        request = channel.receive()
        if request["network"]:
            each = tagger(request["network"]).tag(request["texts"])
        else:
            each = list(encoder.encode(request["texts"]))
        packed = base64.b64encode(b"".join(rows.tobytes() for rows in each)).decode()
        channel.send(vectors=packed, shapes=[rows.shape for rows in each])


def load_export(export: Path) -> Int8Encoder | Obstacle:
    if exports.refusal(export):
        return Obstacle.REFUSED
    if not exports.is_whole(export):
        return Obstacle.DAMAGED
    try:
        encoder = Int8Encoder.load(export)
        return encoder if encoder.agrees_with_original() else Obstacle.INEXACT
    except Exception:  # noqa: BLE001 - onnxruntime's errors share no other base
        return Obstacle.UNRUNNABLE
