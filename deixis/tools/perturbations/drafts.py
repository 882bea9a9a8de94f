"""A perturbation under way, and the two steps that move it on."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from deixis.core.errors import Failure, NoAnswer
from deixis.tools.perturbations.base import Edit, Original, Perturbation, Unsuitable
from deixis.tools.perturbations.constraints import ALWAYS

Outcome = Literal["passed", "rejected", "unsuitable"] | Failure


@dataclass
class Draft:
    original: Original
    """What the next step starts from."""
    steps: list[Perturbation]
    """Those still to apply."""
    attempt: int = 0
    edit: Edit | None = None
    status: Outcome | None = None
    """None until it has passed or been given up."""
    rejections: list[dict[str, str]] = field(default_factory=list)
    """The `text` and `problem` of each attempt that came to nothing."""

    @property
    def text(self) -> str | None:
        return self.original.text if self.status == "passed" else None

    @property
    def detail(self) -> str:
        return "" if self.status == "passed" else self.rejections[-1]["problem"]

    def reject(self, status: Outcome, problem: str, attempts: int) -> None:
        self.rejections.append({"text": self.edit.text if self.edit else "", "problem": problem})
        self.attempt += 1
        self.edit = None
        if self.attempt >= attempts:
            self.status = status


def generate(drafts: Sequence[Draft], attempts: int) -> None:
    """Propose an edit for each open draft. Those at the same step go to the model together."""
    batches: dict[tuple[int, int], list[Draft]] = {}
    for draft in drafts:
        if draft.status is None:
            batches.setdefault((id(draft.steps[0]), draft.attempt), []).append(draft)
    for (_, attempt), batch in batches.items():
        step = batch[0].steps[0]
        step.prepare([draft.original for draft in batch], attempt)
        for draft in batch:
            try:
                draft.edit = step.propose(draft.original, attempt)
            except Unsuitable as error:
                draft.reject("unsuitable", str(error), attempts=0)
            except NoAnswer as error:
                draft.reject(error.status, error.detail, attempts)


def check(drafts: Sequence[Draft], attempts: int) -> None:
    """Accept each proposed edit, or note the first constraint that it breaks."""
    for draft in drafts:
        if edit := draft.edit:
            problems = (rule.problem(edit) for rule in (*ALWAYS, *draft.steps[0].checks()))
            if problem := next(filter(None, problems), None):
                draft.reject("rejected", problem, attempts)
                continue
            draft.original = replace(draft.original, text=edit.text)
            draft.steps, draft.attempt, draft.edit = draft.steps[1:], 0, None
            if not draft.steps:
                draft.status = "passed"
