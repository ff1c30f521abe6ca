"""The helper that holds PyTorch and one sentence-transformers model."""

import base64
import os

from keepsake.models.helpers.channel import Channel


def serve(channel: Channel) -> None:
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
