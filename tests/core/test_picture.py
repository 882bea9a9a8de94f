from io import BytesIO

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from deixis.core import picture as picture_module
from deixis.core.errors import UserError
from deixis.core.picture import Picture


def saved(image, kind, **options):
    file = BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def colour(source, at=(0, 0)):
    return pytest.approx(Picture.open(source).image.getpixel(at), abs=6)


def test_a_path_its_bytes_and_a_pil_image_are_the_same_picture(tmp_path):
    image = Image.new("RGB", (5, 4), "red")
    image.save(path := tmp_path / "named wrongly.jpg", "PNG")
    assert len({Picture.open(each) for each in (path, str(path), path.read_bytes(), image)}) == 1
    assert Picture.open(image) != Picture.open(Image.new("RGB", (4, 5), "red"))


@pytest.mark.parametrize("kind", ["JPEG", "HEIF", "WEBP", "PNG", "TIFF"])
def test_a_phone_picture_is_turned_upright_once(kind):
    image = Image.new("RGB", (64, 32), "blue")
    image.paste("red", (0, 0, 32, 32))
    exif = Image.Exif()
    exif[0x0112] = 6
    upright = Picture.open(saved(image, kind, exif=exif.tobytes()))
    assert upright.size == (32, 64)
    assert colour(upright, (16, 8)) == (255, 0, 0)
    assert Picture.open(upright.image) == upright


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_what_is_transparent_is_white(mode):
    clear = Image.new(mode, (3, 3))
    file = saved(clear, "PNG", transparency=0) if mode == "P" else saved(clear, "PNG")
    assert colour(file) == (255, 255, 255)


def test_cmyk_keeps_its_colour():
    assert colour(saved(Image.new("CMYK", (8, 8), (0, 255, 255, 0)), "JPEG")) == (255, 0, 0)


@pytest.mark.parametrize(
    ("value", "dtype", "kind"),
    [(32768, np.uint16, "PNG"), (32768, np.uint16, "TIFF"), (0.5, np.float32, "TIFF")],
)
def test_deep_grey_is_scaled_not_clipped(value, dtype, kind):
    assert colour(saved(Image.fromarray(np.full((2, 2), value, dtype)), kind)) == (128, 128, 128)


def test_what_is_not_a_picture_is_named(tmp_path):
    whole = saved(Image.effect_noise((64, 64), 90), "JPEG")
    (tmp_path / "cut.jpg").write_bytes(whole[: len(whole) // 2])
    (tmp_path / "empty.png").touch()
    (tmp_path / "drawing.eps").write_bytes(saved(Image.new("RGB", (4, 4)), "EPS"))
    for source, problem in [
        (tmp_path / "gone.jpg", "gone.jpg: no such picture"),
        (tmp_path / "cut.jpg", "cut.jpg cannot be read as a picture"),
        (tmp_path / "empty.png", "empty.png is not a picture"),
        (tmp_path / "drawing.eps", "drawing.eps is not a picture"),
        (tmp_path, "cannot be read as a picture"),
        ("https://example.invalid/a.jpg", "opens no URL"),
        (7, "not int"),
    ]:
        with pytest.raises(UserError, match=problem):
            Picture.open(source)


def test_too_many_pixels_are_refused(monkeypatch):
    monkeypatch.setattr(picture_module, "MAX_PIXELS", 99)
    with pytest.raises(UserError, match="scale it down"):
        Picture.open(saved(Image.new("1", (10, 10)), "PNG"))


@given(st.tuples(*[st.floats(-50, 50)] * 4))
def test_any_box_crops_to_something_inside(box):
    width, height = Picture.open(Image.new("RGB", (20, 10))).crop(box).size
    assert 1 <= width <= 20
    assert 1 <= height <= 10
