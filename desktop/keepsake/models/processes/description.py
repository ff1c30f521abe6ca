"""The helper that says what a picture shows, with SmolVLM."""

import io
from base64 import b64decode

import torch
from PIL import Image
from transformers import AutoModelForImageTextToText, AutoProcessor

from keepsake.models.processes.child import Channel, give_way

_MOST_TOKENS = 60


def serve(channel: Channel) -> None:
    give_way()
    request = channel.receive()
    model = AutoModelForImageTextToText.from_pretrained(request["folder"], dtype=torch.float32)
    processor = AutoProcessor.from_pretrained(request["folder"], do_image_splitting=False)
    data = b""
    while True:
        data = b64decode(request["data"]) if request["data"] else data
        picture = Image.open(io.BytesIO(data), formats=["JPEG", "PNG"]).convert("RGB")
        content = [{"type": "image"}, {"type": "text", "text": request["prompt"]}]
        asked = processor.apply_chat_template(
            [{"role": "user", "content": content}], add_generation_prompt=True
        )
        given = processor(text=asked, images=[picture], return_tensors="pt")
        tokens = model.generate(**given, max_new_tokens=_MOST_TOKENS, do_sample=False)
        reply = tokens[0, given["input_ids"].shape[1] :]
        channel.send(text=processor.decode(reply, skip_special_tokens=True))
        request = channel.receive()
