"""The shipped signals, through the default graph."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import deixis
from deixis import ScriptedModel
from deixis.configs.config import Config
from deixis.core.post import CATEGORIES, Post
from deixis.core.signals import URGENT
from deixis.graphs.triage import Triage
from deixis.graphs.triage_many import triage_posts
from deixis.memory.sql import SqlStore
from deixis.tools.triage.signals_head import WINDOW, windows

NOON = datetime(2024, 3, 1, 12, tzinfo=UTC)
PLEAS = Path(__file__).parents[2] / "benchmarks" / "pleas"


@pytest.fixture(scope="module")
def triage():
    with Config() as config:
        return config.part("graph", Triage, "triage").replaced(store=None)


@pytest.fixture(scope="module")
def read(triage):
    return lambda text, **more: triage.compiled.invoke({"text": text, **more})


@pytest.mark.parametrize(
    ("text", "need", "language"),
    [
        ("We are hungry we have nothing", "food", "en"),
        ("My son is not breathing", "medical", "en"),
        ("trapped on the roof, send a boat NOW", "rescue", "en"),
        ("Nou pa gen dlo depi twa jou, tanpri ede nou", "water", "ht"),
        ("Llevamos dos noches durmiendo en la calle, necesitamos una carpa", "shelter", "es"),
        ("Мы заперты на крыше, вода поднимается", "rescue", "ru"),
    ],
)
def test_a_call_for_help_is_found_in_any_language(read, text, need, language):
    out = read(text)
    assert (out["request"], out["informative"], out["language"]) == (True, True, language)
    assert need in out["needs"]


def test_danger_ranks_above_a_need_and_that_above_an_appeal_or_a_report(read):
    danger, need, appeal, report = map(
        read,
        [
            "My neighbour is under the wall and has stopped answering",
            "We have run out of rice and the children are hungry",
            "Please donate to our flood relief fund, every dollar helps",
            "The storm has damaged two bridges, the council says",
        ],
    )
    assert danger["urgency"] >= URGENT > need["urgency"] > max(appeal["urgency"], report["urgency"])
    assert not (appeal["request"] or report["request"])


def test_a_plea_at_the_end_of_a_long_post_counts(read):
    assert read(
        "We had a lovely walk and a long lunch with the family. " * 30
        + "Now my father has collapsed and is not breathing"
    )["request"]


@given(st.text("ab  ", max_size=3 * WINDOW) | st.text("ab", min_size=WINDOW, max_size=2 * WINDOW))
def test_windows_are_short_and_leave_nothing_out(text):
    pieces = windows(text)
    assert max(map(len, pieces)) <= WINDOW and sum(map(len, pieces)) >= len(text)
    assert text.startswith(pieces[0]) and text.endswith(pieces[-1])


@pytest.mark.parametrize(
    "text", ["https://t.co/abc", "🆘🆘", "ዛሬ ጠዋት ወደ ገበያ ሄድኩ", "Waxaan maanta tagay suuqa magaalada"]
)
def test_what_it_cannot_read_gets_no_label_and_goes_to_a_person(read, text):
    out = read(text)
    assert (out["decision"].status, out["label"], out["informative"]) == ("unsure", None, None)


def test_informative_never_contradicts_its_probability(triage):
    lines = [*(PLEAS / "dev.txt").read_text().splitlines()[1::8], ": Happy birthday!"]
    outcomes = [
        out
        for _, out in triage_posts(triage, [Post(text=e.partition(":")[2] or e) for e in lines])
        if out.label
    ]
    assert {out.label.informative for out in outcomes} >= {True, False}
    for out in outcomes:
        assert out.label.informative in (out.informative_probability >= 0.5, None)
        assert out.label.informative is not None or out.status == "unsure"
        assert out.label.informative or not out.signals.request


def test_no_other_classifier_can_set_a_plea_aside():
    model = ScriptedModel(prefers={CATEGORIES[-1]: 100})
    graph = deixis.load("triage", classifier="zero_shot", model=model)
    plea, chatter = (
        graph.invoke({"text": text})
        for text in ("My son is not breathing", "Happy birthday, love you!")
    )
    assert (plea["informative"], plea["decision"].status, chatter["informative"]) == (
        None,
        "unsure",
        False,
    )


@pytest.mark.parametrize(
    "text",
    [
        "We need insulin at the school",
        "The bridge on Route 9 has collapsed",
        "Four people died in the landslide",
    ],
)
def test_an_unrelated_picture_never_outweighs_a_plain_report(read, text):
    shop = Path(deixis.__file__).parent / "demo"
    for picture in (Image.new("RGB", (64, 64), "pink"), next(shop.rglob("*.*g"))):
        assert read(text, images=[picture])["informative"]


def test_places_are_named_as_written_and_a_sources_point_wins(read):
    text = "We need water at 12 Mill Lane, LEOGANE"
    street, town = read(text)["places"]
    assert street == {"name": "Mill Lane", "lat": None, "lon": None}
    assert (town["name"], round(town["lat"], 1)) == ("LEOGANE", 18.5)
    first, *_ = read(text, extra={"Latitude": "18,3", "Longitude": "-72,1"})["places"]
    assert first == {"name": "Mill Lane", "lat": 18.3, "lon": -72.1}


def test_a_file_gives_the_same_as_its_posts_one_by_one_whatever_its_order(triage, read):
    said = [
        "Five of us are stuck upstairs in Jacmel",
        "The baby has a fever now",
        "We are safe now",
    ]
    posts = [
        Post(id=str(at), author="ana", time=NOON + timedelta(hours=at), text=text)
        for at, text in enumerate(said)
    ]
    _, second, third = [out.signals for _, out in triage_posts(triage, posts[::-1])][::-1]
    assert (second.follows, second.places[0].name, third.resolved) == ("0", "Jacmel", True)
    assert third.follows
    alone = read("", post=posts[1], earlier=posts[:1])
    assert alone["urgency"] == pytest.approx(second.urgency, abs=1e-4)
    assert (alone["follows"], alone["places"]) == ("0", second.summary()["places"])


def test_a_batch_is_labelled_as_its_posts_are_alone(triage, read):
    said = ["Hurricane destroyed the bridge and dozens of homes", "Great match today", "Roads shut"]
    batch = [out for _, out in triage_posts(triage, [Post(text=text) for text in said])]
    triage.classifier._batched.recent.clear()
    triage.signals.fitted.batched.recent.clear()
    for text, out in zip(said, batch, strict=True):
        assert read(text)["label"].probabilities == pytest.approx(out.label.probabilities, abs=1e-4)


def test_messages_of_one_minute_follow_each_other(triage):
    said = ["We are trapped in the attic", "14 Mill Lane, Hebden Bridge"]
    posts = [Post(id=str(at), author="ana", time=NOON, text=text) for at, text in enumerate(said)]
    assert [out.signals.follows for _, out in triage_posts(triage, posts)] == ["", "0"]


def test_history_that_nothing_reads_is_not_fetched(monkeypatch):
    monkeypatch.setattr(SqlStore, "history", lambda *_: pytest.fail("fetched"))
    out = deixis.load("triage", signals=None).invoke(
        {"text": "Hurricane destroyed the bridge", "author": "ana"}
    )
    assert out["informative"] and "urgency" not in out


def test_a_team_adds_a_need_and_a_category_by_describing_them():
    fuel = {
        "description": "diesel or petrol for generators",
        "examples": ["Our generator has run dry"],
    }
    rumour = {
        "description": "rumours and scams",
        "examples": ["People say the dam has burst, it is not true"],
    }
    graph = deixis.load(
        "triage",
        signals={"own_needs": {"fuel": fuel}},
        classifier={"own_categories": {"rumour": rumour}},
    )
    first, second, third = (
        graph.invoke({"text": text})
        for text in (
            "La clínica necesita gasolina para la planta",
            "Beware of fake messages about cash handouts",
            "We need water",
        )
    )
    assert ("fuel" in first["needs"], second["decision"].answer) == (True, "rumour")
    assert (third["needs"], third["decision"].answer) == (["water"], CATEGORIES[0])


def test_a_head_is_trained_and_measured_by_command(cli, data, tmp_path, monkeypatch):
    from deixis.evals.triage import messages

    train, held_out = messages.training_messages(data / "messages")
    monkeypatch.setattr(messages, "training_messages", lambda _: (train[::25], held_out[::25]))
    cli(
        "train",
        "signals",
        data / "messages",
        "--out",
        tmp_path / "head",
        "--epochs",
        1,
        "--limit",
        32,
    )
    flags = ("--limit", 100, "--out", tmp_path / "run", "--json")
    barely, shipped = (
        cli("eval", "signals", PLEAS / "dev.txt", *flags, *more).lines[0]
        for more in (("--set", f"signals.head={tmp_path / 'head'}"), ())
    )
    assert barely["written.place_f1"] < 0.7 < shipped["written.place_f1"]
    assert barely["written.request_auc"] < shipped["written.request_auc"] > 0.9
