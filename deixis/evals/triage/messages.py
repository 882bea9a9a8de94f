"""Calls for help and tweets of many disasters, with each source's labels put in one set."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from json import loads
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
import yaml

from deixis.agents import crisis
from deixis.core.cells import lines
from deixis.core.errors import UserError
from deixis.core.post import CATEGORIES
from deixis.core.signals import NEEDS, Place
from deixis.evals.labelled_lines import read_labelled
from deixis.tools.triage.signals_head import LABELS, TRAITS

PEOPLE, DAMAGE, RELIEF, OTHER = CATEGORIES[:-1]
WRITTEN = Path(__file__).with_name("written")
TOPICS = Path(crisis.__file__).with_name("topics")
UNKNOWN = -100
HELD_OUT = 12
"""One in this many of the written posts joins the dev split."""
CALM = dict.fromkeys(("request", "danger", "lack"), False)
NO_NEEDS = dict.fromkeys(NEEDS, False)


@dataclass(frozen=True)
class Message:
    text: str
    source: str
    traits: dict[str, bool]
    """Only those that its source's labels settle."""
    category: str | None = None
    spans: tuple[tuple[int, int], ...] | None = None
    """Where it names places, if that was labelled."""
    points: tuple[Place, ...] = ()
    event: str = ""
    kind: str = field(default="", compare=False)
    """Its source's own label."""

    @property
    def names(self) -> list[str]:
        return [self.text[start:end] for start, end in self.spans or ()]


def targets(messages: Sequence[Message]) -> Any:
    """A row of traits for each message, with NaN for those that are not known."""
    return np.array(
        [[each.traits.get(name, np.nan) for name in TRAITS] for each in messages], float
    )


def categories(messages: Sequence[Message]) -> Any:
    names = LABELS[len(TRAITS) :]
    return np.array([names.index(each.category) if each.category else UNKNOWN for each in messages])


def read_messages(data: Path, split: str) -> list[Message]:
    readers: dict[str, Callable[[dict[str, Any]], Iterator[Message]]] = {
        "sms": _sms,
        "humaid": _humaid,
        "crisislex": _crisislex,
    }
    found: list[Message] = []
    for name, reader in readers.items():
        if not (path := data / f"{name}_{split}.jsonl").is_file():
            raise UserError(f"{data} has no {path.name}: docs/data.md describes the folder.")
        for number, line in enumerate(lines(path), 1):
            try:
                found += reader(loads(line)) if line.strip() else ()
            except (ValueError, LookupError, TypeError) as error:
                raise UserError(f"{path}, line {number}, is not a message ({error}).") from None
    return found


def training_messages(data: Path) -> tuple[list[Message], list[Message]]:
    """What to learn from, and what to fit the mix and the cut-offs on."""
    train, held_out = read_messages(data, "train") + read_topics(), read_messages(data, "dev")
    for path in sorted(WRITTEN.glob("*.txt")):
        for message in read_written(path):
            (train if crc32(message.text.encode()) % HELD_OUT else held_out).append(message)
    return train, held_out


def _sms(row: dict[str, Any]) -> Iterator[Message]:
    labels, direct = set(row["labels"]), row["genre"] == "direct"
    asks = "request" in labels
    traits = {need: need in labels for need in ("water", "food", "shelter")}
    traits["medical"] = bool(labels & {"medical_help", "medical_products"})
    traits |= {"request": asks and direct, "resolved": False}
    # The crowd's other labels are too few and too loose to learn danger from, but rule it out.
    if not traits["medical"] and not labels & {"search_and_rescue", "security", "missing_people"}:
        vague = asks and not any(traits[need] for need in NEEDS[:3])
        traits |= {} if vague else dict.fromkeys(("danger", "rescue", "protection"), False)
    if labels or (direct and not row["related"]):
        traits["informative"] = bool(labels)
    if not direct:
        yield Message(row["text"], "news", traits)
        return
    traits["lack"] = asks
    for source, text in (("sms", row["text"]), ("sms_as_sent", row["original"])):
        if text and text.strip():
            yield Message(text, source, traits, PEOPLE if asks else None, event=row["event"])


HUMAID = {
    "injured_or_dead_people": PEOPLE,
    "missing_or_found_people": PEOPLE,
    "displaced_people_and_evacuations": PEOPLE,
    "infrastructure_and_utility_damage": DAMAGE,
    "rescue_volunteering_or_donation_effort": RELIEF,
    "caution_and_advice": OTHER,
    "requests_or_urgent_needs": None,
}


