import asyncio
import json
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langgraph.types import Command
from PIL import Image

from deixis import RunError, ScriptedModel, UserError
from deixis.agents.conversation import Conversation
from deixis.agents.shopping.sources import DEMO
from deixis.cli.commands.chat import dropped_picture
from deixis.core.scene import Scene, SceneObject
from deixis.memory.checkpoints import CONVERSATION, thread_config
from deixis.tools.describers.base import Describer
from deixis.tools.tool import Tool


@pytest.fixture(params=["sqlite", "postgres"])
def store(request):
    if request.param == "sqlite":
        return "sqlite"
    return {"use": "postgres", "url": request.getfixturevalue("postgres_url")}


def test_resumed_turn_adds_the_item_to_the_cart_once(shop, store):
    first = shop(thread="t", checkpoints=store)
    assert first.send("Add the hat and the jacket in M to my cart").asks
    assert first.context.cart.count() == 1
    second = shop(thread="t", checkpoints=store)
    assert second.last.asks
    assert second.send("the purple one").asks
    second.send("the red one")
    assert [(line.id, line.quantity) for line in first.context.cart.lines] == [("H1", 1), ("J1", 1)]
    assert len(first.transcript) == 3


def test_twenty_conversations_at_once_cross_and_lose_nothing(shop, store):
    agent = shop(checkpoints=store).agent

    def visit(number):
        chat = Conversation(agent, f"visitor {number}")
        assert chat.send("add the jacket in M").asks
        chat.send("red" if number % 2 else "grey")
        chat.send(f"add {number + 1} t-shirts in S")
        Conversation(agent, "shared").send("add the jeans in 30")
        return {line.id: line.quantity for line in chat.context.cart.lines}

    with ThreadPoolExecutor(20) as pool:
        carts = list(pool.map(visit, range(20)))
    assert carts == [{"J1" if at % 2 else "J2": 1, "T1": at + 1} for at in range(20)]
    assert Conversation(agent, "shared").context.cart.count() == 20


@pytest.mark.parametrize("failing", ["put", "prune"])
def test_on_a_full_disk_a_turn_is_saved_exactly_if_it_gets_its_reply(shop, failing, monkeypatch):
    chat = shop()
    assert chat.send("add the jacket in M").asks
    checkpoints = chat.agent.checkpoints

    def full(*_):
        raise RunError("full") if failing == "prune" else sqlite3.OperationalError("disk is full")

    with monkeypatch.context() as patch:
        patch.setattr(type(checkpoints if failing == "prune" else checkpoints.saver), failing, full)
        if failing == "put":
            with pytest.raises(RunError, match="disk is full"):
                chat.send("the red one")
        else:
            assert chat.send("the red one").reply.startswith("Added")
    assert (chat.context.cart.count(), bool(chat.question)) == (
        failing == "prune",
        failing == "put",
    )


def test_a_migration_keeps_the_cart_and_the_open_question(shop, store, monkeypatch):
    chat = shop(thread="t", checkpoints=store)
    chat.send("add the hat")
    assert chat.send("add the jacket in M").asks

    def count_migrations(state):
        return state | {"memory": state["memory"] | {"ran": state["memory"].get("ran", 0) + 1}}

    monkeypatch.setattr(CONVERSATION, "migrations", [*CONVERSATION.migrations, count_migrations])
    chat.send("the red one")
    assert (chat.memory["ran"], chat.context.cart.count()) == (1, 2)


def test_state_is_small_json_and_deleting_removes_the_picture(shop, store):
    chat = shop(checkpoints=store)
    for _ in range(3):
        chat.send("How much is the hat?")
    checkpoints, digest = chat.agent.checkpoints, chat.context.picture.digest
    (saved,) = checkpoints.saver.list(thread_config(chat.thread))
    assert len(json.dumps(saved.checkpoint["channel_values"])) < 3000
    assert checkpoints.fetch(digest)
    chat.delete()
    assert (checkpoints.fetch(digest), checkpoints.threads()) == (None, [])


