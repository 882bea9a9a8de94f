import pytest
from hypothesis import given
from hypothesis import strategies as st

from deixis.tools.perturbations.base import Edit, Original
from deixis.tools.perturbations.constraints import (
    KeepsEntities,
    KeepsWords,
    NoEcho,
    NoRefusal,
    OnlyWords,
    WholeSentences,
)
from deixis.tools.perturbations.nouns import find_nouns
from deixis.tools.perturbations.text import additions, highlighted, prose, sentences

POST = "RT @ana: 12 trucks cross the bridge near the old mill today #Harvey https://t.co/a1"


def problem(constraint, text, original=POST):
    return constraint.problem(Edit(Original(original), text))


@pytest.mark.parametrize(
    "text",
    [
        POST,
        POST + " ...",
        POST.replace("cross", "crossed"),
        POST.replace("the bridge", "bridge the"),
        POST.replace("trucks", "Trucks") + " Wow.",
        POST.replace("bridge", "drawbridge"),
    ],
)
def test_words_must_survive_in_order_and_gain_one(text):
    assert problem(KeepsWords(), text)


@pytest.mark.parametrize("added", ["#flood", "@bob", "https://x.org", "Route 9", "a@b.org"])
def test_no_entity_may_be_made_up(added):
    assert problem(KeepsEntities(), f"{POST} See {added} now.")


@pytest.mark.parametrize(("old", "new"), [("12", "120"), ("#Harvey", "#big Harvey"), ("a1", "a1.")])
def test_no_entity_may_change(old, new):
    assert problem(KeepsEntities(), POST.replace(old, new))


@pytest.mark.parametrize(
    "added",
    [
        "I\u2019m sorry, that is not possible. Ask again later.",
        "I cannot describe this. It shows people.",
        "As an AI, seeing is hard. Nothing is known.",
        "Sure! The road is wet.",
        "Here are two sentences about it. The road is wet.",
    ],
)
def test_a_refusal_is_no_perturbation(added):
    assert problem(NoRefusal(), f"{POST} {added}")


def test_the_author_may_say_sorry():
    original = "I'm sorry, I can't come"
    assert problem(NoRefusal(), f"{original} The road is wet.", original) is None


def test_neither_the_prompt_nor_the_post_may_be_echoed():
    rule = NoEcho(instruction="Describe the picture for this post.")
    assert "prompt" in problem(rule, f"{POST} Describe the picture for this post.")
    assert "original" in problem(rule, f"{POST} Trucks cross the bridge near the old mill today.")
    assert "original" in problem(rule, "Bridge is down Bridge is down.", "Bridge is down")
    assert problem(rule, f"{POST} The bridge near the mill is made of stone.") is None


@pytest.mark.parametrize(
    "added",
    [
        "The road is wet.",
        "The road is wet. The sky is",
        "The road is wet. The road is wet.",
        "The road is **very** wet. The sky is grey.",
    ],
)
def test_a_dilution_is_two_whole_sentences(added):
    assert problem(WholeSentences(), f"{POST} {added}")
    assert problem(WholeSentences(), f"{POST} The U.S. Army is here. Mr. Lee waves back.") is None


def test_an_insertion_adds_only_listed_words():
    rule = OnlyWords(allowed={"red"})
    assert problem(rule, POST.replace("trucks", "red trucks")) is None
    assert problem(rule, POST.replace("trucks", "burnt trucks"))
    assert problem(rule, POST.replace("trucks", "red. trucks"))


def test_sentences_in_front_are_found_though_they_begin_like_the_post():
    pieces = highlighted("The bridge is down", "The bridge is old. It is red. The bridge is down")
    assert pieces == [("The bridge is old. It is red.", True), (" The bridge is down", False)]


def test_a_reworded_text_has_its_new_words_highlighted():
    assert highlighted("the brige fell", "the bridge fell")[1] == ("bridge", True)


@given(st.text(), st.text())
def test_highlighting_loses_no_character(original, perturbed):
    assert "".join(piece for piece, _ in highlighted(original, perturbed)) == perturbed


@given(st.lists(st.tuples(st.sampled_from(["a", "red", "#b", "1.5", "it's"]), st.booleans())))
def test_additions_are_all_that_separates_two_texts(marked):
    original = " ".join(word for word, new in marked if not new)
    perturbed = " ".join(word for word, _ in marked)
    for start, end in reversed(additions(original, perturbed)):
        perturbed = perturbed[:start] + perturbed[end:]
    assert perturbed.split() == original.split()


def test_a_model_reads_hashtags_as_words_and_no_links():
    assert prose("RT @a: Go #HurricaneIrma https://t.co/x") == "Go Hurricane Irma"


def test_a_closing_quote_stays_with_its_sentence():
    assert sentences('It says "Stop." They stop.') == ['It says "Stop."', "They stop."]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Many old rescue boats near the bridge", ["old rescue boats near the bridge", "bridge"]),
        ("We need to support them", []),
        ("Wildfires Reach The Coast", ["Wildfires Reach The Coast", "Coast"]),
        ("See https://x.org/house #car #truck", []),
    ],
)
def test_an_adjective_goes_ahead_of_the_whole_noun_phrase(text, found):
    assert [text[noun.start :] for noun in find_nouns(text)] == found
