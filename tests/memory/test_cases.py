"""Cases, their changes, and erasing posts. Each runs on SQLite and on PostgreSQL."""

import random
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from deixis.core.errors import UserError
from deixis.core.post import STATES, Label, Post
from deixis.core.signals import Place, Signals
from deixis.memory.cases import Stale
from deixis.memory.store import Filter

NOON = datetime(2024, 3, 1, 12, tzinfo=UTC)
PEOPLE = Label(category="affected_individuals", informative=True)
JACMEL, MILL = Place("Jacmel", 18.2, -72.5), Place("Mill Lane")


def file(store, id, text="", author="", extra=None, time=None, **signals):
    time = time or NOON + timedelta(minutes=store.count())
    store.add([Post(id=id, text=text or f"Post {id}", author=author, time=time, extra=extra or {})])
    store.cases.file([(id, PEOPLE, Signals(**signals))])


def plea(store, id, *args, urgency=0.5, **signals):
    file(store, id, *args, urgency=urgency, request=True, **signals)


def queue(store, **where):
    return [[post.id for post in case.posts] for case in store.cases.queue(Filter(**where))]


def state(store, id):
    [case] = store.cases.of([id])
    return case.state, case.assignee


def test_the_most_urgent_case_is_first_and_closed_ones_are_last(store):
    file(store, "news", urgency=0.02)
    plea(store, "water")
    plea(store, "roof", urgency=0.9)
    plea(store, "worse", urgency=0.95, follows="water")
    assert queue(store) == [["water", "worse"], ["roof"], ["news"]]
    store.cases.change("worse", "Ana", state="done")
    assert queue(store) == [["roof"], ["news"], ["water", "worse"]]
    assert queue(store, state="open") == [["roof"]]


