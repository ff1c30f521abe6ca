"""What the vault keeps of a picture or a recording, before any model reads it."""

import io
import struct
import zlib

import pytest
from PIL import Image

from keepsake.domain.media import seconds_at, time_place
from keepsake.domain.transfer import NothingImportedError
from keepsake.importing.documents import picture
from tests.importing.samples import stored
from tests.media import samples
from tests.media.samples import drawn, pause, photographed, saved, wav


def kept(data):
    [(file, at)] = picture.read(data)
    return Image.open(io.BytesIO(file.data)), file, at


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "HEIC"])
def test_a_photo_keeps_its_date_and_loses_its_location(kind):
    heic = samples.FOLDER / "label.heic"
    data = heic.read_bytes() if kind == "HEIC" else photographed(drawn(), kind=kind)
    assert b"Harrogate" in data

    image, file, at = kept(data)

    assert f"{at:%Y-%m-%d %H:%M}" == "2026-03-12 14:02"
    assert b"Harrogate" not in file.data + file.thumbnail
    assert not image.getexif().get_ifd(samples.GPS)
    assert kept(file.data)[2] == at


def test_a_photo_is_turned_upright_and_a_large_one_shrunk():
    image, _file, _at = kept(photographed(drawn(size=(3000, 2000)), orientation=6))

    assert image.height > image.width
    assert 3_900_000 < image.width * image.height <= 4_000_000


@pytest.mark.parametrize("mode", ["L", "1", "P", "RGBA", "LA", "I;16", "CMYK"])
def test_every_kind_of_pixel_keeps_its_dark_and_its_light(mode):
    original = Image.new("L", (40, 40), 255)
    original.paste(0, (0, 0, 20, 40))
    if mode == "I;16":
        original = original.convert("I").point(lambda level: level * 200 + 10000)

    image, _file, _at = kept(saved(original.convert(mode), "JPEG" if mode == "CMYK" else "PNG"))

    assert image.convert("L").getpixel((5, 5)) < 60 < 200 < image.convert("L").getpixel((35, 5))


@pytest.mark.parametrize("taken", ["0000:00:00 00:00:00", "", "9999:12:31 23:59:59"])
def test_without_a_true_date_its_name_gives_one(parts, bring, taken):
    bring("IMG_20250704_101500.jpg", photographed(drawn(), taken))

    assert stored(parts.database)[0].text == "Picture of 2025-07-04: IMG_20250704_101500.jpg"


def huge_png():
    small = saved(Image.new("1", (8, 8)), "PNG")
    header = b"IHDR" + struct.pack(">II", 40000, 40000) + small[24:29]
    return small[:12] + header + struct.pack(">I", zlib.crc32(header)) + small[33:]


def four_hours():
    data = bytearray(wav(pause(660)))
    data[24:32] = struct.pack("<II", 1000, 2000)  # Fewer samples a second.
    return bytes(data)


@pytest.mark.parametrize(
    ("name", "make", "reason"),
    [
        ("cut.jpg", lambda: photographed(drawn())[:3000], "damaged or cut off"),
        ("words.png", lambda: b"Not a picture.", "damaged or cut off"),
        ("huge.png", huge_png, "120 million pixels"),
        ("words.mp3", lambda: b"Not a recording.", "damaged or cut off"),
        ("empty.wav", lambda: wav(pause(0)), "empty"),
        ("long.wav", four_hours, "3 hours"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(parts, bring, name, make, reason):
    with pytest.raises(NothingImportedError, match=reason):
        bring(name, make())

    assert stored(parts.database) == []


@pytest.mark.parametrize("seconds", [0, 59, 60, 3599, 3600, 10799])
def test_a_place_leads_back_to_its_time(seconds):
    assert seconds_at(time_place(seconds)) == seconds
