"""A report as one HTML file that needs no other file, script or network."""

from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from io import BytesIO
from math import isnan
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jinja2 import Environment, PackageLoader

from deixis.core.errors import SetupError, UserError, log, require
from deixis.core.files import write_atomically
from deixis.core.picture import Picture, PictureSource

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_CARDS = 200


@dataclass(frozen=True)
class Card:
    """One case to look at."""

    title: str
    pictures: Sequence[PictureSource] = ()
    lines: Mapping[str, str | Sequence[tuple[str, bool]]] = field(default_factory=dict)
    """Text under each label: a string, or pieces of it with whether to highlight each."""
    calls: Sequence[str] = ()
    """Each prompt with its raw reply, folded away."""


class Report:
    """Add sections in order, then `save`. All text is escaped."""

    def __init__(self, title: str) -> None:
        self.title = title
        self._blocks: list[dict[str, Any]] = []

    def text(self, text: str) -> None:
        self._blocks.append({"text": text})

    def table(self, heading: str, rows: Sequence[Mapping[str, Any]]) -> None:
        """Floats get three decimals, and a pair of floats reads as an interval."""
        columns = list(dict.fromkeys(column for row in rows for column in row))
        cells = [[shown(row.get(column)) for column in columns] for row in rows]
        self._blocks.append({"heading": heading, "columns": columns, "rows": cells})

    def plot(self, heading: str, size: tuple[float, float] = (6, 4)) -> Iterator["Axes"]:
        """Yield matplotlib axes to draw on, once. Without matplotlib the run is not lost."""
        try:
            require("matplotlib", "reports")
        except SetupError as error:
            log.warning(lacking := f'The plot "{heading}" is left out, as {error}')
            self.text(lacking)
            return
        from matplotlib import rc_context
        from matplotlib.figure import Figure

        file = BytesIO()
        with rc_context({"text.parse_math": False}):
            figure = Figure(figsize=size, layout="constrained")
            yield figure.subplots()
            figure.savefig(file, format="png", dpi=110)
        self._blocks.append({"heading": heading, "plot": _data_url("png", file.getvalue())})

    def cards(self, heading: str, cards: Sequence[Card], picture_size: int = 320) -> None:
        if len(cards) > MAX_CARDS:
            heading += f" (the first {MAX_CARDS} of {len(cards):,})"
        laid_out = []
        for card in cards[:MAX_CARDS]:
            pictures = []
            for source in card.pictures:
                with suppress(UserError):  # The case's own record says what is wrong with it.
                    pictures.append(_data_url("jpeg", Picture.open(source).jpeg(picture_size, 70)))
            lines = {k: [(v, False)] if isinstance(v, str) else v for k, v in card.lines.items()}
            laid_out.append({**vars(card), "pictures": pictures, "lines": lines})
        self._blocks.append({"heading": heading, "cards": laid_out})

    def save(self, out: Path) -> None:
        """Write `out/report.html`."""
        pages = Environment(loader=PackageLoader("deixis.evals", "."), autoescape=True)
        page = pages.get_template("report.html").render(title=self.title, blocks=self._blocks)
        write_atomically(out / "report.html", page.encode(errors="replace"))


def shown(value: Any) -> str:
    """A figure as a table shows it."""
    if value is None or (isinstance(value, float) and isnan(value)):
        return "n/a"
    if isinstance(value, float):
        return f"{value:.3f}"
    if isinstance(value, list | tuple):
        interval = len(value) == 2 and all(isinstance(end, float | None) for end in value)
        return (" to " if interval else ", ").join(map(shown, value))
    return str(value)


def _data_url(kind: str, content: bytes) -> str:
    return f"data:image/{kind};base64,{b64encode(content).decode()}"
