import pytest
from PIL import Image

from deixis.core.errors import UserError
from deixis.core.scene import SceneObject
from deixis.tools.describers import base

PICTURE = Image.new("RGB", (100, 50), "red")


@pytest.fixture
def calls():
    return []


@pytest.fixture
def Hats(calls):
    class Hats(base.Describer):
        word: str = "hat"

        def objects(self, picture, boxes):
            calls.append(boxes)
            return [
                SceneObject(id=0, description=self.word, kind="hat", box=box, features=[0.5])
                for box in boxes or [(60, 0, 90, 30), (0, 0, 30, 30)]
            ]

    return Hats


def test_found_objects_are_numbered_from_the_left(Hats):
    scene = Hats().describe(PICTURE)
    assert [(each.id, each.counter, each.box[0]) for each in scene.objects] == [
        (0, 1, 0),
        (1, 2, 60),
    ]
    assert scene.objects[0].relations["right"] == [1]
    assert scene.size == (100, 50)


def test_given_boxes_keep_their_order_and_keys(Hats):
    scene = Hats().describe(PICTURE, {"b7": (60, 0, 90, 30), 3: (0, 0, 30, 30)})
    assert [(each.id, each.counter) for each in scene.objects] == [("b7", 2), (3, 1)]
    assert Hats().describe(PICTURE, []).objects == []


def test_a_picture_is_described_once_for_each_setting_and_set_of_boxes(Hats, calls):
    assert Hats().describe(PICTURE) == Hats().describe(PICTURE.copy())
    assert len(calls) == 1
    assert Hats(word="cap").describe(PICTURE).objects[0].description == "cap"
    Hats().describe(Image.new("RGB", (100, 50), "blue"))
    assert Hats().describe(PICTURE, {1: (0, 0, 9, 9)}).objects[0].id == 1
    assert Hats().describe(PICTURE, {"1": (0, 0, 9, 9)}).objects[0].id == "1"
    assert len(calls) == 5


def test_a_damaged_cache_entry_is_made_again(Hats, home):
    scene = Hats().describe(PICTURE)
    (entry,) = home.glob("cache/scenes/*.json")
    entry.write_text('{"objects": [')
    assert Hats().describe(PICTURE) == scene


def test_the_cache_is_bounded_and_can_be_turned_off(Hats, home, monkeypatch):
    Hats(cache=False).describe(PICTURE)
    assert not list(home.rglob("*.json"))
    monkeypatch.setattr(base, "MAX_CACHED_SCENES", 2)
    for word in "abcd":
        Hats(word=word).describe(PICTURE)
    assert len(list(home.rglob("*.json"))) == 2


@pytest.mark.parametrize(
    ("boxes", "complaint"),
    [
        ([(1, 2, 3)], "four numbers"),
        ([1, 2, 3, 4], "four numbers"),
        (["1234"], "four numbers"),
        ([(30, 30, 10, 10)], "no area"),
        ([(0, 0, float("nan"), 5)], "no area"),
        ([(0, 0, float("inf"), 5)], "no area"),
        ([(200, 0, 300, 10)], "outside the picture"),
        ([(0.1, 0.2, 0.5, 0.9)], "in pixels"),
        ([(0, 0, 5, 5)] * 1001, "limit is 1,000"),
    ],
)
def test_a_bad_box_is_refused_before_any_work(Hats, calls, boxes, complaint):
    with pytest.raises(UserError, match=complaint):
        Hats().describe(PICTURE, boxes)
    assert not calls
