"""Pictures and speech, made for a test. The files beside this one were made the same way."""

import io
import shutil
import subprocess
import wave
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

FOLDER = Path(__file__).parent
RATE = 22050  # That of espeak-ng.
LABEL = ("Bisoprolol 5 mg tablets", "Take one each morning", "Thistlewood Pharmacy")
SENTENCE = "The plumber is coming on Thursday morning."
CHINESE_FONT = Path("/usr/share/fonts/opentype/noto/NotoSansCJK-Regular.ttc")
GPS, DETAILS, TAKEN, ORIENTATION = 0x8825, 0x8769, 0x9003, 0x112


def drawn(lines=LABEL, size=(640, 260), font=None):
    picture = Image.new("RGB", size, "#f4f1e8")
    for number, line in enumerate(lines):
        place = (30, 30 + 50 * number)
        ImageDraw.Draw(picture).text(place, line, "#223", font or ImageFont.load_default(32))
    return picture


def photographed(picture, taken="2026:03:12 14:02:11", kind="JPEG", orientation=1):
    """Tilted on a table, with the tags that a phone writes."""
    tags = Image.Exif()
    tags[ORIENTATION] = orientation
    tags[DETAILS] = {TAKEN: taken}
    tags.get_ifd(GPS).update({1: "N", 2: (53.0, 47.0, 59.0), 27: b"Harrogate"})
    tilted = picture.rotate(4, Image.Resampling.BICUBIC, expand=True, fillcolor="#8a6f52")
    return saved(tilted, kind, exif=tags, xmp=b"<x:place>Harrogate</x:place>")


def saved(picture, kind, **options):
    picture.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def scanned(*pages):
    first, *rest = (drawn(lines, (700, 990)) for lines in pages)
    return saved(first, "PDF", save_all=True, append_images=rest, resolution=85)


@cache
def voice(text=SENTENCE):
    if not shutil.which("espeak-ng"):
        pytest.skip("espeak-ng is not installed")
    spoken = subprocess.check_output(["espeak-ng", "-v", "en-us", "-s", "140", "--stdout", text])
    return np.frombuffer(spoken[44:], np.int16)


def pause(seconds):
    return np.zeros(int(seconds * RATE), np.int16)


def wav(*sounds):
    with wave.open(whole := io.BytesIO(), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes(np.concatenate(sounds).astype(np.int16).tobytes())
    return whole.getvalue()