def _humaid(row: dict[str, Any]) -> Iterator[Message]:
    kind, text, places = row["label"], row["text"], row["places"]
    traits = {"informative": True, "lack": kind == "requests_or_urgent_needs"}
    # Those two labels hold both pleas and appeals, and both the missing and the found.
    if kind not in ("requests_or_urgent_needs", "missing_or_found_people"):
        traits |= CALM | {"resolved": False}
    if HUMAID[kind] in (DAMAGE, OTHER):
        traits |= {need: False for need in NEEDS if need not in ("water", "shelter")}
    spans = None if places is None else tuple(sorted({(p["start"], p["end"]) for p in places}))
    points = tuple(Place(p["text"], *p["point"]) for p in places or () if p["point"])
    yield Message(text, "humaid", traits, HUMAID[kind], spans, points, row["event"], kind)


CRISISLEX = {
    "Affected individuals": PEOPLE,
    "Infrastructure and utilities": DAMAGE,
    "Donations and volunteering": RELIEF,
    "Caution and advice": OTHER,
    "Other Useful Information": OTHER,
}


def _crisislex(row: dict[str, Any]) -> Iterator[Message]:
    if row["informativeness"] == "Not applicable":
        return
    informative = row["informativeness"] == "Related and informative"
    category = CRISISLEX.get(row["type"]) if informative else None
    traits = {"informative": informative}
    # There are pleas among the rest, with no label of their own.
    if category not in (PEOPLE, RELIEF) or row["source"] in ("Media", "Government"):
        traits |= CALM | {"resolved": False}
    if not informative:
        traits |= NO_NEEDS
    yield Message(row["text"], "crisislex", traits, category, event=row["event"])


KINDS = {
    **dict.fromkeys(("danger", "plea", "safe", "people"), PEOPLE),
    **dict.fromkeys(("offer", "appeal"), RELIEF),
    "damage": DAMAGE,
    "news": OTHER,
    "noise": None,
}


def read_written(path: Path) -> list[Message]:
    """A file in the form that written/README.md gives."""
    found = []
    for labels, marked in read_labelled(path, {*KINDS, *NEEDS}):
        if len(kinds := labels & KINDS.keys()) != 1:
            raise UserError(f'{path}: "{marked[:60]}" needs one of {", ".join(KINDS)}.')
        kind, text, spans = kinds.pop(), "", []
        for at, piece in enumerate(re.split(r"\[(.+?)\]", marked)):
            spans += [(len(text), len(text) + len(piece))] if at % 2 else []
            text += piece
        traits = _stance(kind in ("danger", "plea"), kind == "danger", kind == "safe")
        traits |= {need: need in labels for need in NEEDS} | {"informative": kind != "noise"}
        if kind == "appeal":
            del traits["lack"]
        found.append(Message(text, "written", traits, KINDS[kind], tuple(spans), kind=kind))
    return found


TOPIC_NEEDS = {
    "water": {"water"},
    "food": {"food"},
    "shelter": {"shelter", "tents"},
    "medical": {"medicine", "diabetes", "blood"},
    "rescue": {"trapped"},
    "protection": set(),
}
PERHAPS = {
    "water": {"unsafe_water"},
    "food": {"baby"},
    "medical": {"injured", "pregnant", "disease", "hospital", "distress"},
    "rescue": {"missing", "rescuing", "boats", "urgent"},
    "protection": {"crime", "children"},
}


def read_topics() -> list[Message]:
    """The posts that the desk's topics are learned from, as far as those settle a trait."""
    known = " ".join(yaml.safe_load((TOPICS / "topics.yaml").read_bytes())).split()
    found = []
    for path in sorted(TOPICS.glob("*.txt")):
        for topics, text in read_labelled(path, known):
            asks = "asking" in topics
            urgent = "urgent" in topics or (asks and "trapped" in topics)
            traits = _stance(asks or urgent, urgent, "safe" in topics and not asks)
            if "trapped" in topics and not urgent and "safe" not in topics:
                traits = {}  # It may be news, or a witness's call.
            elif asks and topics & {"money", "volunteers"}:
                del traits["request"], traits["lack"]
            traits["informative"] = not topics <= {"spam", "chatter"}
            for need, sure in TOPIC_NEEDS.items():
                if not topics & (PERHAPS.get(need, set()) | sure):
                    traits[need] = False
                elif topics & sure and (asks or urgent or "offering" in topics):
                    traits[need] = True
            found.append(Message(text, "topics", traits))
    return found


def _stance(asks: bool, danger: bool, resolved: bool) -> dict[str, bool]:
    return {"request": asks, "lack": asks, "danger": danger, "resolved": resolved}
