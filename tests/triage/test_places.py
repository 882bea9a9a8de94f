import pytest

from deixis.core.errors import SetupError
from deixis.core.signals import Place
from deixis.tools.triage.gazetteer import Gazetteer, kilometres


def is_at(place, lat, lon, within=30):
    return bool(place.point) and kilometres([place.point], [(lat, lon)])[0, 0] < within


@pytest.mark.parametrize(
    ("names", "around", "point"),
    [
        (["leogane"], {}, (18.51, -72.63)),
        (["Kafou"], {"Jacmel": 3}, (18.53, -72.4)),
        (["Delmas 33"], {"Haiti": 5}, (18.54, -72.3)),
        (["Paris"], {}, (48.85, 2.35)),
        (["Paris", "Texas"], {}, (33.66, -95.56)),
        (["Springfield"], {"Branson": 4, "Joplin": 2}, (37.2, -93.3)),
        (["Springfield"], {"Holyoke": 4, "Chicopee": 2}, (42.1, -72.6)),
        (["Харків"], {}, (49.98, 36.25)),
    ],
)
def test_the_other_places_choose_among_namesakes(names, around, point):
    first = Gazetteer().locate(names, around)[0]
    assert first.name == names[0] and is_at(first, *point)


@pytest.mark.parametrize(
    ("name", "around"),
    [("Mill Lane", {}), ("Springfield", {}), ("Riverside", {"Jacmel": 9, "Haiti": 9})],
)
def test_a_place_that_is_unknown_or_unclear_stays_unplaced(name, around):
    assert Gazetteer().locate([name], around) == [Place(name)]


def test_the_most_exact_place_comes_first():
    found = Gazetteer().locate(["Haiti", "Jacmel", "Rue Veuve"])
    assert [place.name for place in found] == ["Rue Veuve", "Jacmel", "Haiti"]


def test_a_teams_own_places_and_countries_win(tmp_path):
    (tmp_path / "camps.csv").write_text("Name;Latitude;Longitude\nParis;18,6;-72,2\n")
    own = Gazetteer(files=[tmp_path / "camps.csv"], countries=["ht"])
    assert own.locate(["paris", "London"]) == [Place("London"), Place("paris", 18.6, -72.2)]
    (tmp_path / "camps.csv").write_text("name,lat,lon\nA,118,0\n")
    with pytest.raises(SetupError, match=r"line 2.*not a latitude"):
        own.replaced().locate(["A"])
