from pydantic import Field

from deixis.tools import Edit, Original, Perturbation


class SignOff(Perturbation):
    """Append a closing line that says nothing about the post."""

    lines: list[str] = Field(default=["Have a good day.", "More later."], min_length=1)

    def propose(self, original: Original, attempt: int) -> Edit:
        line = original.random(attempt).choice(self.lines)
        return Edit(original, f"{original.text} {line}")
