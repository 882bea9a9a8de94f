"""An experiment: the models, methods, eliminators, masks, shots and seeds to run side by side."""

from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any, ClassVar, Self

from pydantic import NonNegativeInt, model_validator

from deixis.core.plugin import Plugin
from deixis.graphs.methods import DEFAULT, ELIMINATING

DROP = "drop"


@dataclass(frozen=True)
class Cell:
    name: str
    method: str
    overrides: dict[str, Any] = field(default_factory=dict)
    shots: int = 0
    seed: int = 0
    model: Any = None


class Grid(Plugin):
    """Every combination of the listed values. An empty list leaves that part as configured."""

    kind: ClassVar[str] = "experiment"

    models: list[str | dict[str, Any]] = []
    """Each as `model` is given: `provider:name`, or its settings."""
    methods: list[str] = []
    """`default`, `poe`, `conformal`, or any scorer's name."""
    scorers: list[str] = []
    """The scorers that `poe` and `conformal` eliminate by."""
    eliminators: list[str] = []
    """The eliminators of `poe`."""
    masks: list[str] = []
    """The mask tokens of `poe` and `conformal`, or `drop` to leave eliminated options out."""
    shots: list[NonNegativeInt] = []
    """Numbers of solved examples."""
    seeds: list[NonNegativeInt] = []
    """Seeds for drawing the examples."""

    @model_validator(mode="after")
    def _every_list_is_used(self) -> Self:
        if self.methods and self.eliminators and "poe" not in self.methods:
            raise ValueError("only the method poe takes eliminators")
        if self.methods and (self.scorers or self.masks) and not {*ELIMINATING} & {*self.methods}:
            raise ValueError("only the methods poe and conformal take scorers and masks")
        return self

    def cells(self, seed: int = 0) -> list[Cell]:
        cells: dict[str, Cell] = {}
        methods = self.methods or [
            "poe" if self.eliminators or self.masks or self.scorers else DEFAULT
        ]
        for method, shots in product(methods, self.shots or [0]):
            eliminates = method in ELIMINATING
            choices: list[list[Any]] = [
                self.scorers if eliminates else [],
                self.eliminators if method == "poe" else [],
                self.masks if eliminates else [],
                self.seeds if shots else [],
            ]
            for scorer, eliminator, mask, drawn in product(*(each or [None] for each in choices)):
                masking = DROP if mask == DROP else {"use": "mask", "token": mask}
                parts = {
                    "scorer": scorer,
                    "eliminator": eliminator,
                    "repredictor": None if mask is None else masking,
                }
                words = [method, scorer, eliminator, None if mask is None else f"mask={mask}"]
                words += [shots and f"{shots}-shot", None if drawn is None else f"seed={drawn}"]
                name = " ".join(filter(None, words))
                overrides = {key: value for key, value in parts.items() if value}
                cells[name] = Cell(name, method, overrides, shots, seed if drawn is None else drawn)
        if not self.models:
            return list(cells.values())
        titles = [
            m if isinstance(m, str) else ":".join(str(m[k]) for k in ("use", "name") if k in m)
            for m in self.models
        ]
        return [
            replace(
                cell,
                name=f"{title}{f' ({at + 1})' * (titles.count(title) > 1)} {cell.name}",
                model=model,
            )
            for at, (title, model) in enumerate(zip(titles, self.models, strict=True))
            for cell in cells.values()
        ]
