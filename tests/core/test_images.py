import io
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageCms, PngImagePlugin

from botross.core.errors import BotRossError
from botross.core.images import alpha_of, decode_image, load_image, save_image

RED, GREEN, BLUE, WHITE = (200, 30, 30), (30, 200, 30), (30, 30, 200), (255, 255, 255)
QUARTERS = Image.fromarray(np.array([[RED, GREEN], [BLUE, WHITE]], np.uint8)).resize((64, 32), Image.Resampling.NEAREST)


def encoded(image, kind="PNG", **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def assert_shows(picture, expected, within=4):
    assert (picture.mode, picture.size) == ("RGB", expected.size)
    assert np.abs(np.array(picture, float) - np.array(expected.convert("RGB"))).mean() <= within


@pytest.mark.parametrize(
    ("kind", "mode"),
    [
        *(("PNG", mode) for mode in ("1", "L", "LA", "P", "RGB", "RGBA")),
        *(("JPEG", mode) for mode in ("L", "RGB", "CMYK")),
        *((kind, "RGB") for kind in ("WEBP", "AVIF", "GIF", "BMP", "TIFF")),
        ("TIFF", "CMYK"),
    ],
)
def test_formats_and_modes(kind, mode):
    stored = QUARTERS.convert(mode)
    assert_shows(load_image(encoded(stored, kind, quality=95) if kind == "JPEG" else encoded(stored, kind)), stored)


def test_heic():
    assert_shows(load_image(Path(__file__).with_name("quarters.heic")), QUARTERS, within=6)


@pytest.mark.parametrize("kind", ["GIF", "WEBP", "PNG", "MPO", "TIFF"])
def test_only_the_first_frame_is_read(kind):
    file = encoded(QUARTERS, kind, save_all=True, append_images=[Image.new("RGB", QUARTERS.size)])
    assert_shows(load_image(file), QUARTERS, within=6)


@pytest.mark.parametrize("kind", ["JPEG", "WEBP", "AVIF", "TIFF"])
@pytest.mark.parametrize(
    ("orientation", "stored_as"),
    [
        (2, "FLIP_LEFT_RIGHT"),
        (3, "ROTATE_180"),
        (4, "FLIP_TOP_BOTTOM"),
        (5, "TRANSPOSE"),
        (6, "ROTATE_90"),
        (7, "TRANSVERSE"),
        (8, "ROTATE_270"),
    ],
)
def test_pictures_come_upright(kind, orientation, stored_as):
    exif = Image.Exif()
    exif[274] = orientation
    file = encoded(QUARTERS.transpose(Image.Transpose[stored_as]), kind, exif=exif)
    assert_shows(load_image(file), QUARTERS, within=6)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP"])
@pytest.mark.parametrize(
    "gps_tag",
    [(5, 2, 2, b"0"), (6, 10, 1, struct.pack("<I", 56)), (0, 3, 2, b"\2\0\2")],
    ids=["text for a byte", "negative altitude", "numbers for bytes"],
)
def test_a_rotated_photo_with_an_oddly_typed_tag_comes_upright_once(kind, gps_tag):
    exif = b"Exif\0\0II*\0" + struct.pack("<IH HHII HHII I", 8, 2, 274, 3, 1, 6, 0x8825, 4, 1, 38, 0)
    exif += struct.pack("<H HHI4s I ii", 1, *gps_tag, 0, -5, 1)
    file = encoded(QUARTERS.transpose(Image.Transpose.ROTATE_90), kind, exif=exif)
    for source in (file, Image.open(io.BytesIO(file)), decode_image(file)):
        assert_shows(load_image(source), QUARTERS, within=6)


def test_large_or_unreadable_metadata_is_no_obstacle():
    text = PngImagePlugin.PngInfo()
    text.add_itxt("XML:com.adobe.xmp", "history " * 500_000, zip=True)
    assert load_image(encoded(QUARTERS, pnginfo=text, exif=b"Exif\0\0nonsense")) == QUARTERS


@given(st.integers(0, 1000), st.integers(20, 95))
def test_a_jpeg_needs_no_end_marker_but_all_of_its_pixels(seed, quality):
    noise = Image.fromarray(np.random.default_rng(seed).integers(0, 256, (40, 56, 3), np.uint8))
    file = encoded(noise, "JPEG", quality=quality)
    assert load_image(file[:-2]) == load_image(file)
    with pytest.raises(BotRossError, match="truncated"):
        load_image(file[:-150])


@pytest.mark.parametrize("kind", ["PNG", "TIFF"])
def test_sixteen_bits_are_scaled_not_clipped(kind):
    ramp = np.arange(256, dtype=np.uint16)[None]
    assert_shows(load_image(encoded(Image.fromarray(ramp * 257), kind)), Image.fromarray(ramp.astype(np.uint8)), 0)


@pytest.mark.parametrize(
    ("mode", "options"),
    [("RGBA", {}), ("LA", {}), ("RGB", {"transparency": (0, 0, 0)})]
    + [(mode, {"transparency": 0}) for mode in ("L", "P", "I;16")],
)
def test_transparency_shows_white(mode, options):
    assert load_image(encoded(Image.new(mode, (2, 2)), **options)).getpixel((0, 0)) == WHITE


def test_only_the_transparent_one_of_sixteen_bit_levels_is_transparent():
    levels = Image.fromarray(np.array([[0x4000, 0xFFFF, 0x8000]], np.uint16))
    assert np.array(alpha_of(decode_image(encoded(levels, transparency=0x8000)))).tolist() == [[255, 255, 0]]


def test_a_colour_profile_is_applied_and_a_broken_one_ignored():
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    red_for_blue = srgb.replace(b"rXYZ", b"temp").replace(b"bXYZ", b"rXYZ").replace(b"temp", b"bXYZ")
    red = Image.new("RGB", (2, 2), RED)
    assert_shows(load_image(encoded(red, icc_profile=red_for_blue)), Image.new("RGB", (2, 2), BLUE), within=1)
    assert_shows(load_image(encoded(red, icc_profile=b"broken")), red, within=0)


def test_shrinking_keeps_the_shape_and_never_enlarges():
    file = encoded(QUARTERS.resize((1600, 800)), "JPEG")
    assert load_image(file, max_side=100).size == (100, 50)
    assert load_image(file, max_side=5000).size == (1600, 800)


@pytest.mark.parametrize(("size", "expected"), [((3000, 2), (96, 1)), ((1, 3000), (1, 96)), ((3000, 17), (96, 1))])
def test_shrinking_leaves_a_thin_picture_a_row_of_pixels(size, expected):
    assert load_image(Image.new("RGB", size, RED), max_side=96) == Image.new("RGB", expected, RED)


def test_the_callers_picture_is_left_alone():
    picture = QUARTERS.copy()
    load_image(picture, max_side=8)
    assert picture == QUARTERS


def test_decoding_keeps_palette_indices():
    labels = Image.fromarray(np.array([[3, 17]], np.uint8)).convert("P")
    assert np.array(decode_image(encoded(labels))).tolist() == [[3, 17]]


def png_claiming(side):
    header = b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0)
    small = encoded(Image.new("L", (1, 1)))
    return small[:12] + header + struct.pack(">I", zlib.crc32(header)) + small[33:]


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (None, "No such file"),
        (b"", "is empty"),
        (b"some words", "is not a readable picture"),
        (encoded(QUARTERS)[:-40], "truncated"),
        (encoded(QUARTERS, "JPEG")[:-40], "truncated"),
        (png_claiming(11_000), "120 megapixels"),
        (png_claiming(60_000), "120 megapixels"),
    ],
    ids=["missing", "empty", "text", "cut png", "cut jpeg", "large", "huge"],
)
def test_a_bad_file_gets_one_line_with_its_name_and_the_cause(tmp_path, contents, cause):
    path = tmp_path / "bob's (1).png"
    if contents is not None:
        path.write_bytes(contents)
    with pytest.raises(BotRossError, match=cause) as raised:
        load_image(path)
    assert str(raised.value).startswith(f"{path}: ")
    assert "\n" not in str(raised.value)


@given(st.sampled_from(["PNG", "JPEG", "WEBP", "GIF", "AVIF", "BMP"]), st.floats(0, 0.9))
def test_a_file_cut_short_is_refused(kind, share):
    file = encoded(QUARTERS, kind)
    with pytest.raises(BotRossError):
        load_image(file[: int(share * (len(file) - 30))])


@pytest.mark.parametrize("name", ["a.png", "a.JPG", "a.webp"])
def test_saving_follows_the_suffix(tmp_path, name):
    save_image(QUARTERS, tmp_path / "new" / name)
    with Image.open(tmp_path / "new" / name) as saved:
        assert saved.format == Image.registered_extensions()[name[1:].lower()]
        assert_shows(saved, QUARTERS)


def test_saving_under_another_suffix_writes_nothing(tmp_path):
    with pytest.raises(BotRossError, match="must end in"):
        save_image(QUARTERS, tmp_path / "a.txt")
    assert not list(tmp_path.iterdir())
