"""The museum guide: an outside assistant in Python, the terminal and the server."""

from contextlib import closing

import pytest

import deixis
from tests.web.harness import Visitor, light_parts, serving

WORKS = """Title;Type;Artist;Date;Room
Water Lilies;painting;Claude Monet;1906;7
The Kiss;sculpture;Auguste Rodin;1882;2
"""
pytestmark = pytest.mark.usefixtures("installed")


def test_it_asks_which_work_and_follows_the_dialogue():
    chat = deixis.chat("museum", thread="visit")
    assert chat.send("Who made the sculpture?").reply == "The Thinker or the Little Dancer?"
    assert "Degas" in deixis.chat("museum", thread="visit").send("the dancer").reply
    assert chat.send("Where is it?").reply == "Little Dancer is in room 4."
    assert chat.send("And the Vermeer?").reply == "Girl with a Pearl Earring is in room 2."
    assert "Rodin" in chat.send("tell me who sculpted the thinker").reply
    for absent in ("Where is the toilet?", "who painted guernica"):
        assert "can't tell" in chat.send(absent).reply
    assert "room 3" in chat.send("¿dónde está the Great Wave?").reply
    assert "can't help with that" in chat.send("book me a taxi to the airport").reply


def test_the_terminal_takes_its_source(cli, tmp_path):
    (tmp_path / "mine.csv").write_text(WORKS)
    flags = ("--agent", "museum", "--json", "--source")
    (line,) = cli("chat", *flags, f"works={tmp_path}/mine.csv", input="whose is the kiss\n").lines
    assert line["reply"] == "The Kiss is by Auguste Rodin, from 1882."
    assert 'Did you mean "works"' in cli("chat", *flags, "work=mine.csv", code=2).stderr


def test_the_server_gives_it_a_page_and_each_visitor_their_own_works(home):
    with serving() as url, closing(Visitor(url)) as one, closing(Visitor(url)) as other:
        assert 'href="museum"' in one.get("/shop").text
        assert "notes.txt" in one.error("museum/sources", {"works": ("notes.txt", "a,b\n1,2")})
        one.act("museum/sources", {"works": ("mine.csv", WORKS)})
        replies = [
            each.act("museum/messages", message="where is the kiss?") for each in (one, other)
        ]
        assert ["room 2" in each["turns"][-1]["reply"] for each in replies] == [True, False]
        one.act("museum", method="DELETE")
    assert not list(home.rglob("*.csv"))


def test_a_broken_assistant_costs_only_its_own_page(installed, caplog):
    (installed / "deixis_museum" / "guide.py").write_text("import a_module_that_is_missing")
    assert light_parts().others == {}
    assert "museum assistant has no page" in caplog.text


def test_its_data_set_is_evaluated(installed, cli, tmp_path):
    model = ("--model", "scripted", "--set", "model.prefers={Vincent van Gogh: 9}")
    works = installed / "deixis_museum" / "works.csv"
    (metrics,) = cli("eval", "choice", works, "--out", tmp_path / "run", *model, "--json").lines
    assert (metrics["n"], metrics["accuracy"]) == (6, pytest.approx(2 / 6))
