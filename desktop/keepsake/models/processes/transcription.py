"""The helper that writes down speech with Whisper, half a minute at a time."""

import zlib
from base64 import b64decode
from typing import Any

import numpy as np
import torch
from transformers import WhisperForConditionalGeneration, WhisperProcessor

from keepsake.domain.media import SAMPLES_A_SECOND
from keepsake.models import sound
from keepsake.models.processes.child import Channel, give_way

_WINDOW_SECONDS = 30
_LEAST_STEP_SECONDS = 10
_MOST_TOKENS = 224
# Speech gave under 0.15, even in noise. Silence, hiss, hum and clicks gave 0.68 or more.
_NO_SPEECH = 0.55
_LOOPING = 2.4  # Text that shrinks this much repeats itself, by the measure of Whisper's makers.


def serve(channel: Channel) -> None:
    give_way()
    request = channel.receive()
    model = WhisperForConditionalGeneration.from_pretrained(request["folder"]).eval()
    processor = WhisperProcessor.from_pretrained(request["folder"])
    samples = np.zeros(0, np.int16)
    while True:
        if request["data"]:
            samples = np.frombuffer(sound.decoded(b64decode(request["data"]))[0], np.int16)
        start = max(0, round(request["part"] * SAMPLES_A_SECOND / 1000))
        end = start + _WINDOW_SECONDS * SAMPLES_A_SECOND
        with torch.inference_mode():
            heard = _heard(model, processor, samples[start:end] / np.float32(2**15))
        text, begins, step = _whole_phrases(heard, is_last=end >= len(samples))
        rest = [request["part"] + round(step * 1000)] if end < len(samples) else []
        channel.send(text=text, second=int(request["part"] / 1000 + begins), unread=rest)
        request = channel.receive()


def _heard(model: Any, processor: Any, window: Any) -> dict[str, Any]:
    """Whisper makes words up for silence, so its own doubt is asked first."""
    settings = model.generation_config
    features = processor(window, sampling_rate=SAMPLES_A_SECOND, return_tensors="pt")
    encoded = model.get_encoder()(features.input_features)
    opening = torch.tensor([[settings.decoder_start_token_id]])
    chances = model(encoder_outputs=encoded, decoder_input_ids=opening).logits[0, 0].softmax(-1)
    if chances[settings.no_timestamps_token_id - 1] > _NO_SPEECH:
        return {"text": "", "offsets": []}
    tokens = model.generate(
        encoder_outputs=encoded,
        language=max(settings.lang_to_id, key=lambda name: chances[settings.lang_to_id[name]]),
        task="transcribe",
        return_timestamps=True,
        max_new_tokens=_MOST_TOKENS,
        force_unique_generate_call=True,
    )
    return dict(
        processor.tokenizer.decode(tokens[0], output_offsets=True, skip_special_tokens=True)
    )


def _whole_phrases(heard: dict[str, Any], is_last: bool) -> tuple[str, float, float]:
    """The text, when it begins, and where to go on: before a phrase that the window's end cut."""
    phrases = heard["offsets"]
    begins, ends = (phrases[0]["timestamp"][0], phrases[-1]["timestamp"][1]) if phrases else (0, 0)
    texts, step = [phrase["text"] for phrase in phrases], min(ends, _WINDOW_SECONDS)
    if is_last or step < _LEAST_STEP_SECONDS:
        texts.append(heard["text"].removeprefix("".join(texts)))
        step = _WINDOW_SECONDS
    fresh = [text for text, last in zip(texts, ["", *texts], strict=False) if text != last]
    said = [t for t in fresh if len(t.encode()) < _LOOPING * len(zlib.compress(t.encode()))]
    return "".join(said).strip(), begins, step
