"""A social media post, and what has been decided about it."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields
from datetime import UTC, datetime
from typing import Any, Literal

from deixis.core.errors import UserError
from deixis.core.fingerprint import INCIDENTAL
from deixis.core.picture import Picture, PictureSource
from deixis.core.rows import as_text, column_key
from deixis.core.signals import Place, Signals

MAX_TEXT = 100_000
MAX_NAME = 500
MAX_EXTRA = 1_000_000
MAX_PICTURES = 100

CATEGORIES = (
    "affected_individuals",
    "infrastructure_and_utility_damage",
    "rescue_volunteering_or_donation_effort",
    "other_relevant_information",
    "not_humanitarian",
)

STATES = ("new", "assigned", "done", "rejected")
OPEN = STATES[:2]

_LATITUDE = re.compile(r".*latitude|(?:geo|gps|location)?lat")
_LONGITUDE = re.compile(r".*longitude|(?:geo|gps|location)?(?:lon|lng|long)")
_LOCATION = re.compile(
    r"(?:location|place)(?:name)?|address|locality|village|town|city|commune|gps|coordinates"
)
_POINT = re.compile(r"(-?\d{1,2}\.\d+)[,;\s]+(-?\d{1,3}\.\d+)[\d\s.-]*")

Labeller = Literal["triage", "file", "person"]
LABELLERS: tuple[Labeller, ...] = ("triage", "file", "person")
"""Who can label a post. Each overrules those before it."""


@dataclass(frozen=True, kw_only=True)
class Label:
    """A post's category, from triage, from the file that it came in, or from a person."""

    category: str
    informative: bool | None = None
    status: str = "answered"
    """`unsure` puts the post in the queue for a person."""
    probabilities: dict[str, float] = field(default_factory=dict, hash=False)
    source: Labeller = "triage"


@dataclass(frozen=True)
class Handling:
    """Where a stored post stands at the desk."""

    case: str = ""
    """The id of the post that opened its case, or else its own."""
    state: str = ""
    """Its case's: one of `STATES`, or empty for a post that is in none."""
    assignee: str = ""
    corrected: Mapping[str, Any] = field(default_factory=dict, hash=False)
    """The signals that a person has set."""


@dataclass(frozen=True, kw_only=True)
class Post:
    """Text, pictures or both. Whatever is not known is empty."""

    id: str = ""
    author: str = ""
    time: datetime | None = None
    """Held in UTC. A time with no zone is taken to be in UTC."""
    text: str = ""
    images: tuple[PictureSource, ...] = ()
    """Paths, as a rule. Nothing is read until `pictures` is called."""
    event: str = ""
    source: str = field(default="", metadata=INCIDENTAL)
    """The feed or the file that it came from. Ids need only be unique within one."""
    extra: Mapping[str, str] = field(default_factory=dict, hash=False, metadata=INCIDENTAL)
    """Its file's further columns, such as a phone number. Triage reads only `place` from them."""
    label: Label | None = None
    """A person's, or else the file's, or else triage's. It is an answer, so no model reads it."""
    signals: Signals | None = field(default=None, compare=False, metadata=INCIDENTAL)
    """What triage read in it, with any corrections."""
    handling: Handling = field(default=Handling(), compare=False, metadata=INCIDENTAL)
    origin: str = field(default="", compare=False, repr=False)
    """The file and line that it was read from, for messages."""

    def __post_init__(self) -> None:
        for name in TEXT_FIELDS:
            value, limit = as_text(getattr(self, name)), MAX_TEXT if name == "text" else MAX_NAME
            if len(value) > limit:
                raise UserError(
                    f"The {name} has {len(value):,} characters; the limit is {limit:,}."
                )
            object.__setattr__(self, name, value)
        extra = {as_text(k): text for k, value in self.extra.items() if (text := as_text(value))}
        if sum(map(len, [*extra, *extra.values()])) > MAX_EXTRA:
            raise UserError(f"The post's further columns hold over {MAX_EXTRA:,} characters.")
        object.__setattr__(self, "extra", extra)
        images = self.images if isinstance(self.images, list | tuple) else [self.images]
        if len(images) > MAX_PICTURES:
            raise UserError(f"The post has {len(images):,} pictures; the limit is {MAX_PICTURES}.")
        object.__setattr__(self, "images", tuple(images))
        object.__setattr__(self, "time", None if self.time is None else in_utc(self.time))

    def pictures(self) -> list[Picture]:
        return [Picture.open(image) for image in self.images]

    @property
    def place(self) -> Place | None:
        """Where its source says that it is from: a name, a point or both."""

        def cells(heading: re.Pattern[str]) -> list[str]:
            return [v for name, v in self.extra.items() if heading.fullmatch(column_key(name))]

        written = cells(_LOCATION)
        name = ", ".join(e for e in written if re.search(r"[^\W\d]", e) and e[0] not in "[{")
        points = [found.groups() for each in written if (found := _POINT.fullmatch(each))]
        for lat, lon in (*zip(cells(_LATITUDE), cells(_LONGITUDE), strict=False), *points):
            # Forms write 0, 0 where they had no fix.
            with suppress(UserError):
                if (place := Place.at(name[:MAX_NAME], lat, lon)).point != (0, 0):
                    return place
        return Place(name[:MAX_NAME]) if name else None

    def summary(self) -> dict[str, Any]:
        """The post as JSON, as commands print it."""
        return {
            **{name: getattr(self, name) for name in TEXT_FIELDS},
            "time": self.time.isoformat() if self.time else None,
            "category": (self.label and self.label.category) or None,
            "pictures": len(self.images),
            "extra": dict(self.extra),
            **(self.signals.summary() if self.signals else {}),
        }


TEXT_FIELDS = tuple(each.name for each in fields(Post) if each.type is str and each.compare)
"""The store, its importer and `summary` go by this, so a new one needs only a column."""


def in_utc(time: datetime) -> datetime:
    if not isinstance(time, datetime):
        raise UserError(f"A post's time is a datetime, not {type(time).__name__}.")
    return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)


def author_key(author: str) -> str:
    """What tells authors apart: "@Ana" and "ana" are one account."""
    return as_text(author).removeprefix("@").casefold()
