import csv

import pytest

import deixis
from deixis.agents.conversation import Conversation
from deixis.agents.shopping.sources import DEMO


@pytest.fixture(scope="module")
def agent(small_model):
    return deixis.chat(model=small_model).agent


def test_a_conversation_about_a_real_photo(agent, data):
    chat = Conversation(agent, image=data / "photos/images/000000000139.jpg")
    question = chat.send("What colour is the chair?")
    assert question.asks and all("chair" in each.description for each in question.candidates)
    answer = chat.send("the one on the left")
    leftmost = min(question.candidates, key=lambda each: each.box[0] + each.box[2])
    assert (answer.asks, answer.referents) == (False, [leftmost])
    assert leftmost.attributes["colour"] in answer.reply
    once = chat.send("What colour is the fridge?")
    assert not once.asks and "refrigerator" in once.referents[0].description
    for absent in ("What colour is the elephant?", "Is there a submarine?"):
        reply = chat.send(absent)
        assert reply.reply.startswith("I don't see") and not reply.referents


def test_rows_without_boxes_find_their_objects_and_the_model_sees_them(agent, tmp_path):
    with (DEMO / "catalogue.csv").open() as file:
        rows = list(csv.DictReader(file))
    with (tmp_path / "items.csv").open("w") as file:
        writer = csv.DictWriter(file, ["id", "name", "colour", "price"], extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)
    chat = Conversation(agent, image=DEMO / "shop.png", catalogue=tmp_path / "items.csv")
    placed = {each.id: each.box for each in chat.context.scene.objects}
    for row in rows:
        true = [float(corner) for corner in row["box"].split()]
        assert placed[row["id"]] == (pytest.approx(true, abs=45) if true else None), row["name"]
    assert "$79.99" in chat.send("how much is the red one next to the jeans?").reply
    assert "yes" in chat.send("Does it have sleeves?").reply.lower()