def test_a_stored_checkpoint_cannot_name_a_class_to_build(shop):
    serde = shop().agent.checkpoints.saver.serde
    assert not isinstance(serde.loads_typed(serde.dumps_typed(Scene(objects=[]))), Scene)


def test_a_newer_conversation_is_refused(shop):
    chat = shop(thread="t")
    chat.agent.dialogue.update_state(
        thread_config("t"), {"format": CONVERSATION.version + 1}, as_node="ask"
    )
    with pytest.raises(UserError, match="newer deixis"):
        shop(thread="t")


@pytest.mark.parametrize("message", ["", "  ", None, "x" * 5000])
def test_a_bad_message_is_refused_and_the_question_stays_open(shop, message):
    chat = shop()
    chat.send("How much is the jacket?")
    with pytest.raises(UserError, match="The message"):
        chat.send(message)
    assert "$119.00" in chat.send("grey").reply


def test_a_turn_that_fails_changes_nothing_and_can_be_tried_again(shop):
    class Offline(ScriptedModel):
        def generate(self, *args, **options):
            raise RunError("The model is out of reach.")

    chat = shop(model=Offline(), thread="t")
    assert chat.send("Add the jacket in M. Does it have a hood?").asks
    with pytest.raises(RunError, match="out of reach"):
        chat.send("the red one")
    assert chat.question and len(chat.transcript) == 1 and chat.context.cart.count() == 0
    assert "Looking at the grey Summit jacket" in shop(thread="t").send("grey").reply
    assert chat.context.cart.count() == 1


def test_a_new_catalogue_drops_the_open_question_and_the_demo_s_cart(shop, tmp_path):
    (tmp_path / "items.csv").write_text("id,name,price\n1,Red kettle,20\n")
    chat = shop()
    chat.send("add the hat")
    chat.send("add the jacket")
    chat.open(catalogue=tmp_path / "items.csv")
    assert (chat.question, chat.context.picture) == (None, None)
    assert chat.send("the red one").reply == "The Red kettle costs 20.00."
    assert chat.context.cart.count() == 0


def test_the_dialogue_graph_asks_through_an_interrupt_also_when_async(shop):
    chat = shop()
    graph, config = chat.agent.dialogue, thread_config(chat.thread)
    paused = asyncio.run(graph.ainvoke({"message": "How much is the jacket?"}, config))
    assert paused["__interrupt__"][0].value["reply"] == "The red one or the grey one?"
    assert "$79.99" in graph.invoke(Command(resume="red"), config)["reply"]["reply"]


def test_a_streamed_reply_grows_and_ends_as_the_whole_one(shop):
    chat = shop()
    replies = list(chat.stream("How much is the hat? Where are the boots?"))
    assert replies[0].reply == "The yellow Seaside hat costs $24.00."
    assert replies[-1] == chat.last and len(replies[-1].referents) == 2


def test_a_scene_is_described_once(shop):
    calls = []

    class Counting(Describer):
        def objects(self, picture, boxes):
            calls.append(picture)
            return [SceneObject(id=0, description="red cup", kind="cup", box=(1, 1, 9, 9))]

    photo = Image.new("RGB", (20, 20))
    chat = shop(image=photo, describer=Counting(), thread="t")
    chat.send("Where is the cup?")
    shop(describer=Counting(cache=False), thread="t").send("Is there a cup?")
    shop(image=photo, describer=Counting()).send("Is there a cup?")
    assert len(calls) == 1


class Engrave(Tool):
    """Engrave an item."""

    triggers = ("monogram",)

    def run(self, call):
        call.memory["engraved"] = [item.id for item in call.referents]
        if "boots" in call.referents[0].description:
            raise KeyError("leather")
        return f"I will engrave the {call.referents[0].description}."


