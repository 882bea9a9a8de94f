"""Reading which posts a message asks about: "damage reports from Harvey since Monday"."""

import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any

from deixis.agents.crisis.desk import Desk
from deixis.agents.crisis.names import HAZARDS, category_pattern, event_words
from deixis.agents.crisis.rules.phrasing import NUMBER, PICTURES, POSTS, WROTE, cut, find, without
from deixis.core.errors import UserError
from deixis.core.rows import column_key
from deixis.core.times import parse_time
from deixis.language.english import number_of, singular
from deixis.language.lexicon import word_set
from deixis.language.tokens import Whole, plain_words, split
from deixis.memory.store import Filter

_TOPIC_WORDS = Whole.DECIMALS | Whole.CONTRACTIONS | Whole.COMPOUNDS
MAX_ALTERNATIVES = 4
"""The most events, authors or categories that one message is answered for, one after another."""

# What frames a request, and says nothing of the posts wanted.
FRAME = word_set(
    """a about account again all also altogether an and any anybody anyone anything are area
    around as ask asking asks at author available be been being belong belongs brief briefing
    bring by came can category check classified come compare concern concerning concerns
    containing could count current currently data database describe did digest display do does
    done each else entries entry event ever every everything exist fall falls far fetch find for
    from get give go going got had happen happened happening has have hear heard here how i i'd
    i'm i've if in info information instead into is it item just kind know label labeled
    labelled let let's like list look looking lot many marked me mention mentioned mentioning
    mentions message more much my news now number of on one ones only or our out over overall
    overview please post posted pull query quick recap received regarding related relating
    report reported reporting result right rundown said same say saying says search see seen
    short should show showing shows sitrep situation so some somebody someone something sort
    status still store stored stuff sum summarise summarize summary tagged talk talking talks
    tell than thanks that that's the their them then there there's these they thing this those
    to total tweet tweeted type under up update us user versus vs want was we we've were what
    what's whats when where where's whether which who who's why will with would written wrote
    you your"""
)
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"
)
_DAY = r"\d{1,2}(?:st|nd|rd|th)?\b"
_CLOCK = r"\d{1,2}(?::\d\d){1,2} ?(?:[ap]m)?|\d{1,2} ?[ap]m"
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DATE = (
    rf"\d{{4}}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{{2,4}}"
    rf"|(?:(?:the )?{_DAY} (?:of )?{_MONTH}|{_MONTH} {_DAY})(?:,? \d{{4}})?"
    rf"|today|yesterday|this morning|{'|'.join(_WEEKDAYS)}"
)
_MOMENT = rf"(?:(?:{_DATE})(?:(?:T|,? (?:at )?)(?:{_CLOCK})(?:z| utc)?)?|{_CLOCK})"
# Words in events' names that a message may use for something else.
_EVERYDAY = word_set("river port city county valley lake bay coast north south east west new")
# Before the gap that a condition leaves.
_EXCLUSION = r"(?:\bnot|n't|\bexcept|\bexcluding|\bother than)(?: (?:from|in|by|about|for))? +, "
_UNITS = {"min": 1 / 60, "minute": 1 / 60, "hour": 1, "day": 24, "week": 168, "month": 720}


