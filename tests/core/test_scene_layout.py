import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from deixis.core.boxes import inside, iou, suppress
from deixis.core.scene import SceneObject, arranged

corner, length = st.integers(0, 200), st.integers(1, 100)
boxes = st.lists(
    st.builds(lambda x, y, w, h: (x, y, x + w, y + h), corner, corner, length, length), max_size=8
)


def thing(id_, kind, box):
    return SceneObject(id=id_, description=kind, kind=kind, box=box)


def test_objects_are_counted_from_the_left_and_related_nearest_first():
    far, jeans, near, hat, unplaced = arranged(
        [
            thing("far", "jacket", (200, 50, 260, 150)),
            thing("jeans", "jeans", (0, 50, 40, 150)),
            thing("near", "jacket", (100, 55, 160, 155)),
            thing("hat", "hat", (110, 0, 150, 30)),
            thing("unplaced", "jacket", None),
        ]
    )
    assert (near.counter, far.counter, jeans.counter) == (1, 2, 1)
    assert jeans.relations == {"left": [], "right": ["near", "far"], "above": [], "below": []}
    assert near.relations["above"] == ["hat"]
    assert hat.relations == {"left": [], "right": [], "above": [], "below": ["near"]}
    assert unplaced.relations == {}


@given(boxes)
def test_every_relation_has_its_converse(boxes):
    objects = arranged([thing(at, "hat", box) for at, box in enumerate(boxes)])
    for way, back in (("left", "right"), ("above", "below")):
        forth = {(each.id, other) for each in objects for other in each.relations[way]}
        assert forth == {(other, each.id) for each in objects for other in each.relations[back]}
    assert sorted(each.counter for each in objects) == list(range(1, len(boxes) + 1))


def test_overlap_of_known_boxes():
    small, large = [(0, 0, 10, 10)], [(5, 0, 25, 10), (50, 50, 60, 60)]
    assert iou(small, large).tolist() == [[pytest.approx(0.2), 0]]
    assert inside(small, large).tolist() == [[0.5, 0]]
    assert iou([], large).shape == (0, 2)


@given(boxes)
def test_suppression_keeps_no_duplicates_and_drops_nothing_else(boxes):
    duplicates = iou(boxes, boxes) > 0.3
    kept = suppress(np.arange(len(boxes)), duplicates)
    assert duplicates[np.ix_(kept, kept)].sum() == len(kept)
    assert duplicates[:, kept].any(1).all()
