"""Which posts a request is about: a topic and conditions."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field
from pydantic.json_schema import SkipJsonSchema

from deixis.agents.crisis.replies import handle, inert, spoken, when
from deixis.core.times import parse_time
from deixis.language.languages import language_name

EITHER = " or "
"""What stands between alternative topics or places."""


def _time(value: Any) -> datetime | None:
    return parse_time(value) if value else None


Time = Annotated[datetime | None, BeforeValidator(_time)]


class Selection(BaseModel):
    topic: str = Field(default="", description="What the posts are about. Empty for all of them.")
    verbatim: bool = Field(default=False, description="The text must hold the topic's very words.")
    stance: Literal["asking", "offering"] | None = Field(
        default=None, description="Whether the posts ask for aid or offer it."
    )
    urgent: bool = Field(default=False, description="Only posts about danger to life.")
    state: Literal["open", "new", "assigned", "done", "rejected"] | None = Field(
        default=None, description="Only cases, which are calls for help, in this state."
    )
    assignee: str | None = Field(default=None, description="Only the cases of this person or team.")
    language: str | None = Field(default=None, description="What the posts are written in.")
    place: str = Field(default="", description="A place that the text names.")
    without: list[str] = Field(
        default=[], description="Events, authors, categories, places or topics to leave out."
    )
    among: SkipJsonSchema[list[str]] = []
    """The ids of the posts that a follow-up is about."""
    category: str | None = Field(default=None, description="A category of aid, such as damage.")
    event: str | None = Field(default=None, description="A disaster's name.")
    author: str | None = Field(default=None, description="An author's name or handle.")
    since: Time = Field(default=None, description="At this time or later, in ISO 8601.")
    before: Time = Field(default=None, description="Earlier than this time, in ISO 8601.")
    informative: bool | None = None
    pictured: bool | None = Field(default=None, description="Whether the posts have pictures.")
    unsure: bool = Field(default=False, description="Only posts that wait for a person's check.")
    corrected: bool = Field(default=False, description="Only posts that a person has labelled.")

    def conditions(self) -> dict[str, Any]:
        """What is set, as JSON values."""
        fields = set(Selection.model_fields)
        return self.model_dump(mode="json", include=fields, exclude_defaults=True)

    @property
    def needs_labels(self) -> bool:
        signals = self.of_cases or self.language or self.urgent or self.stance
        return bool(signals or self.category or self.unsure or self.informative is not None)

    @property
    def of_cases(self) -> bool:
        return bool(self.state or self.assignee)

    @property
    def by_meaning(self) -> bool:
        return bool((self.topic and not self.verbatim) or self.stance == "offering")

    def described(self) -> str:
        """The words that follow "posts" in a reply, so that a misreading shows at once."""
        topic = f'{"with the text" if self.verbatim else "about"} "{inert(self.topic, 80)}"'
        parts = [
            "among those" * bool(self.among),
            f"assigned to {inert(self.assignee)}"
            if self.assignee
            else self.state and f"({self.state})",
            self.language and f"in {inert(language_name(self.language))}",
            self.stance and f"{self.stance}{' for' * (self.stance == 'asking')} help",
            self.urgent and "with lives at risk",
            self.topic and topic,
            self.place and f'naming "{inert(self.place, 80)}"',
            self.category and f"labelled {spoken(self.category)}",
            {True: "labelled informative", False: "labelled not informative", None: ""}[
                self.informative
            ],
            self.unsure and "marked unsure",
            self.corrected and "corrected by a person",
            self.author and f"by {handle(self.author)}",
            self.event and f"in {spoken(self.event)}",
            {True: "with pictures", False: "without pictures", None: ""}[self.pictured],
            self.since and f"since {when(self.since)}",
            self.before and f"{'and ' if self.since else ''}before {when(self.before)}",
            self.without and f'leaving out "{inert(", ".join(self.without), 80)}"',
        ]
        return "".join(f" {part}" for part in parts if part)
