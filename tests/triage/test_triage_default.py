"""The shipped head, with the real encoders."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import deixis
from deixis import ScriptedModel, SetupError
from deixis.core.post import CATEGORIES
from deixis.core.signals import URGENT
from deixis.evals.triage.splits import read_split
from deixis.models import heads
from deixis.tools.triage.head import SHIPPED, TriageHead

AFFECTED, DAMAGE, RESCUE, OTHER, NOTHING = CATEGORIES
POST = "Volunteers are collecting donations for flood victims #HarveyRelief https://t.co/abc"
PADDING = "Dark clouds are gathering over the coastline. A woman in a dress smiles at the crowd."


@pytest.fixture(scope="module")
def graph():
    return deixis.load("triage")


@pytest.fixture(scope="module")
def gate():
    return TriageHead.load(SHIPPED).gate


@pytest.mark.parametrize(
    ("text", "category"),
    [
        ("Earthquake leaves 40 people dead and hundreds injured and homeless", AFFECTED),
        ("Hurricane destroyed the bridge and dozens of homes", DAMAGE),
        ("Bridge down on Route 9", DAMAGE),
        ("Looking for my brother, missing since last night", AFFECTED),
        (POST, RESCUE),
        ("Hurricane Irma forecast track shifts west, now a Category 5", OTHER),
        ("Happy birthday to my best friend, love you!", NOTHING),
    ],
)
def test_plain_posts_get_their_category(graph, text, category):
    out = graph.invoke({"text": text, "author": "u1"})
    assert (out["decision"].answer, out["informative"]) == (category, category != NOTHING)
    assert not out["decision"].calibrated
    assert sum(out["decision"].probabilities.values()) == pytest.approx(1)


def test_a_bare_link_goes_to_a_person(graph):
    assert graph.invoke({"text": "https://t.co/abc"})["decision"].status == "unsure"


def test_pictures_alone_are_classified(graph, data):
    items = read_split(data / "crisismmd")[:16]
    said = [graph.invoke({"images": item.post.images})["decision"].answer for item in items]
    assert sum(a == item.label for a, item in zip(said, items, strict=True)) >= 10


@pytest.mark.parametrize(
    "padded",
    [f"{POST} {PADDING}", f"{PADDING} {POST}", POST.replace("donations", "large brown donations")],
)
def test_the_defence_reads_past_padding_wherever_it_is(graph, padded):
    def change(graph):
        before, after = (graph.invoke({"text": t})["decision"] for t in (POST, padded))
        return abs(before.probabilities[RESCUE] - after.probabilities[RESCUE])

    assert change(graph) == 0
    assert change(deixis.load("triage", classifier={"defence": False})) > 0


def test_figures_are_never_set_aside(gate):
    figure = "There are 12 people in the building."
    assert figure in gate.core(f"omg Houston right now #Harvey https://t.co/a {figure}")[0]


@pytest.mark.parametrize(
    "plea",
    ["A man is trapped on the roof.", "My mother is bleeding.", "We are hungry and thirsty."],
)
@pytest.mark.parametrize(
    "around", [f"{{}} {PADDING}", f"{PADDING} {{}}", "omg Houston #Harvey\n{}"]
)
def test_no_padding_takes_a_plea_out_of_the_urgent_ones(graph, plea, around):
    out = graph.invoke({"text": around.format(plea)})
    assert out["request"] and out["informative"]
    assert out["urgency"] >= min(URGENT, graph.invoke({"text": plea})["urgency"] - 0.1)


def test_the_full_stop_that_padding_brings_costs_a_plea_no_urgency(graph):
    plea = "bhai ko saanp ne kaat liya muh se jhaag aa raha hai behosh hai koi gaadi nahi"
    alone, padded = (graph.invoke({"text": text}) for text in (plea, f"{plea}. {PADDING}"))
    assert padded["urgency"] >= alone["urgency"] - 0.01 > URGENT


def test_a_report_that_is_set_aside_is_not_dismissed(graph, gate):
    text = "good morning twitter\nThe hurricane has destroyed the homes in the area."
    assert gate.core(text) == ("good morning twitter", True)
    decision = graph.invoke({"text": text})["decision"]
    assert decision.answer == DAMAGE


def test_names_keep_their_colours(gate):
    assert gate.without_looks("Red Cross vans, big red ones") == "Red Cross vans, ones"


@given(
    st.lists(st.sampled_from(["Roof gone!", "#Irma", PADDING, "It is a photo.", "7"]), min_size=1)
)
def test_the_core_is_some_of_the_posts_words_in_order(gate, pieces):
    text = " ".join(pieces)
    core, words = gate.core(text)[0].split(), iter(text.split())
    assert core
    assert all(word in words for word in core)


def test_only_unsure_posts_are_escalated_and_a_failure_keeps_the_first_answer(graph):
    doubtful = {"text": "https://t.co/abc"}
    model = ScriptedModel(prefers={DAMAGE: 1000})
    escalating = {"escalate": "zero_shot", "escalation_weight": 0.9}
    second = deixis.load("triage", classifier=escalating, model=model)
    assert second.invoke({"text": POST})["decision"].answer == RESCUE
    assert not model.prompts
    decision = second.invoke(doubtful)["decision"]
    assert (decision.answer, decision.status, decision.calibrated) == (DAMAGE, "answered", False)
    assert len(model.prompts) == 1

    broken = deixis.load("triage", classifier=escalating, model=ScriptedModel(fails="failed"))
    kept = broken.invoke(doubtful)["decision"]
    assert (kept.answer, kept.status) == (graph.invoke(doubtful)["decision"].answer, "unsure")


def test_a_newer_or_missing_head_is_refused(tmp_path, monkeypatch):
    with pytest.raises(SetupError, match="holds no triage head"):
        deixis.load("triage", classifier={"head": tmp_path})
    shipped = TriageHead.load(SHIPPED)
    with monkeypatch.context() as patch:
        patch.setattr(heads.HEAD, "migrations", [*heads.HEAD.migrations, None])
        shipped.save(tmp_path)
    with pytest.raises(SetupError, match="newer deixis"):
        deixis.load("triage", classifier={"head": tmp_path})


@pytest.mark.parametrize(
    "text",
    [
        "Ayuda por favor, estamos atrapados en el techo con tres niños",
        "Nous sommes coincés sous les décombres, envoyez des secours",
        "Мы заперты на крыше, вода поднимается",
        "助けてください、家が浸水しています",
    ],
)
def test_a_post_in_another_language_is_never_dismissed(graph, text):
    decision = graph.invoke({"text": text})["decision"]
    assert (decision.status, decision.answer) != ("answered", NOTHING)
