"""The ambiguity detector as a plugin."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from deixis.core.files import HEADS
from deixis.core.plugin import Plugin
from deixis.core.reference import Exchange
from deixis.tools.coreference.situation import Situation

if TYPE_CHECKING:
    from deixis.tools.ambiguity.head import AmbiguityHead


class Ambiguity(Plugin):
    kind: ClassVar[str] = "ambiguity"

    @abstractmethod
    def probability(self, utterance: str, history: Sequence[Exchange] = ()) -> float:
        """How likely it is that the listener has to ask which object is meant."""


class WordingAmbiguity(Ambiguity):
    """SIMMC's disambiguation label, from the words alone, by a logistic regression and trees."""

    head: Path | None = None
    """What `deixis train ambiguity` saved. By default, the head that ships."""
    history: bool = True
    """Whether to read the last two exchanges as well."""

    @property
    def folder(self) -> Path:
        return self.head or HEADS / "ambiguity"

    @cached_property
    def trained(self) -> "AmbiguityHead":
        from deixis.tools.ambiguity.head import AmbiguityHead

        return AmbiguityHead.read(self.folder)

    def probability(self, utterance: str, history: Sequence[Exchange] = ()) -> float:
        return self.trained.probability(
            Situation(utterance, tuple(history) if self.history else ())
        )

    def identity(self) -> dict[str, Any]:
        return {**super().identity(), "head": self.folder}
