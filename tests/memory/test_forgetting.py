"""`forget` erases what is an author's from conversations, and nothing else."""

from contextlib import closing

import pytest

import deixis
from deixis.core.post import Label, Post

LABEL = Label(category="affected_individuals", source="file")
POSTS = [
    Post(id="1", author="ana", event="Harvey", text="Bridge down on Route 9", label=LABEL),
    Post(id="2", author="bo", event="Harvey", text="We need water at the school", label=LABEL),
    Post(id="3", author="quillon", text="Zebrafish tank burst at Quince Street", label=LABEL),
]


@pytest.fixture(params=["sqlite", "postgres"])
def chat(request):
    checkpoints = request.param
    if checkpoints == "postgres":
        checkpoints = {"use": "postgres", "url": request.getfixturevalue("postgres_url")}
    settings = {"text_embedder": "hashed", "classifier": "zero_shot", "model": "scripted"}
    chat = deixis.chat("crisis", checkpoints=checkpoints, **settings)
    chat.agent.store.add(POSTS)
    yield chat
    chat.agent.store.close()


def said(chat):
    return [turn.user for turn in chat.transcript]


def test_a_name_that_is_no_authors_erases_nothing(chat):
    chat.send("show the posts in harvey")
    assert chat.send("mark it as not humanitarian").asks
    before = chat.agent.checkpoints.load(chat.thread)
    erased = chat.agent.store.forget("harvey")
    assert (erased, erased.conversations) == ([], 0)
    assert chat.agent.checkpoints.load(chat.thread) == before


def test_an_author_named_like_an_event_loses_only_their_own_turns(chat):
    chat.agent.store.add([Post(id="4", author="harvey", text="need water at the", label=LABEL)])
    kept = ["how many posts in harvey?", "what did @bo post?"]
    for message in (kept[0], "what did @harvey post?", kept[1]):
        chat.send(message)
    erased = chat.agent.store.forget("harvey")
    assert (erased, erased.turns, said(chat)) == (["4"], 1, kept)


def test_no_word_of_the_author_stays_in_a_search_a_question_or_a_pasted_post(chat, home):
    for message in (
        "what did @ana post?",
        "triage this from @quillon: my axolotl is stranded",
        "triage: Zebrafish tank burst at Quince Street",
        "count by author",
        "any posts about a zebrafish tank?",
    ):
        chat.send(message)
    erased = chat.agent.store.forget("Quillon")
    assert (erased.pasted, erased.turns, said(chat)) == (2, 4, ["what did @ana post?"])
    saved = repr(list(chat.agent.checkpoints.saver.list(None))).encode()
    saved += b"".join(file.read_bytes() for file in home.rglob("*") if file.is_file())
    assert [word for word in (b"uillon", b"ebrafish", b"axolotl") if word in saved] == []
    assert chat.send("who posted that?").referents[0].id == "1"


def test_the_command_reports_what_went(cli):
    chat = deixis.chat("crisis", text_embedder="hashed", classifier="zero_shot", model="scripted")
    chat.send("triage this from @quillon: my axolotl is stranded")
    report = "Pasted posts erased: 1. Turns erased: 1. Conversations changed: 1.\n"
    assert cli("memory", "forget", "quillon").stdout == report
    assert "nothing was erased" in cli("memory", "forget", "quillon").stdout


def test_neither_an_ordinary_word_nor_another_desks_id_makes_a_turn_the_authors(chat):
    with closing(chat.agent.store.private("abc")) as private:
        private.add([Post(id="1", author="post", text="roof gone")])
    chat.send("anything from @ana?")
    assert "post" in chat.last.reply and chat.last.referents[0].id == "1"
    erased = chat.agent.store.forget("post")
    assert (erased, erased.turns, len(chat.transcript)) == (["1"], 0, 1)