def test_a_further_tool_works_with_a_model_that_calls_none(shop):
    chat = shop(tools=[Engrave()])
    assert chat.send("Can you monogram the jacket?").asks
    assert chat.send("the grey one").reply == "I will engrave the grey Summit jacket."
    assert chat.send("engrave the boots").reply.startswith('The tool "engrave" failed (KeyError')
    assert chat.memory["engraved"] == ["J2"]


class Calling(GenericFakeChatModel):
    def bind_tools(self, tools, **options):
        assert {"look_up", "add_to_cart"} <= {tool.name for tool in tools}
        return self


def test_a_langchain_model_picks_the_tools_but_states_no_fact_of_its_own(shop):
    buy = {"id": "1", "name": "add_to_cart", "args": {"about": ["the jacket"], "quantity": 2}}
    script = [AIMessage("It is free!", tool_calls=[buy]), *[AIMessage("That costs $1.")] * 2]
    chat = shop(model=Calling(messages=iter(script)))
    assert chat.send("Zweimal die Jacke, bitte").asks
    assert chat.send("2").choices == ["M", "L", "XL"]
    assert chat.send("L").reply.startswith("Added 2 x grey Summit jacket, size L ($119.00 each).")
    assert chat.send("How much is the hat?").reply == "The yellow Seaside hat costs $24.00."


def test_the_tools_are_langchain_tools_on_the_conversation(shop):
    chat = shop()
    tools = {tool.name: tool for tool in chat.tools()}
    assert tools["add_to_cart"].invoke({"about": ["the dress"]}) == "The green one or the red one?"
    tools["add_to_cart"].invoke({"about": ["the red dress"], "size": "small"})
    assert "1 x red Poppy dress, size S" in tools["show_cart"].invoke({})


def test_chat_prints_a_json_line_for_each_line(cli):
    lines = cli("chat", "--json", input="How much is the jacket?\n\nthe left one\n").lines
    assert [line["asks"] for line in lines] == [True, False]
    assert [each["id"] for each in lines[0]["candidates"]] == ["J1", "J2"]
    assert lines[1]["referents"] == [
        {"id": "J1", "description": "red Harbour jacket", "box": [40, 324, 220, 556]}
    ]


def test_chat_deletes_a_conversation(cli):
    cli("chat", "--thread", "t", input="add the hat\n")
    cli("chat", "--thread", "t", "--delete")
    assert "empty" in cli("chat", "--thread", "t", input="show my cart\n").stdout
    assert "saved conversation" in cli("chat", "--thread", "u", "--delete", code=2).stderr


def test_chat_takes_a_picture_dragged_onto_the_terminal(tmp_path):
    photo = tmp_path / "my shop.JPG"
    photo.touch()
    for pasted in (f"'{photo}'", str(photo).replace(" ", "\\ ")):
        assert dropped_picture(f"what is in {pasted}\n") == ("what is in", photo)
    assert dropped_picture("is gone.jpg there?") == ("is gone.jpg there?", None)


def test_chat_names_a_missing_file(cli, tmp_path):
    assert "no such picture" in cli("chat", tmp_path / "a.jpg", code=2).stderr
    assert "no such file" in cli("chat", "--catalogue", tmp_path / "a.csv", code=2).stderr


def test_a_new_process_resumes_a_thread_with_its_picture(cli, tmp_path):
    photo = tmp_path / "photo.png"
    photo.write_bytes((DEMO / "shop.png").read_bytes())
    sources = (photo, "--scene", DEMO / "scene.json", "--catalogue", DEMO / "catalogue.csv")
    common = ("--thread", "t", "--model", "scripted", "--json")
    assert cli("chat", *sources, *common, input="Does the jacket have a hood?\n").lines[0]["asks"]
    photo.unlink()
    command = [sys.executable, "-m", "deixis", "chat", *common]
    done = subprocess.run(command, input="grey\n", text=True, capture_output=True, check=True)
    assert json.loads(done.stdout)["reply"] == "Looking at the grey Summit jacket: OK."
