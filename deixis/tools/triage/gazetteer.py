"""Putting a place's name on the map, with the help of the places that are named around it."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, FilePath

from deixis.core.errors import SetupError, UserError
from deixis.core.plugin import Plugin
from deixis.core.signals import Place, name_key
from deixis.core.tables import read_table
from deixis.tools.triage import geonames
from deixis.tools.triage.geonames import Entry
from deixis.tools.triage.head import Floats

MAX_CONTEXT = 60
"""How many of an event's commonest names have a say."""
OTHER_NAME = 0.05
"""How much less likely a place is meant by one of its other names than by its main one."""
UNLISTED = 1500
"""The weight, as a population, of the chance that a name means somewhere that is not listed."""
NEAR_KM, NEAR, SAME_COUNTRY, SPEAKS = 150, 3000.0, 30.0, 5.0
"""How many times likelier a place is, if the others are near it or in its country, or if its
country speaks the post's language."""
REMOTE = 400
"""How many times `UNLISTED` a town must weigh, if it has nothing to do with the other places."""
EXACTNESS = {"": 0, "town": 1, "province": 2, "country": 3}
COLUMNS = {"name": ["place"], "lat": ["latitude", "y"], "lon": ["longitude", "lng", "long", "x"]}


def kilometres(these: ArrayLike, those: ArrayLike) -> Floats:
    """From each point to each of some others, as latitude and longitude."""
    # scikit-learn's haversine spends longer checking such small arrays than computing.
    (lat, lon), (lats, lons) = np.radians(these).T[..., None], np.radians(those).T
    cosine = np.sin(lat) * np.sin(lats) + np.cos(lat) * np.cos(lats) * np.cos(lon - lons)
    return np.asarray(6371 * np.arccos(cosine.clip(-1, 1)))


def _closeness(these: Sequence[Entry], those: Sequence[Entry]) -> Floats:
    """How many times likelier each place is, given that each of some others is talked of."""
    if not those:
        return np.zeros((len(these), 0))

    def same(field: str) -> Floats:
        mine, theirs = ([getattr(each, field) for each in side] for side in (these, those))
        return np.equal.outer(mine, theirs) * np.array([*map(bool, theirs)], float)

    distances = kilometres(*([(each.lat, each.lon) for each in side] for side in (these, those)))
    close = np.exp(-distances / NEAR_KM) * [each.kind != "country" for each in those]
    return NEAR * np.maximum(close, same("region") / 3) + SAME_COUNTRY * same("country")


class Gazetteer(Plugin):
    """Towns of 500 people or more, provinces and countries, and any places of a team's own."""

    kind: ClassVar[str] = "gazetteer"

    files: list[FilePath] = []
    """Tables of further places, with the columns name, lat and lon. Their names win."""
    countries: list[str] = Field(default=[], examples=[["HT", "DO"]])
    """ISO codes. If any are given, a name never means a town or province elsewhere."""

    def locate(
        self,
        names: Sequence[str],
        around: Mapping[str, int] | None = None,
        near: Place | None = None,
        language: str | None = None,
    ) -> list[Place]:
        """Each name with its point if that is clear, the most exact places first.

        `around` counts the names in the event's other posts, and `near` is where this one is from.
        """
        own = {name_key(name): name for name in reversed(names)}
        context = Counter[str]()
        for name, count in (around or {}).items():
            context[name_key(name)] += count
        context = Counter(dict(context.most_common(MAX_CONTEXT)))
        # The post's own other names say as much as all the rest together.
        context.update(dict.fromkeys(own, max(context.total() // max(len(own) - 1, 1), 1)))
        found = [(self._best(key, context, near, language), own[key]) for key in reversed(own)]
        found.sort(key=lambda pair: EXACTNESS[pair[0].kind if pair[0] else ""])
        return [Place(name, e.lat, e.lon) if e else Place(name) for e, name in found]

    def knows(self, name: str) -> bool:
        return bool(self._namesakes(name_key(name))[0])

    def _best(
        self, key: str, context: Counter[str], near: Place | None, language: str | None
    ) -> Entry | None:
        entries, weights = self._namesakes(key)
        if not entries:
            return None
        points = [(each.lat, each.lon) for each in entries]
        others, shares = list[Entry](), list[float]()
        for other, count in context.items():
            if other != key:
                theirs, odds = self._namesakes(other)
                others += theirs
                shares += [*count * odds / (odds.sum() + UNLISTED)]
        said = sum(shares)
        support = _closeness(entries, others) @ shares / (said + 1)
        if near and near.point:
            support += NEAR * np.exp(-kilometres(points, [near.point])[:, 0] / NEAR_KM)
            said += 10
        if language and language != "en":
            speaking = geonames.countries_speaking(language)
            weights = weights * [SPEAKS if each.country in speaking else 1 for each in entries]
        weights = weights * (1 + support)
        # A city and its province are one answer, and the city is the more exact.
        together = kilometres(points, points) < 50
        group = together[np.argmax(together @ weights)]
        best = int(
            np.argmax(group * weights * [10 if each.kind == "town" else 1 for each in entries])
        )
        # Where the rest is known to be, an unlisted street there beats a town far away.
        remote = said / (said + 3) * np.exp(-support[best] / 2) * (entries[best].kind == "town")
        rivals = weights[~group].sum() + UNLISTED * (1 + REMOTE * remote)
        return entries[best] if weights[group].sum() > rivals else None

    def _namesakes(self, key: str) -> tuple[list[Entry], Floats]:
        """The places of a name, and how likely each is meant where nothing else is known."""
        if own := self._own.get(key):
            return own, np.full(len(own), 1e9)
        # "Delmas 33" is in Delmas.
        listed = geonames.named(key) or geonames.named(re.sub(r"(?<=\D{5})\d+\w?$", "", key))
        allowed = {code.upper() for code in self.countries}
        listed = [
            (each, main)
            for each, main in listed
            if not allowed or each.country in allowed or each.kind == "country"
        ]
        weights = [max(e.population, 500) * (1 if main else OTHER_NAME) for e, main in listed]
        return [each for each, _ in listed], np.array(weights) * (NEAR if allowed else 1)

    @cached_property
    def _own(self) -> dict[str, list[Entry]]:
        found = defaultdict(list)
        for row in (row for path in self.files for row in read_table(path, COLUMNS, [*COLUMNS])):
            try:
                place = Place.at(row.text("name"), row.text("lat"), row.text("lon"))
            except UserError as error:
                raise SetupError(str(row.error(str(error)))) from None
            found[name_key(place.name)].append(
                Entry(place.name, place.lat or 0, place.lon or 0, "town")
            )
        return found
