"""A call for help as a desk works on it, and the record of who changed what."""

from dataclasses import dataclass
from datetime import datetime
from getpass import getuser
from typing import Any

from deixis.core.fingerprint import fingerprint
from deixis.core.post import OPEN, Post
from deixis.core.signals import Place, Signals, name_key

TRIAGE = "triage"
"""Who a change is by, when a later post caused it."""


def account_name() -> str:
    try:
        return getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return "the terminal"


@dataclass(frozen=True)
class Change:
    number: int
    post: str
    time: datetime
    who: str
    before: dict[str, Any]
    after: dict[str, Any]
    """Any of `state`, `assignee`, `case`, `label` and `corrected`."""
    undoes: int | None = None

    def described(self) -> str:
        after, said = self.after, []
        if "case" in after:
            said.append(
                "made a case of its own" if after["case"] == self.post else "put back in its case"
            )
        if after.get("assignee"):
            said.append(f"assigned to {after['assignee']}")
        elif after.get("state") == "new":
            said.append("reopened" if self.before["state"] else "made a case")
        elif "state" in after:
            said.append(f"marked {after['state']}" if after["state"] else "no longer a case")
        if "label" in after:
            name = after["label"]["category"].replace("_", " ") if after["label"] else ""
            said.append(f"labelled {name}" if name else "label removed")
        if "corrected" in after:
            old, new = self.before["corrected"], after["corrected"]
            said.append(f"{', '.join(k for k in old | new if old.get(k) != new.get(k))} corrected")
        return ("undone, so " if self.undoes else "") + (" and ".join(said) or "unassigned")

    def summary(self) -> dict[str, Any]:
        named = {name: getattr(self, name) for name in ("number", "post", "who", "undoes")}
        return named | {"time": self.time.isoformat(), "what": self.described()}


@dataclass(frozen=True)
class Case:
    """A plea with its repeats and updates, oldest first. Any other post stands alone, stateless."""

    posts: tuple[Post, ...]
    changes: tuple[Change, ...] = ()

    @property
    def id(self) -> str:
        """That of the post that opened it."""
        return self.posts[0].handling.case

    @property
    def state(self) -> str:
        return self.posts[0].handling.state

    @property
    def assignee(self) -> str:
        return self.posts[0].handling.assignee

    @property
    def urgency(self) -> float:
        return max(each.urgency for each in self._signals)

    @property
    def rank(self) -> float:
        """The queue's order: by urgency, with closed cases after all else."""
        return self.urgency - (0 if self.state in ("", *OPEN) else 2)

    @property
    def needs(self) -> list[str]:
        return list(dict.fromkeys(need for each in self._signals for need in each.needs))

    @property
    def places(self) -> list[Place]:
        """The latest plea's first, as people move."""
        found: dict[str, Place] = {}
        latest = sorted(self._signals, key=lambda each: each.request)[::-1]
        for place in (place for each in latest for place in each.places):
            found.setdefault(name_key(place.name), place)
        return list(found.values())

    @property
    def spot(self) -> Place | None:
        """Where it goes on a map."""
        return next((place for place in self.places if place.point), None)

    @property
    def version(self) -> str:
        """Differs once a post has joined it or anyone has changed it."""
        labels = [post.label and post.label.category for post in self.posts]
        return fingerprint([[post.id for post in self.posts], labels, len(self.changes)])[:12]

    @property
    def standing(self) -> list[Change]:
        """The changes that have not been undone."""
        undone = {change.undoes for change in self.changes}
        return [each for each in self.changes if not each.undoes and each.number not in undone]

    def summary(self) -> dict[str, Any]:
        return {
            **{
                name: getattr(self, name)
                for name in ("id", "state", "assignee", "urgency", "needs")
            },
            "places": [vars(place) for place in self.places],
            "posts": [post.summary() for post in self.posts],
            "changes": [change.summary() for change in self.changes],
        }

    @property
    def _signals(self) -> list[Signals]:
        return [post.signals or Signals() for post in self.posts]
