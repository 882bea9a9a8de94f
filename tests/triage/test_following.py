"""Which earlier plea a post belongs to, given what was read in each."""

from datetime import UTC, datetime, timedelta

from deixis.core.post import Post
from deixis.core.signals import Place, Signals
from deixis.tools.triage.following import followed

NOON = datetime(2024, 3, 1, 12, tzinfo=UTC)


def post(id, text="", place="", hours=0, extra=None, **signals):
    places = (Place(place),) * bool(place)
    time = NOON + timedelta(hours=hours)
    return Post(
        id=id,
        text=text or place,
        time=time,
        extra=extra or {},
        signals=Signals(places=places, **signals),
    )


def plea(*args, **signals):
    return post(*args, request=True, **signals)


def link(new, *earlier):
    found = followed(new, earlier, matters=True)
    return found.follows, [place.name for place in found.places]


def test_a_follow_up_with_no_place_takes_the_earlier_one():
    first = plea("1", place="Oak St", needs=("rescue",))
    assert link(plea("2", needs=("medical",)), first) == ("1", ["Oak St"])
    assert link(plea("2", needs=("food",), hours=30), first) == ("", ["Oak St"])
    assert link(plea("2"), post("1", place="Oak St")) == ("", ["Oak St"])
    assert link(plea("2", hours=100), first) == ("", [])
    assert followed(post("2"), [first], matters=False) == Signals()


def test_an_address_that_comes_later_joins_its_plea_and_a_report_does_not():
    assert link(post("2", "we are at 4 Oak St", "Oak St"), plea("1"))[0] == "1"
    assert link(post("2", "I hear that the bridge in Elm has come down", "Elm"), plea("1"))[0] == ""


def test_a_volunteers_calls_for_different_people_stay_apart():
    first = plea("1", "Trapped at 12 Oak St", "Oak St", needs=("rescue",))
    assert link(plea("2", "Still at 12 Oak St", "Oak St"), first)[0] == "1"
    assert link(plea("2", "Trapped at 98 Oak St", "Oak St"), first)[0] == ""
    assert link(plea("2", place="Pine Rd"), first)[0] == ""
    assert link(plea("2", place="Oak St", needs=("food",)), first)[0] == ""
    here, there = (plea(n, extra={"lat": f"18.{n}", "lon": "-72.1"}) for n in "12")
    assert link(there, here)[0] == ""


def test_good_news_closes_a_case_only_if_it_is_clear_which():
    oak, pine = plea("1", place="Oak St"), plea("2", place="Pine Rd")
    assert link(post("3", resolved=True), oak)[0] == "1"
    assert link(post("3", resolved=True), oak, pine)[0] == ""
    shelter = post("3", place="Hillcrest", resolved=True, follows="1")
    assert (link(shelter, oak)[0], link(plea("4"), oak, shelter)) == ("1", ("1", ["Hillcrest"]))
    first = post("3", place="Pine Rd", resolved=True, follows="2")
    assert link(first, oak, pine)[0] == "2"
    assert link(post("4", resolved=True), oak, pine, first)[0] == "1"
    food, boat = (plea(need, place="Aluva", needs=(need,)) for need in ("food", "rescue"))
    assert link(post("3", resolved=True), food, boat)[0] == ""
