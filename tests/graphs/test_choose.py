import asyncio

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import deixis
from deixis import ScriptedModel
from deixis.core.choice import Scores
from deixis.core.errors import UserError

ANIMALS = {"question": "Which animal?", "options": ["cat", "dog", "cat fish", "owl"]}
PREFERS = {"cat": 1, "dog": 8, "cat fish": 4, "owl": 2}


def decide(model=None, preset="poe", asked=ANIMALS, **overrides):
    graph = deixis.load(preset, model=model or ScriptedModel(prefers=PREFERS), **overrides)
    return graph.invoke(asked)["decision"]


def test_only_the_eliminated_option_is_masked_and_letters_stay():
    model = ScriptedModel(prefers=PREFERS)
    decision = decide(model)
    assert "A. [MASK]\nB. dog\nC. cat fish\nD. owl" in model.prompts[-1].messages[-1].text
    assert (decision.answer, decision.index, decision.status) == ("dog", 1, "answered")
    assert decision.probabilities == pytest.approx({0: 0, 1: 8 / 14, 2: 4 / 14, 3: 2 / 14})
    assert [candidate.text for candidate in decision.candidates] == ANIMALS["options"]


def test_dropping_reletters_the_rest_and_maps_them_back():
    model = ScriptedModel(prefers=PREFERS)
    decision = decide(model, repredictor="drop", eliminator="below_average")
    assert "Choices:\nA. dog\nB. cat fish\nAnswer" in model.prompts[-1].messages[-1].text
    assert decision.probabilities == pytest.approx({0: 0, 1: 2 / 3, 2: 1 / 3, 3: 0})


def test_rounds_go_on_until_one_is_left():
    decision = decide(graph={"rounds": 10})
    assert [sum(step.eliminated) for step in decision.trace] == [0, 1, 1, 2, 2, 3]
    assert decision.answer == "dog"


@given(
    weights=st.lists(st.sampled_from([0.001, 0.1, 1, 1, 5]), min_size=1, max_size=26),
    eliminator=st.sampled_from(["lowest", "below_average", "min_k", "conformal", "threshold"]),
    repredictor=st.sampled_from(["mask", "drop", None]),
    rounds=st.integers(1, 3),
)
def test_one_always_survives_and_an_eliminated_option_never_wins(
    weights, eliminator, repredictor, rounds
):
    options = [f"option {at}" for at in range(len(weights))]
    model = ScriptedModel(prefers={**dict(zip(options, weights, strict=True)), "[MASK]": 1e6})
    decision = decide(
        model,
        asked={"question": "Which?", "options": options},
        eliminator=eliminator,
        repredictor=repredictor,
        graph={"rounds": rounds},
    )
    assert not decision.selected[0].eliminated
    assert weights[decision.index] == max(weights)
    assert sum(decision.probabilities.values()) == pytest.approx(1)


class LikesA(ScriptedModel):
    def score_letters(self, prompts, count):
        bias = np.array([10.0] + [1.0] * (count - 1))
        leaning = [each.probabilities * bias for each in super().score_letters(prompts, count)]
        return [Scores(weights / weights.sum()) for weights in leaning]


@pytest.mark.parametrize(
    ("debias", "answer"), [("none", "cat"), ("cyclic", "dog"), ("prior", "dog")]
)
def test_a_liking_for_a_letter_is_cancelled(debias, answer):
    decision = decide(LikesA(prefers=PREFERS), eliminator=None, scorer={"debias": debias})
    assert decision.answer == answer


class Wordy(ScriptedModel):
    """Each word costs its length, less without the question; a question, its prompt's."""

    def likelihood(self, pairs):
        def cost(prompt, text):
            asked = prompt.messages[-1].text
            if prompt.lead == "Question:":
                return [-float(len(asked))]
            return [-len(word) * (1.0 if asked else 2.0) for word in text.split()]

        return [np.array(cost(*pair)) for pair in pairs]


