import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from deixis.core.boxes import iou
from deixis.core.errors import SetupError
from deixis.core.picture import Picture
from deixis.models.detectors import Detections
from deixis.models.heads import HEAD
from deixis.tools.describers.colours import histograms, main_colours
from deixis.tools.describers.head import CropLabel, DescriberHead
from deixis.tools.describers.proposals import MAX_TILES_ALONG, detected, tiles
from deixis.tools.describers.regions import regions
from deixis.tools.describers.siglip import SiglipDescriber

LABELS = [
    CropLabel("red", "dress", "dress_hanging"),
    CropLabel("blue", "jeans", "trousers_display"),
]


def plain(colour):
    return Picture(Image.new("RGB", (20, 30), colour))


@pytest.fixture
def head():
    groups = np.arange(2, dtype=np.uint32)
    colours = histograms([plain("red"), plain("blue")])
    return DescriberHead("another/encoder", np.eye(2), colours, LABELS, groups, groups)


@pytest.mark.parametrize(
    "name", ["black", "white", "grey", "red", "orange", "yellow", "green", "blue", "purple", "pink"]
)
def test_an_object_has_its_own_colour_and_not_its_background(name):
    image = Image.new("RGB", (100, 100), "saddlebrown")
    ImageDraw.Draw(image).ellipse((15, 15, 85, 85), name)
    assert main_colours(Picture(image)) == [name]


def test_stripes_have_two_colours():
    image = Image.new("RGB", (128, 128), "white")
    for x in (0, 64):
        image.paste("red", (x, 0, x + 32, 128))
    assert sorted(main_colours(Picture(image))) == ["red", "white"]


def test_regions_outline_things_on_a_rail():
    image = Image.new("RGB", (900, 600), "ivory")
    pen = ImageDraw.Draw(image)
    things = [(100, 110, 260, 400), (500, 110, 700, 330)]
    pen.line((0, 105, 900, 105), "black", 4)
    pen.rectangle(things[0], "navy")
    pen.ellipse(things[1], "darkred")
    assert iou(things, regions(Picture(image))[:3]).max(1).min() > 0.85
    assert regions(Picture(Image.new("RGB", (1, 1)))) == []


@given(st.integers(1, 20_000), st.integers(1, 20_000))
def test_a_bounded_number_of_tiles_covers_any_picture(width, height):
    squares = tiles((width, height))
    assert len(squares) <= MAX_TILES_ALONG**2
    for axis, length in enumerate((width, height)):
        starts, ends = zip(*sorted({(t[axis], t[axis + 2]) for t in squares}), strict=True)
        assert (starts[0], ends[-1]) == (0, length)
        assert all(start <= end for start, end in zip(starts[1:], ends, strict=False))


def test_a_second_box_on_one_object_is_dropped_but_not_a_child_before_a_parent():
    rows = [
        ((0, 0, 100, 200), [0.999, 0]),
        ((0, 0, 100, 190), [0, 0.9]),
        ((0, 0, 100, 60), [0.85, 0]),
        ((30, 100, 70, 200), [0.99, 0]),
        ((300, 0, 400, 100), [0, 0.5]),
    ]
    boxes, probabilities = map(np.array, zip(*rows, strict=True))
    found, doubted = detected(Detections(boxes, probabilities, ["person", "chair"]), 0.8)
    assert [each.box for each in found] == [rows[0][0], rows[3][0]]
    assert [each.box for each in doubted] == [rows[2][0], rows[4][0]]


def test_labels_read_as_words():
    assert (
        CropLabel("red, white", "dress", "dress_hanging").description == "red white dress hanging"
    )
    table = CropLabel("black and white", "CoffeeTable", "CoffeeTable")
    assert (table.kind, table.colours) == ("coffee table", ["black", "white"])


def test_a_heads_labels_as_before_and_forgets_what_is_taken_out(head, tmp_path):
    head.save(tmp_path)
    loaded, crops = DescriberHead.load(tmp_path), [plain("darkred"), plain("navy")]
    assert loaded.label(crops, np.eye(2)) == LABELS
    assert loaded.without(loaded.images == 0).label(crops, np.eye(2)) == [LABELS[1]] * 2


def test_a_missing_newer_or_mismatched_head_is_refused(head, tmp_path, monkeypatch):
    with pytest.raises(SetupError, match="holds no describer head"):
        DescriberHead.load(tmp_path)
    head.save(tmp_path)
    with pytest.raises(SetupError, match="trained on another/encoder"):
        SiglipDescriber(head=tmp_path).describe(plain("red"))
    monkeypatch.setattr(HEAD, "migrations", ())
    with pytest.raises(SetupError, match="newer deixis"):
        DescriberHead.load(tmp_path)