class Conditions:
    """Takes each condition out of a message in turn. What is left at the end is the topic."""

    def __init__(self, message: str, desk: Desk, counting: bool = False) -> None:
        self.rest, self.desk = f" {message} ", desk
        self.found: dict[str, Any] = {}
        self.alternatives: dict[str, list[Any]] = {}
        self._verbatim(counting)
        self._times()
        self._authors()
        self._events()
        self._flags()
        self._categories(counting)
        if find(_EXCLUSION, self.rest):
            raise UserError("I can't leave posts out. Ask for the ones that you do want.")

    @property
    def topic(self) -> str:
        if "topic" in self.found:
            return str(self.found["topic"])
        words = [
            word for word in split(self.rest.replace("_", " "), _TOPIC_WORDS) if plain_words(word)
        ]
        kept = [word for word in words if singular(plain_words(word)[0]) not in FRAME]
        return " ".join(word for word in kept if word.lower() not in FRAME)

    def selections(self) -> list[dict[str, Any]]:
        """The arguments of a `Selection`, for each event, author or category named."""
        selections = [self.found | ({"topic": self.topic} if self.topic else {})]
        for name, values in self.alternatives.items():
            selections = [each | {name: value} for each in selections for value in values]
        return selections[:MAX_ALTERNATIVES]

    def _take(self, pattern: str) -> re.Match[str] | None:
        if found := find(pattern, self.rest):
            self.rest = cut(found)
        return found

    def _take_each(
        self, pattern: str, name: str, read: str | Callable[[re.Match[str]], list[str]]
    ) -> None:
        """Take every match that `read` finds values in, or else give each the value `read`."""

        def taken(found: re.Match[str]) -> str:
            for value in (values := [read] if isinstance(read, str) else read(found)):
                if value not in self.alternatives.setdefault(name, []):
                    self.alternatives[name].append(value)
            return " , " if values else found[0]

        self.rest = re.sub(pattern, taken, self.rest, flags=re.IGNORECASE)

    def _verbatim(self, counting: bool) -> None:
        found = (
            self._take(r'["\u201c]([^"\u201c\u201d_]+)["\u201d]')
            or self._take(r"\bthe word '?(\w+)'?")
            or self._take(r"(?<!\w)(#[^\W\d]\w+)")
        )
        mention = r"\b(?:mention|contain)(?:s|ing)? (?:the |a )?(\w+?)(?:(?<![aisu])s)?(?=\W*$)"
        if found := found or (self._take(mention) if counting else None):
            # Quotes may only mark off a topic, so words that no post holds are searched for.
            exact = counting or bool(self.desk.store.count(Filter(containing=found[1])))
            self.found |= {"topic": found[1], "verbatim": exact}

    def _times(self) -> None:
        span = rf"\b(?:last|past|previous) (?:({NUMBER}) ?)?({'|'.join(_UNITS)}|h)s?\b"
        if found := self._take(span):
            hours = (number_of((found[1] or "1").lower()) or 1) * _UNITS.get(found[2].lower(), 1)
            self.found["since"] = datetime.now(UTC) - timedelta(hours=hours)
        elif found := self._take(rf"\b(?:between|from) ({_MOMENT}) (?:and|to|until) ({_MOMENT})"):
            self.found |= {"since": self._moment(found[1])[0], "before": self._moment(found[2])[1]}
        for word, name, end in (
            ("since", "since", 0),
            ("after", "since", 1),
            ("before", "before", 0),
            ("until|till|up to", "before", 1),
        ):
            if found := self._take(rf"\b(?:{word}) ({_MOMENT})"):
                self.found[name] = self._moment(found[1])[end]
        if "since" not in self.found and (day := self._take(rf"\b({_DATE})('s)?")):
            self.found["since"], self.found["before"] = self._moment(day[1])
        elif month := self._take(rf"\b(?:in|from|during) ({_MONTH})(?: (\d{{4}}))?"):
            start = self._moment(f"1 {month[1]} {month[2] or ''}".strip())[0]
            self.found |= {"since": start, "before": (start + timedelta(days=31)).replace(day=1)}
        for name in self.found.keys() & {"since", "before"}:
            self.found[name] = self.found[name].isoformat()

    def _moment(self, words: str) -> tuple[datetime, datetime]:
        """When a day or a time starts and ends. A missing year or day is the newest post's."""
        newest = next(self.desk.store.posts(limit=1), None)
        now = datetime.now(UTC)
        latest = newest.time if newest and newest.time else now
        words = words.lower().removeprefix("the ")
        date = re.match(_DATE, words)
        day, clock = (date[0], words[date.end() :]) if date else ("", words)
        if day in ("today", "this morning", "yesterday"):
            start = now - timedelta(days=day == "yesterday")
        elif day in _WEEKDAYS:
            start = latest - timedelta(days=(latest.weekday() - _WEEKDAYS.index(day)) % 7)
        elif not day or re.search(r"\d{4}|[/.]\d", day):
            start = parse_time(day) if day else latest
        elif (start := parse_time(f"{day} {latest.year}")) > latest + timedelta(days=90):
            start = parse_time(f"{day} {latest.year - 1}")
        time = re.search(_CLOCK, clock)
        start = parse_time(f"{start:%Y-%m-%d} {time[0] if time else '00:00'}")
        return start, start if time else start + timedelta(days=1)

    def _authors(self) -> None:
        name = r"[\w.-]*\w"
        names = rf"({name}(?: {name}){{0,2}}?)"
        self._take_each(rf"(?<!\w)@({name})(?:'s)?", "author", lambda m: self._who(m[1]) or [m[1]])
        for pattern in (
            rf"\b(?:did|has|does|is|was) {names} (?:been )?{WROTE}",
            rf"\b{names}'s[ ,]+(?:\w+ )?(?:{POSTS}|history|timeline)",
            rf"\b(?:history|timeline) (?:of |for )?{names}(?=\W*$)",
        ):
            self._take_each(
                pattern, "author", lambda found: self._who(found[1]) or self._last(found)
            )
        for size in (2, 1, 0):
            cued = rf"\b(?:by|from|user|author|account) (?=({name}(?: {name}){{{size}}})\b)\1"
            self._take_each(cued, "author", lambda found: self._who(found[1]))
        # A handle such as u01627 or storm_watch needs no cue.
        self._take_each(r"\b[a-z]\w*[\d_]\w*", "author", lambda m: self._who(m[0], exactly=True))

    def _last(self, found: re.Match[str]) -> list[str]:
        """ "Show me Ana's posts" catches more words than the name."""
        words = found[1].split()
        return next(filter(None, (self._who(" ".join(words[at:])) for at in range(1, 3))), [])

    def _who(self, name: str, exactly: bool = False) -> list[str]:
        """The authors that a name or a part of a handle may mean."""
        words = plain_words(name)
        if not words or all(singular(word) in FRAME for word in words):
            return []
        if post := next(self.desk.store.posts(Filter(author=name), 1), None):
            return [post.author]
        if exactly or any(set(words) & event_words(event)[0] for event in self.desk.events):
            return []
        authors = self.desk.authors
        return [a for a in authors if column_key(a) == column_key(name)] or [
            a for a in authors if set(words) <= set(plain_words(re.sub(r"\d", " ", a)))
        ]

    def _events(self) -> None:
        named = {event: event_words(event) for event in self.desk.events}
        for event in sorted(named, key=len, reverse=True):
            whole = r"[\W_]*".join(map(re.escape, column_key(event)))
            own, kinds = named[event]
            if whole and (own or len(kinds) != len(plain_words(event))):
                self._take_each(rf"\b{whole}s?\b", "event", event)
        hazard, place = rf"(?:{'|'.join(HAZARDS)})s?", rf"(?:{'|'.join(_EVERYDAY)})"
        for word in dict.fromkeys(word for own, _ in named.values() for word in sorted(own)):
            if word in _EVERYDAY:
                continue
            # "Sri Lanka" finds srilanka_floods.
            spelled = " ?".join(map(re.escape, word))
            self._take_each(
                rf"\b(?:{hazard} )?(?:{place} )?{spelled}(?: {place})?(?: {hazard})?\b",
                "event",
                partial(_fitting, named, word),
            )
        if "event" not in self.alternatives:
            cue = rf"(?:\b(?:the|in|from|during|for|and) |^[ ,]*(?=\w+ {POSTS}))"
            end = rf"(?= *(?:[,?.!]|$|(?:{POSTS}|situation|event|and|by|so|since|vs|that|with)\b))"
            self._take_each(
                rf"{cue}{hazard}\b{end}",
                "event",
                partial(_fitting, named, ""),
            )

    def _flags(self) -> None:
        if self._take(
            r"\binformative\W+(?:vs\.?|versus|and|or) (?:not\b|un|non)\W?(?:informative)?"
        ):
            self.alternatives["informative"] = [True, False]
        for name, value, pattern in (
            (
                "pictured",
                False,
                rf"\b(?:without|with no|no) (?:an? |any )?{PICTURES}|\btext[ -]only",
            ),
            ("pictured", True, rf"\b{PICTURES}\b"),
            ("informative", False, r"\b(?:not |un|non-?|(?:are|is)n'?t )(?:informative|useful)"),
            ("informative", True, r"\b(?:informative|useful|actionable)\b"),
            ("corrected", True, r"\b(?:corrected|corrections?|relabell?ed)\b"),
            (
                "unsure",
                True,
                r"\b(?:unsure|uncertain|doubtful|not (?:sure|confident)|low confidence|queue"
                r"|(?:need\w*|await\w*|wait\w*|for|to|should (?:i|we)) (?:\w+ ){0,2}?"
                r"(?:review|check|verif|human)\w*)\b",
            ),
        ):
            if name not in self.found and self._take(pattern):
                self.found[name] = value
                self.rest = without(pattern, self.rest, " , ")

    def _categories(self, counting: bool) -> None:
        """A category's name is a condition where it stands alone, and otherwise a topic's word.

        A filter would hide the damaged bridge that triage had put in another category.
        """
        categories, before = self.desk.categories, self.rest
        cue = r"\b(?:labell?ed|marked|tagged|classified|categori[sz]ed|category) (?:as )?"
        for category in categories:
            name = rf"(?:{category_pattern(category)})\b"
            for pattern in (
                rf"{cue}(?:{category_pattern(category, loosely=True)})\b",
                rf"\b{name} (?:category|label|{POSTS} (?:about|on|mentioning))",
                rf"\b{re.escape(category)}\b" if "_" in category else r"(?!)",
            ):
                self._take_each(pattern, "category", category)
        if "category" in self.alternatives:
            return
        for category in categories:
            name = rf"\b(?:{category_pattern(category)})\b"
            self._take_each(name, "category", category)
        narrow = re.search(r"(?i)\b(?:donations?|volunteers?)\b", before) and not counting
        if self.topic or narrow:
            self.rest = before
            self.alternatives.pop("category", None)


def _fitting(
    named: dict[str, tuple[set[str], set[str]]], own: str, said: re.Match[str]
) -> list[str]:
    """The events that have a word in their name, and are of the kind of hazard that was said."""
    kinds = event_words(said[0])[1]
    events = [event for event, (words, _) in named.items() if not own or own in words]
    return [event for event in events if kinds & named[event][1]] or (events if own else [])