@pytest.mark.parametrize(
    ("scorer", "logs"),
    [("lm", [-4, -6]), ("avg", [-4, -2]), ("calibration", [4, 6]), ("channel", [-4, -8])],
)
def test_each_likelihood_method_follows_its_formula(scorer, logs):
    asked = {"question": "Which?", "options": ["wolf", "an ox up"]}
    decision = decide(Wordy(), asked=asked, scorer=scorer, eliminator=None)
    assert np.log(decision.probabilities[0] / decision.probabilities[1]) == pytest.approx(
        logs[0] - logs[1]
    )


def test_examples_come_first_with_their_own_pictures():
    model = ScriptedModel()
    red, blue = (deixis.Picture.open(Image.new("RGB", (2, 2), c)) for c in ("red", "blue"))
    example = {"image": red, "question": "Hue?", "options": ["blue", "red"], "answer": "red"}
    decide(model, asked={**ANIMALS, "image": blue, "examples": [example]})
    shown = [(message.role, message.pictures) for message in model.prompts[0].messages]
    assert shown == [("user", (red,)), ("assistant", ()), ("user", (blue,))]
    assert model.prompts[0].messages[1].text == "Answer: B"


def test_an_option_cannot_pose_as_two():
    model = ScriptedModel()
    decide(model, asked={"question": "Which?", "options": ["cat\nB. dog", "owl"]})
    assert "A. cat B. dog\nB. owl" in model.prompts[0].messages[0].text


@pytest.mark.parametrize("status", ["refused", "unparsable", "failed"])
def test_a_model_that_gives_nothing_is_a_status_and_no_guess(status):
    decision = decide(ScriptedModel(fails=status))
    assert (decision.status, decision.answer, decision.index) == (status, None, None)


def test_invoke_ainvoke_batch_and_stream_agree():
    graph = deixis.load("poe", model=ScriptedModel(prefers=PREFERS))
    asked = {**ANIMALS, "image": Image.new("RGB", (2, 2))}
    expected = graph.invoke(asked)
    updates = list(graph.stream(asked))
    assert asyncio.run(graph.ainvoke(asked)) == expected
    assert graph.batch([asked, asked]) == [expected, expected]
    assert [next(iter(u)) for u in updates] == ["read", "score", "eliminate", "repredict", "decide"]
    assert updates[-1]["decide"] == expected


@pytest.mark.parametrize(
    ("options", "answer"),
    [(["cat"], "cat"), (["dog", "dog", "cat"], "dog"), ([1, 2], "1"), (("cat", "dog"), "dog")],
)
def test_odd_options_work(options, answer):
    assert decide(asked={"question": "Which?", "options": options}).answer == answer


@pytest.mark.parametrize(
    ("asked", "problem"),
    [
        ({"options": ["cat", " "]}, "Option 2 is empty"),
        ({"options": "cat, dog"}, "as a list"),
        ({"options": []}, "as a list"),
        ({"options": [str(n) for n in range(27)]}, "27 options but only 26 letters"),
        ({"question": " "}, "question is empty"),
        ({"image": "gone.jpg"}, "no such picture"),
        ({"examples": [{**ANIMALS, "answer": 9}]}, "needs an answer"),
    ],
)
def test_bad_input_is_one_sentence(asked, problem):
    with pytest.raises(UserError, match=problem):
        decide(asked={**ANIMALS, **asked})


def test_likelihood_takes_more_options_than_there_are_letters():
    asked = {"question": "Which?", "options": [*map(str, range(40)), "dog"]}
    assert decide(asked=asked, scorer="avg", eliminator=None).index == 40


@pytest.mark.parametrize("key", ["image", "images"])
def test_the_picture_reaches_the_model_under_either_name(key):
    model = ScriptedModel()
    decide(model, asked={**ANIMALS, key: [Image.new("RGB", (2, 2))]})
    assert len(model.prompts[0].pictures) == 1


