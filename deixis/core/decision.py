"""What every graph returns."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, computed_field

from deixis.core.usage import Usage

Status = Literal["answered", "unsure", "none", "refused", "unparsable", "failed"]
FAILURES: frozenset[str] = frozenset({"refused", "unparsable", "failed"})

Box = tuple[float, float, float, float]
"""x0, y0, x1, y1 in the upright picture's pixels."""


class Candidate(BaseModel):
    """One thing that could be meant: an option, a category, an object or a post."""

    model_config = ConfigDict(frozen=True)

    id: int | str
    text: str
    box: Box | None = None
    probability: float = 0.0
    eliminated: bool = False

    @property
    def description(self) -> str:
        return self.text


class Step(BaseModel):
    """The candidates' state after one step, in the candidates' order."""

    name: str
    probabilities: list[float]
    eliminated: list[bool]


class Decision(BaseModel):
    """The outcome of a choice among candidates, and how it was reached."""

    model_config = ConfigDict(use_attribute_docstrings=True)

    status: Status
    candidates: list[Candidate]
    selected: list[Candidate] = []
    """Best first. Under `unsure` these are the best guess, and `survivors` what to ask about."""
    trace: list[Step] = []
    basis: str = ""
    """Where the probabilities come from, such as `token_probabilities`, `ratings` or `votes`."""
    calibrated: bool = False
    """Whether the threshold behind `status` was fitted for this model on the user's own data."""
    detail: str = ""
    """Why there is no answer, when the status is a failure."""
    usage: Usage = Usage()

    @computed_field  # type: ignore[prop-decorator]
    @property
    def answer(self) -> str | None:
        return self.selected[0].text if self.selected else None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def index(self) -> int | None:
        """The answer's place among the candidates."""
        return self.candidates.index(self.selected[0]) if self.selected else None

    @property
    def survivors(self) -> list[Candidate]:
        return [candidate for candidate in self.candidates if not candidate.eliminated]

    @property
    def probabilities(self) -> dict[int | str, float]:
        return {candidate.id: candidate.probability for candidate in self.candidates}
