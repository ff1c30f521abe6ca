"""The helper that holds PyTorch and one sentence-transformers model."""

import base64
import os
import sys

from keepsake.models.helpers.channel import Channel

_NICENESS = 5
"""Leaves the window three quarters of a shared core. More would starve a query behind Ollama."""


def serve(channel: Channel) -> None:
    if sys.platform != "win32":  # Windows favours the window in front by itself.
        os.nice(_NICENESS)
    folder = channel.receive()["folder"]
    os.environ["HF_HUB_OFFLINE"] = "1"
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(
        folder, device="cpu", local_files_only=True, trust_remote_code=False
    )
    channel.send(loaded=True)
    while True:
        texts = channel.receive()["texts"]
        vectors = model.encode(
            texts, batch_size=len(texts), normalize_embeddings=True, show_progress_bar=False
        )
        channel.send(vectors=base64.b64encode(vectors.astype("float32").tobytes()).decode())
