import json
import random

import pytest

import deixis
from deixis.evals.reading.readers import Corpus
from deixis.evals.reading.training import targets
from deixis.evals.reading.varying import varied
from deixis.language.readings import units
from deixis.models.topics import TopicEmbedder


@pytest.mark.parametrize("assistant", ["shopping", "crisis"])
def test_every_word_of_every_example_has_one_label_however_it_is_varied(assistant):
    corpus = Corpus.of(assistant)
    for example in varied(corpus.train, corpus.fillers, random.Random(0)):
        labelled = [role for each in targets(example, corpus.labels) for role in each.roles]
        assert len(labelled) == len(units(example.text)) and min(labelled) >= 0


def test_a_shop_teaches_the_reader_its_own_words(cli, tmp_path):
    own = "\n".join(f"cart: {words}" for words in ("zorble", "zorble pls", "my zorble", "a zorble"))
    (tmp_path / "own.txt").write_text(own, "utf-16")
    flags = ("--out", tmp_path / "head", "--limit", 8, "--epochs", 12, "--json")
    assert cli("train", "reader", tmp_path / "own.txt", *flags).lines[0]["own"] == 4
    assert "cart is empty" not in deixis.chat().send("zorble").reply
    taught = deixis.chat(reader={"head": tmp_path / "head"})
    assert taught.send("zorble").reply == "Your cart is empty."
    with pytest.raises(deixis.SetupError, match="--agent crisis"):
        deixis.chat("crisis", reader={"head": tmp_path / "head"}, text_embedder="hashed").send("hi")


@pytest.mark.parametrize(
    ("line", "complaint"),
    [("ad: it", 'Did you mean "add"'), ("add it", "a colon"), ("add: [it](itme)", "no role")],
)
def test_a_wrong_line_is_named(cli, tmp_path, line, complaint):
    (tmp_path / "own.txt").write_text(f"# mine\n\n{line}\n")
    error = cli("train", "reader", tmp_path / "own.txt", "--out", tmp_path, code=2).stderr
    assert "line 3" in error and complaint in error


def test_topics_are_trained_and_loaded(cli, tmp_path):
    cli("train", "topics", "--out", tmp_path, "--limit", 48, "--epochs", 1)
    trained, shipped = (TopicEmbedder(head=at).embed_texts(["no food"]) for at in (tmp_path, None))
    assert trained.shape == shipped.shape and (trained @ shipped.T).item() < 0.99


def write(path, *dialogues):
    rows = ({"id": at, **each} for at, each in enumerate(dialogues))
    path.write_text("\n".join(map(json.dumps, rows)))


def test_dialogues_are_judged_turn_by_turn(cli, tmp_path):
    (tmp_path / "tools.csv").write_text("id,name,price\nA,Claw hammer,12\n")
    right = {"say": "add 2 hammers", "cart": [["A", None, 2]], "asks": False, "items": ["A"]}
    write(
        tmp_path / "shop.jsonl",
        {"shop": "tools", "turns": [right, {"say": "show my cart", "reply_has": ["99"]}]},
        {"tags": ["es"], "turns": [{"say": "add the hat", "cart": []}, {"say": "never reached"}]},
        {"turns": [{"say": "how much is the jacket", "asks": True, "items": ["J1", "J2"]}]},
    )
    (metrics,) = cli("eval", "dialogues", tmp_path, "--out", tmp_path / "run", "--json").lines
    figures = [metrics[name] for name in ("n", "accuracy", "wrong_action_rate", "ask_rate")]
    assert figures == [4, 0.5, 0.25, 0.25]
    assert metrics["by_language"]["other"]["accuracy"] == 0


def test_a_desk_is_measured_in_a_store_of_its_own(cli, tmp_path, home):
    (tmp_path / "posts.csv").write_text("id,author,text\na,ana,Need tents\nb,bo,Pay attention\n")
    turn = {"say": "how many posts mention tents?", "cites": ["a"], "not_cites": ["b"]}
    write(tmp_path / "desk.jsonl", *({"turns": [turn | {"number": n}]} for n in (1, 2)))
    flags = ("--agent", "crisis", "--out", tmp_path / "run", "--json")
    assert cli("eval", "dialogues", tmp_path, *flags).lines[0]["accuracy"] == 0.5
    assert not (home / "posts").exists()


def test_what_people_typed_buys_and_prices(cli, data, tmp_path):
    flags = ("--split", "dev", "--limit", 100, "--out", tmp_path, "--json")
    (metrics,) = cli("eval", "purchases", data / "shoppers", *flags).lines
    assert min(metrics["purchases_made"], metrics["prices_given"]) > 0.8
    assert metrics["others_buying"] < 0.05
