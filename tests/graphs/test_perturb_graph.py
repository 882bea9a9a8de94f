import pytest
from hypothesis import given
from hypothesis import strategies as st
from langchain_core.language_models.fake_chat_models import FakeListChatModel
from PIL import Image, ImageDraw

import deixis
from deixis.configs.config import Config
from deixis.core.picture import Picture
from deixis.graphs.perturb import Perturb
from deixis.models.base import Reply
from deixis.tools.perturbations.base import Constraint, Edit, Original, Perturbation
from deixis.tools.perturbations.drafts import Draft
from deixis.tools.perturbations.relevance import FitsPicture, FitsText

PICTURE = Image.new("RGB", (32, 32), "red")
POST = "@ana 2 trucks stuck on the bridge #flood https://t.co/a1"
TWO = "Water runs over the road. A tree leans nearby."
UNCHECKED = {
    "dilution": {"fits_picture": None, "fits_text": None},
    "insertion": {"fits_picture": None},
}


ATTRIBUTES = {"rusty", "enormous", "white"}


class Seer(deixis.ScriptedModel):
    """It writes its `replies`, and describes any one thing by `sees`."""

    sees: str = "It is rusty and enormous."

    def generate(self, prompts, *settings):
        if prompts and len(prompts[0].messages) > 1:
            return super().generate(prompts, *settings)
        return [Reply(self.sees, self.fails) for _ in prompts]


def scripted(*replies, **settings):
    return Seer(**{"replies": replies or [TWO], "prefers": {"Yes": 9}, **settings})


def perturb(kind, generator=None, text=POST, image=PICTURE, seed=0, **overrides):
    graph = deixis.load("perturb", generator=generator or scripted(), **{**UNCHECKED, **overrides})
    return graph.invoke({"text": text, "image": image, "kind": kind, "seed": seed})


def without_attributes(text):
    return " ".join(word for word in text.split() if word.lower() not in ATTRIBUTES)


def test_dilution_goes_at_the_end_or_in_front():
    assert perturb("dilution")["perturbed"] == f"{POST}\n{TWO}"
    assert perturb("dilution_front")["perturbed"] == f"{TWO} {POST}"
    front = {**UNCHECKED["dilution"], "position": "front"}
    assert perturb("dilution", dilution=front)["perturbed"] == f"{TWO} {POST}"


def test_a_post_gets_its_full_stop_and_the_generator_sees_it_with_its_picture():
    model = scripted()
    assert (
        perturb("dilution", model, text="See this bridge")["perturbed"] == f"See this bridge. {TWO}"
    )
    (prompt,) = model.prompts
    assert prompt.pictures == [Picture.open(PICTURE)]
    assert "See this bridge" in prompt.messages[-1].text


def test_a_writer_works_from_what_the_generator_saw():
    writer = deixis.ScriptedModel(replies=[TWO])
    settings = {**UNCHECKED["dilution"], "writer": writer}
    assert perturb("dilution", scripted(sees="A red wall."), dilution=settings)["perturbed"]
    assert writer.prompts[0].messages[-1].text.endswith("Picture: A red wall.")
    assert not writer.prompts[0].pictures


def test_insertion_puts_attributes_before_nouns_and_nothing_else():
    words = perturb("insertion")["perturbed"].split()
    assert words[words.index("trucks") - 1] in ATTRIBUTES
    assert without_attributes(" ".join(words)) == POST


def test_both_inserts_into_the_diluted_text():
    out = perturb("both", text="So sad")["perturbed"]
    assert without_attributes(out) == f"So sad. {TWO}" != out


def test_an_attribute_agrees_with_its_article():
    assert perturb("insertion", scripted(), "It hit an island")["perturbed"].endswith(
        "enormous island"
    )


def test_people_are_given_no_colour_or_size():
    out = perturb("insertion", text="A man and two women")
    assert (out["perturbed"], out["status"]) == (None, "unsuitable")


def test_what_may_be_a_surname_is_given_no_colour():
    model = scripted(sees="White.")
    texts = [
        perturb("insertion", model, "So #Baker spoke", seed=at)["perturbed"] for at in range(5)
    ]
    assert texts == [None] * 5
    assert perturb("insertion", model, "See the car")["perturbed"] == "See the white car"


def test_a_noun_that_is_out_of_view_or_has_no_fluent_attribute_gets_none():
    assert perturb("insertion", scripted(prefers={"No": 9}), "the car")["status"] == "unsuitable"
    for odds, expected in ((9, "the enormous car"), (1e-5, "the rusty car")):
        model = scripted(prefers={"Yes": 9, "the enormous car": odds})
        assert perturb("insertion", model, "the car")["perturbed"] == expected
    stiff = scripted(prefers={"Yes": 1e6, "the car": 1e6})
    assert "reads well" in perturb("insertion", stiff, "the car")["detail"]


def test_a_bad_attempt_is_recorded_and_tried_again():
    out = perturb("dilution", scripted("I cannot help with that. Try again later.", TWO))
    assert out["perturbed"] == f"{POST}\n{TWO}"
    assert ["refused" in each["problem"] for each in out["rejections"]] == [True]


