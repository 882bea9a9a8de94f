"""What a post says beside its category: how urgent it is, what is needed, and where."""

import unicodedata
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from datetime import timedelta
from typing import Any, Self

from deixis.core.errors import UserError

NEEDS = ("water", "food", "shelter", "medical", "rescue", "protection")
URGENT = 0.65
"""The urgency from which a plea has about one chance in four of being a matter of life."""
RECENT = timedelta(days=3)
"""How long after a plea a post can belong to its case."""


def name_key(name: str) -> str:
    """What is compared of a place's name: "Léogâne" and "leogane" are one."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name.casefold())))


@dataclass(frozen=True)
class Place:
    name: str
    """As the post has it."""
    lat: float | None = None
    lon: float | None = None

    def __post_init__(self) -> None:
        if (self.lat is None) != (self.lon is None):
            raise UserError("A place has both a latitude and a longitude, or neither.")
        if not (abs(self.lat or 0) <= 90 and abs(self.lon or 0) <= 180):
            raise UserError(f"Latitude {self.lat} and longitude {self.lon} are not on the earth.")

    @classmethod
    def at(cls, name: str, lat: str, lon: str) -> Self:
        """From a table's cells, which may be written as -72.4, -72,4 or 72.4° W."""

        def degrees(cell: str) -> float:
            number = (
                unicodedata.normalize("NFKC", cell).upper().replace("\u2212", "-").replace(",", ".")
            )
            return float(number.rstrip("NESW° ")) * (-1 if number.endswith(("S", "W")) else 1)

        try:
            return cls(name, degrees(lat), degrees(lon))
        except ValueError:
            raise UserError(f'"{lat}" and "{lon}" are not a latitude and a longitude.') from None

    @property
    def point(self) -> tuple[float, float] | None:
        return None if self.lat is None or self.lon is None else (self.lat, self.lon)


@dataclass(frozen=True, kw_only=True)
class Signals:
    urgency: float = 0.0
    """From 0 to 1, for ranking. It is no probability."""
    request: bool = False
    """Whether it asks for aid, or says that someone's life is in danger."""
    needs: tuple[str, ...] = ()
    """The kinds of aid that it asks for or offers."""
    places: tuple[Place, ...] = ()
    language: str | None = None
    resolved: bool = False
    """Whether it calls off an earlier plea, as "we are safe now" does."""
    follows: str = ""
    """The id of its author's earlier plea, which it repeats, updates or calls off."""

    def summary(self) -> dict[str, Any]:
        """As JSON."""
        places = [asdict(place) for place in self.places]
        return {**vars(self), "needs": list(self.needs), "places": places}

    def corrected(self, corrections: Mapping[str, Any]) -> Self:
        """With a person's `request`, `urgency`, `needs` or `places`, given as in `summary`."""
        for name in corrections.keys() - {"request", "urgency", "needs", "places"}:
            raise UserError(f'"{name}" is not something of a post that can be corrected.')
        return self.of(self.summary() | dict(corrections))

    @classmethod
    def of(cls, summary: Mapping[str, Any]) -> Self:
        places = tuple(Place(**place) for place in summary["places"])
        return cls(**{**summary, "needs": tuple(summary["needs"]), "places": places})
