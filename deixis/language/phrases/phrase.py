"""What a referring phrase says, once it has been read."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from deixis.language import lexicon
from deixis.language.phrases.lexemes import Limit

SLOT = "§"


@dataclass
class Phrase:
    """One referring phrase: "the second grey coat from the left, next to the jeans"."""

    text: str = ""
    noun: str = ""
    """In the singular. Empty for "the red one" and "it"."""
    names: list[str] = field(default_factory=list)
    words: list[str] = field(default_factory=list)
    """Its other content words: "leather", "Nike", "smiling"."""
    colours: list[str] = field(default_factory=list)
    shade: str = ""
    places: list[str] = field(default_factory=list)
    ordinal: int = 0
    ranking: str = ""
    limits: list[Limit] = field(default_factory=list)
    relations: list[tuple[str, list["Phrase"]]] = field(default_factory=list)
    excluded: list["Phrase"] = field(default_factory=list)
    determiner: str = ""
    number: int | None = None
    plural: bool = False
    pronoun: bool = False
    other: bool = False
    generic: bool = False
    """Whether its noun is "item" or "thing", which unlike "one" stands for no earlier noun."""
    guessed: bool = False
    """Whether it is only unknown words, which may not be a phrase at all."""

    def take_over(self, other: "Phrase") -> None:
        """Claim what followed another phrase, as the man does in "man in red on the left"."""
        self.places += other.places
        self.relations += other.relations
        self.limits += other.limits

    @property
    def indefinite(self) -> bool:
        """Whether any that fit will do, as against ones that the speaker has in mind."""
        bare_plural = self.plural and not (self.determiner or self.pronoun)
        return self.determiner in lexicon.INDEFINITE or bare_plural

    @property
    def wanted(self) -> int | None:
        if self.number:
            return self.number
        picks = self.ordinal or self.ranking or self.places
        open_ended = self.determiner in ("any", "some", "many", "what", "which") and not picks
        return None if self.plural or open_ended else 1

    @property
    def describes(self) -> bool:
        """Whether it says anything of the thing, beyond that it was mentioned."""
        looks = self.noun or self.names or self.words or self.colours or self.shade or self.limits
        picks = self.places or self.ordinal or self.ranking or self.relations or self.excluded
        return bool(looks or picks)


@dataclass(frozen=True)
class Sentence:
    phrases: list[Phrase]
    frame: str
    """The words outside the phrases, with `SLOT` for each phrase: "how much is §"."""


def total_wanted(counts: Sequence[int | None]) -> int | None:
    """How many things several phrases call for together. None is as many as fit."""
    return None if None in counts else sum(filter(None, counts)) or 1