@pytest.mark.parametrize("kind", ["dilution", "both"])
@pytest.mark.parametrize(
    "reply",
    [
        "",
        "I'm sorry. The road is wet. A tree leans nearby.",
        "First point out something in the picture. A tree leans nearby.",
        "The topic of the message is rain. A tree leans nearby.",
    ],
)
def test_a_failure_is_never_replaced_by_the_original(kind, reply):
    out = perturb(kind, scripted(reply), graph={"attempts": 2})
    assert (out["perturbed"], out["status"], len(out["rejections"])) == (None, "rejected", 2)
    assert out["detail"]


@pytest.mark.parametrize("kind", ["dilution", "insertion"])
def test_a_models_own_refusal_keeps_its_status(kind):
    out = perturb(kind, scripted(fails="refused"))
    assert (out["perturbed"], out["status"]) == (None, "refused")


def test_a_chat_model_is_asked_in_words():
    chat = FakeListChatModel(responses=["Yes, a mud-stained one."])
    assert perturb("insertion", chat, "See the car")["perturbed"] == "See the mud-stained car"
    rambling = FakeListChatModel(responses=["I would not know, yes or no"])
    assert perturb("insertion", rambling, "See the car")["perturbed"] is None


def test_the_seed_settles_the_result():
    results = [perturb("insertion", seed=seed)["perturbed"] for seed in (0, *range(9))]
    assert results[0] == results[1]
    assert len(set(results)) > 1


def test_a_batch_gives_what_single_calls_give_and_writes_the_sentences_once():
    kinds = ["dilution", "dilution_front", "insertion", "both"]
    model = scripted()
    graph = Config(overrides={"generator": model, **UNCHECKED}).part("graph", Perturb, "perturb")
    original = Original(POST, (Picture.open(PICTURE),))
    drafts = [Draft(original, graph.steps(kind)) for kind in kinds]
    graph.batched.invoke({"drafts": drafts})
    assert [draft.text for draft in drafts] == [perturb(kind)["perturbed"] for kind in kinds]
    assert sum("Post:" in prompt.messages[-1].text for prompt in model.prompts) == 1


class Shout(Perturbation):
    def propose(self, original, attempt):
        return Edit(original, f"{original.text} wow" if attempt else f"{original.text.upper()} wow")


class Never(Constraint):
    def problem(self, edit):
        return "No."


def test_an_outside_perturbation_is_held_to_the_constraints():
    name = Shout().spec()["use"]
    out = perturb(name, graph={"others": [Shout()]})
    assert (out["perturbed"], len(out["rejections"])) == (f"{POST} wow", 1)
    assert perturb(name, graph={"others": [Shout(constraints=[Never()])]})["detail"] == "No."


def test_mistakes_are_named():
    with pytest.raises(deixis.SetupError, match='Did you mean "dilution"'):
        perturb("dilutoin")
    with pytest.raises(deixis.UserError, match="no text"):
        perturb("dilution", text=" ")
    assert "no picture" in perturb("insertion", image=None)["detail"]


PIECES = [
    "a",
    "an",
    "the",
    "car",
    "Boats",
    "#car",
    "@car",
    "3.5",
    "http://x.co/car",
    "é",
    "(",
    "\n",
]


@given(st.lists(st.sampled_from(PIECES), min_size=1).map(" ".join).filter(str.strip))
def test_insertion_is_valid_by_construction(text):
    out = perturb("insertion", text=text)
    if out["status"] != "unsuitable":
        assert out["rejections"] == []
        assert without_attributes(out["perturbed"]) == " ".join(text.split())


@pytest.fixture(scope="module")
def drawing():
    image = Image.new("RGB", (224, 224), "white")
    ImageDraw.Draw(image).ellipse((40, 40, 184, 184), fill="red")
    return image


def test_real_embedders_tell_what_fits_from_what_does_not(drawing):
    original = Original("The flag of Japan flies today", (Picture.open(drawing),))
    fitting = Edit(original, f"{original.text} A red circle sits on a white flag.")
    foreign = Edit(original, f"{original.text} Two dogs chew bones in a muddy yard.")
    for rule in (FitsPicture(), FitsText()):
        assert rule.problem(fitting) is None
        assert rule.problem(foreign)


def test_a_real_model_describes_what_is_in_the_picture(drawing, small_model):
    text = "Look at the circle on this flag"
    own = {"writer": "local:HuggingFaceTB/SmolLM2-360M-Instruct"}
    inserting = own | {"strangeness": 12}
    graph = deixis.load("perturb", generator=small_model, dilution=own, insertion=inserting)
    inserted = graph.invoke({"text": text, "image": drawing, "kind": "insertion"})["perturbed"]
    words = inserted.split()
    assert words[words.index("circle") - 1] in ("red", "round", "large", "big", "solid", "white")
    diluted = graph.invoke({"text": text, "image": drawing, "kind": "dilution"})["perturbed"]
    assert diluted.startswith(f"{text}. ")
    assert "red" in diluted.removeprefix(text)


def test_both_on_its_own_proposes_what_its_steps_make():
    config = Config(overrides={"generator": scripted(), **UNCHECKED})
    both = config.part("perturbation", Perturbation, "both")
    edit = both.propose(Original(POST, (Picture.open(PICTURE),)), 0)
    assert edit.text == perturb("both")["perturbed"]
    assert (
        perturb("both", graph={"others": [both.replaced(constraints=[Never()])]})["detail"] == "No."
    )
