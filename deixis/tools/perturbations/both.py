"""One perturbation on top of another."""

from dataclasses import replace

from deixis.core.plugin import part
from deixis.tools.perturbations.base import Edit, Original, Perturbation


class Both(Perturbation):
    """Dilute the text, then insert attributes into the result."""

    dilution: Perturbation = part(Perturbation, "dilution")
    insertion: Perturbation = part(Perturbation, "insertion")

    def propose(self, original: Original, attempt: int) -> Edit:
        diluted = replace(original, text=self.dilution.propose(original, attempt).text)
        return Edit(original, self.insertion.propose(diluted, attempt).text)

    def steps(self) -> list[Perturbation]:
        *first, last = (*self.dilution.steps(), *self.insertion.steps())
        if self.constraints:
            last = last.replaced(constraints=[*last.constraints, *self.constraints])
        return [*first, last]