def test_an_assistants_preset_is_not_taken_for_a_graph():
    with pytest.raises(UserError, match=r"open it with deixis\.chat"):
        deixis.load("shopping")


def test_a_tie_is_unsure_but_the_same_text_twice_is_not():
    assert decide(ScriptedModel(prefers={"dog": 5, "owl": 5})).status == "unsure"
    assert decide(asked={**ANIMALS, "options": ["dog", "cat", "dog"]}).status == "answered"


@pytest.mark.parametrize(("eliminator", "again"), [("conformal", False), ("lowest", True)])
def test_by_default_only_elimination_by_rank_is_followed_by_a_second_pass(eliminator, again):
    model = ScriptedModel(prefers={**PREFERS, "cat": 0.01})
    decision = decide(model, "choose", eliminator=eliminator)
    assert decision.candidates[0].eliminated
    assert (decision.trace[-1].name == "repredict") == again


def listings(options, **asked):
    model = ScriptedModel()
    decide(model, "choose", {"question": "Which?", "options": options, **asked})
    return [prompt.messages[-1].text.split("\n")[2:-1] for prompt in model.prompts]


@pytest.mark.parametrize(
    "last",
    ["None of the above.", "all the above are true", "ninguna de las anteriores", "以上都对"],
)
def test_an_option_that_points_at_the_list_stays_in_its_place(last):
    shown = listings(["cat", "dog", "owl", last])
    assert [(each[0], each[3]) for each in shown] == [
        (f"A. {first}", f"D. {last}") for first in ("cat", "dog", "owl")
    ]


@pytest.mark.parametrize(
    ("options", "orders"),
    [
        (["cat", "dog", "both A and B"], 1),
        (["cat", "dog", "(A) y (B)"], 1),
        (["cat", "dog", "same as B"], 1),
        (["sample A", "sample B", "neither"], 3),
        (["A cat", "Washington, B.C.", "above the line"], 3),
    ],
)
def test_options_that_name_each_other_are_not_rotated(options, orders):
    assert len(listings(options)) == orders


def test_options_that_are_letters_stand_under_their_own():
    assert listings(["C", "f", "A", "neither"])[0] == ["C. C", "F. f", "A. A", "B. neither"]
    asked = {"question": "Which?", "options": ["C", "f", "A", "neither"]}
    assert decide(ScriptedModel(prefers={"f": 9}), "choose", asked).answer == "f"


def test_pictures_stand_where_the_text_puts_them_and_go_with_a_masked_option():
    red, blue, green, grey = (
        deixis.Picture.open(Image.new("RGB", (2, 2), c)) for c in ("red", "blue", "green", "grey")
    )
    model = ScriptedModel(prefers={"<image 1>": 0.1})
    asked = {"question": "Like <image 3>?", "options": ["<image 2>", "<image 1>", "no"]}
    decide(model, asked={**asked, "image": [red, blue, green, grey]})
    first, masked = model.prompts
    assert first.messages[0].pieces()[:6] == [
        *(grey, "Question: Like <image 3>", green, "?\nChoices:\nA. <image 2>", blue),
        "\nB. <image 1>",
    ]
    assert masked.pictures == [grey, green, blue]
    with pytest.raises(UserError, match="no likelihood as an option"):
        decide(asked={**asked, "image": [red, blue, green]}, scorer="lm")


def test_a_template_words_the_prompt_and_users_braces_stay_text():
    model, template = ScriptedModel(), "Note: {hint}\n{question} {{pick}}\n{options}"
    decide(
        model, asked={"question": "{hint}?", "options": ["x", "y"]}, scorer={"template": template}
    )
    assert model.prompts[0].messages[0].text == "{hint}? {pick}\nA. x\nB. y"
    for wrong in ("{question}", "{question} {options} {question.__class__}", "{options} {"):
        with pytest.raises(deixis.SetupError, match="template"):
            decide(scorer={"template": wrong})