def test_a_page_goes_on_after_its_last_case_though_earlier_ones_have_left(store):
    for at in range(7):
        plea(store, str(at), urgency=0.1 * (at // 2))
    new = Filter(state="new")
    first = store.cases.queue(new, 3)
    for case in first:
        store.cases.change(case.id, "Ana", state="done")
    rest = store.cases.queue(new, after=(first[-1].rank, first[-1].id))
    assert [case.id for case in first + rest] == list("6543210")


def test_a_case_passes_filters_that_its_posts_meet_between_them(store):
    plea(store, "1", "Nou bezwen dlo", "Zoé", needs=("water",), language="ht")
    file(
        store, "2", "We are in Jacmel", "Zoé", {"phone": "555-0101"}, places=(JACMEL,), follows="1"
    )
    plea(store, "3", needs=("water", "food"), places=(Place("jacmel"), MILL), language="en")
    assert queue(store, need="water", place="JACMEL", language="ht") == [["1", "2"]]
    assert queue(store, words="0101 @zoe DLO") == [["1", "2"]]
    assert queue(store, words="100%") == []
    assert store.cases.counts("need") == {"water": 2, "food": 1}
    assert list(store.cases.counts("place").values()) == [2, 1]
    assert store.cases.counts("need", Filter(language="ht")) == {"water": 1}


def test_its_authors_word_closes_a_case_and_opens_it_again(store):
    plea(store, "1")
    store.cases.change("1", "Ana", state="assigned", assignee="Boat 2")
    file(store, "2", resolved=True, follows="1")
    assert state(store, "1") == ("done", "Boat 2")
    plea(store, "3", follows="1")
    assert state(store, "1") == ("new", "")
    said = [(c.who, c.post, c.described()) for c in store.cases.changes()]
    assert said == [
        ("Ana", "1", "assigned to Boat 2"),
        ("triage", "2", "marked done"),
        ("triage", "3", "reopened"),
    ]


def test_good_news_from_elsewhere_joins_the_case_and_leaves_it_open(store):
    plea(store, "1", places=(MILL,))
    file(store, "2", places=(JACMEL,), resolved=True, follows="1")
    assert queue(store, state="new") == [["1", "2"]]


def test_good_news_never_closes_a_later_plea(store):
    file(store, "1")
    plea(store, "2")
    store.cases.file([("1", None, Signals(resolved=True, follows="2"))])
    assert state(store, "2")[0] == "new"


def test_a_retweet_joins_a_case_but_two_households_with_the_same_words_do_not(store):
    plea(store, "1", "Trapped on Mill Lane", "ana", places=(MILL,))
    store.cases.change("1", "Ana", state="done")
    plea(store, "2", "RT @ana: Trapped on Mill Lane", "bo", places=(MILL,))
    plea(store, "3", "Trapped on Mill Lane", "cy", places=(MILL,))
    plea(store, "4", "Trapped on Mill Lane", "di", places=(MILL,))
    long = "Five of us are on the roof in Mill Lane with a baby, send a boat"
    plea(store, "5", long, "ed", places=(MILL,))
    plea(store, "6", long, "flo", places=(MILL,))
    plea(store, "7", long, "gus", {"address": "9 Bay Ave"}, places=(MILL,))
    assert sorted(queue(store)) == [["1", "2"], ["3"], ["4"], ["5", "6"], ["7"]]
    assert state(store, "2")[0] == "done"


def test_a_change_on_a_stale_view_is_refused_and_names_who_was_first(store):
    plea(store, "1")
    seen = store.cases.of(["1"])[0].version
    store.cases.change("1", "Ana", seen, state="assigned", assignee="Ana")
    with pytest.raises(Stale, match="by Ana: assigned to Ana"):
        store.cases.change("1", "Bo", seen, state="rejected")
    seen = store.cases.of(["1"])[0].version
    plea(store, "2", follows="1")
    with pytest.raises(Stale):
        store.cases.change("1", "Ana", seen, state="done")
    assert state(store, "1") == ("assigned", "Ana")


def test_of_many_who_take_a_case_at_once_one_gets_it(store):
    plea(store, "1")
    seen = store.cases.of(["1"])[0].version
    with ThreadPoolExecutor(6) as pool:
        tries = [
            pool.submit(store.cases.change, "1", n, seen, state="assigned", assignee=n)
            for n in "abcdef"
        ]
    [winner] = [each.result() for each in tries if not each.exception()]
    assert state(store, "1") == ("assigned", winner.who)


def test_an_undo_never_overwrites_a_later_change(store):
    plea(store, "1")
    first = store.cases.change("1", "Ana", label=Label(category="a", source="person"))
    store.cases.change("1", "Bo", label=Label(category="b", source="person"))
    with pytest.raises(Stale, match="by Bo"):
        store.cases.undo(first.number, "Ana")
    assert store.get(["1"])[0].label.category == "b"


def test_undoing_any_changes_in_reverse_restores_the_desk(store):
    plea(store, "1", needs=("water",))
    plea(store, "2", follows="1", urgency=0.9)
    file(store, "3")

    def desk():
        return [
            (c.rank, [(p.id, p.label, p.signals, p.handling) for p in c.posts])
            for c in store.cases.queue()
        ]

    draw, before, made = random.Random(0), [], []
    wishes = [
        *({"state": each, "assignee": "Bo" * (each == "assigned")} for each in STATES),
        *(
            {"corrected": each}
            for each in ({"needs": ["food"]}, {"request": False}, {"request": True, "urgency": 1.0})
        ),
        {"label": Label(category="b", source="person")},
        {"apart": True},
    ]
    for _ in range(40):
        was = desk()
        if change := store.cases.change(draw.choice("123"), "Ana", **draw.choice(wishes)):
            before.append(was)
            made.append(change)
    assert any("case" in change.after for change in made)
    for change, was in zip(made[::-1], before[::-1], strict=True):
        store.cases.undo(change.number, "Ana")
        assert desk() == was


def test_triage_never_replaces_a_persons_correction(store):
    file(store, "1", needs=("food",))
    store.cases.change("1", "Ana", corrected={"request": True, "needs": ["water"]})
    store.cases.file([("1", None, Signals(needs=("food",), language="fr"))])
    assert queue(store, need="water", language="fr", state="new", corrected=True) == [["1"]]
    with pytest.raises(UserError, match="corrected"):
        store.cases.change("1", "Ana", corrected={"follows": "2"})


def test_erasing_a_post_leaves_its_case_to_the_rest_and_its_address_nowhere(store, home):
    plea(store, "1", "Stuck at Quillon Close", "ana", places=(Place("Quillon Close"),))
    plea(store, "2", "Still here", "ana", places=(Place("Quillon Close"),), follows="1")
    store.cases.change("2", "Bo", state="assigned", assignee="Bo")
    assert store.erase(["1", "9"]) == ["1"]
    [case] = store.cases.queue()
    assert (case.id, case.state, case.places) == ("2", "assigned", [])
    assert not [p for p in home.rglob("*") if p.is_file() and b"uillon" in p.read_bytes()]


def test_old_posts_expire_and_are_not_taken_in_again(store, open_store, settings):
    old, young = (
        Post(id=str(n), text="Help", time=datetime.now(UTC) - timedelta(n)) for n in (31, 29)
    )
    store.add([old, young, Post(id="undated", text="Help")])
    assert store.expire() == []
    keeping = open_store(store=settings["store"] | {"keep_days": 30})
    assert keeping.expire() == ["31"]
    assert keeping.add([old]).expired == 1
    assert {post.id for post in store.posts()} == {"29", "undated"}
