"""A small made-up data set in the layout of the official SIMMC 2.0 download."""

import json
import random
import shutil

import pytest
from PIL import Image, ImageDraw

GOODS = [(colour, kind) for colour in ("red", "blue", "green") for kind in ("coat", "hat", "dress")]


def annotated(objects):
    attributes = {"slot_values": {}, "request_slots": [], "objects": objects}
    return {"act": "INFORM:GET", "act_attributes": attributes}


def dialogue(number, rng):
    scene = number % 3
    offered, asked, other = rng.sample(range(len(GOODS)), 3)
    name = {at: " ".join(GOODS[at]) for at in (offered, asked, other)}
    script = [
        (f"Do you have a {GOODS[offered][1]}?", [], f"Try the {name[offered]}.", [offered], None),
        ("How much is that one?", [offered], "Which one do you mean?", [], 1),
        (f"The {name[offered]}.", [offered], "It is 10.", [offered], None),
        (f"Compare the {name[asked]} and the {name[other]}.", [asked, other], "Alike.", [asked], 0),
    ]
    turns = [
        {
            "turn_idx": at,
            "transcript": user,
            "transcript_annotated": annotated([10 * scene + each for each in meant]),
            "system_transcript": reply,
            "system_transcript_annotated": annotated([10 * scene + each for each in shown]),
            **({} if label is None else {"disambiguation_label": label}),
        }
        for at, (user, meant, reply, shown, label) in enumerate(script)
    ]
    scenes = {"0": f"m_store_{scene}"}
    if number % 4 == 0:
        scenes["3"] = "m_store_3"
    return {
        "dialogue": turns,
        "dialogue_idx": number,
        "domain": "fashion",
        "mentioned_object_ids": [10 * scene + each for each in name],
        "scene_ids": scenes,
    }


@pytest.fixture(scope="session")
def made_up(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("simmc"), random.Random(0)
    metadata = {
        f"goods/{at}": {
            "color": colour,
            "type": kind,
            "pattern": "plain",
            "assetType": "jacket_hanging",
            "sleeveLength": "long",
            "brand": "North Lodge",
            "price": 10.0 + at,
            "customerReview": 4.0,
        }
        for at, (colour, kind) in enumerate(GOODS)
    }
    (folder / "fashion_prefab_metadata_all.json").write_text(json.dumps(metadata))
    for name in ("public", "simmc2_scene_images_dstc10_public_part1"):
        (folder / name).mkdir()
    for scene in range(4):
        objects = [
            {"index": 10 * scene + at, "prefab_path": f"goods/{at}", "bbox": [60 * x, 20, 90, 50]}
            for at, x in enumerate(rng.sample(range(len(GOODS)), 2 if scene == 3 else len(GOODS)))
        ]
        content = {"scenes": [{"objects": objects, "relationships": {}}]}
        (folder / "public" / f"m_store_{scene}_scene.json").write_text(json.dumps(content))
        picture = Image.new("RGB", (560, 140), "white")
        for at, each in enumerate(objects):
            x = each["bbox"][0]
            ImageDraw.Draw(picture).rectangle((x, 20, x + 50, 110), GOODS[at][0])
        if scene:
            picture.save(folder / "simmc2_scene_images_dstc10_public_part1" / f"store_{scene}.png")
    for split, numbers in {
        "train": range(60),
        "dev": range(60, 70),
        "devtest": range(70, 78),
    }.items():
        content = {"dialogue_data": [dialogue(number, rng) for number in numbers]}
        (folder / f"simmc2_dials_dstc10_{split}.json").write_text(json.dumps(content))
    return folder


@pytest.fixture
def copy(made_up, tmp_path):
    """A copy to change."""
    return shutil.copytree(made_up, tmp_path / "copy")


@pytest.fixture
def rewrite():
    def change_json(path, change):
        content = json.loads(path.read_text())
        change(content)
        path.write_text(json.dumps(content))

    return change_json


@pytest.fixture
def predictions():
    def read(out):
        lines = (out / "predictions.jsonl").read_text().splitlines()
        return {record["id"]: record for record in map(json.loads, lines)}

    return read
