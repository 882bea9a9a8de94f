"""The tool that answers from the shop's own terms."""

import re
from pathlib import Path
from typing import ClassVar, Literal

import numpy as np
from pydantic import BaseModel

from deixis.agents.shopping.catalogue.cells import plain_text
from deixis.agents.shopping.shop import Shop
from deixis.core import cells
from deixis.core.errors import SetupError
from deixis.language.object_words import terms
from deixis.tools.tool import Call, Tool

MAX_POLICY, MAX_QUOTED = 300_000, 700
ANSWERS, SURELY, WORDS = 0.31, 0.6, 0.1
"""The least fit of a passage that is quoted, the fit from which the shop's contact is left out,
and the weight in it of the words that the passage shares."""
UNASKED = 0.42
"""The least fit for a message that the reader did not take for a question about the terms."""
_HEADING = re.compile(r"#+ .*|[^\n|]{0,60}[^\n.!?:|)]")


class Policy(Tool):
    """Quote the shop's terms on delivery, returns, payment, opening hours and the like."""

    needs: ClassVar[Literal["nothing", "referents"]] = "nothing"
    examples: ClassVar[tuple[str, ...]] = ("How long does delivery take?", "Can I return it?")

    file: Path | None = None
    contact: str = ""

    class Arguments(BaseModel):
        question: str = ""

    def offer(self, call: Call) -> str:
        return "just answer your question"

    def run(self, call: Call) -> str:
        question = call.arguments.question or call.message
        found, fit = answering(question, self.file, call.context)
        if fit >= ANSWERS:
            doubt = f"\nIf that doesn't answer it, please ask the shop. {self.contact}".rstrip()
            return f"The shop's terms say:\n{found}{doubt * (fit < SURELY)}"
        known = "The shop's terms don't seem to say" if self.file else "I only know about the items"
        return f"{known}, so please ask the shop about that. {self.contact}".strip()


def passages(file: Path) -> list[str]:
    """Each section of a text, Markdown or HTML file, or each paragraph under no heading."""
    if not file.is_file() or file.stat().st_size > MAX_POLICY:
        raise SetupError(f"{file}: the policy must be a text file of up to {MAX_POLICY:,} bytes.")
    text = "".join(cells.lines(file)).replace("\r\n", "\n")
    if file.suffix.lower() in (".html", ".htm"):
        text = re.sub(r"(?is)<(script|style|head)\b.*?</\1>", "", text)
        blocks = re.split(
            r"(?i)</(?:p|h\d|[uo]l|table|div)>", re.sub(r"(?i)<h\d[^>]*>", "# ", text)
        )
        text = "\n\n".join(map(plain_text, blocks))
    found: list[str] = []
    heading, opened = "", False
    for block in filter(
        None, map(str.strip, re.split(r"\n\s*\n|\n(?=#+ |Q: )|(?<=\n)(?=#+ )", text))
    ):
        first, _, rest = block.partition("\n")
        if first.startswith("#") or (not rest and _HEADING.fullmatch(first)):
            heading, block, opened = first.lstrip("# "), rest, False
        for part in _pieces(_without_markup(block)):
            asks = part.partition("\n")[0].endswith("?")
            if opened and not asks and len(found[-1]) + len(part) < MAX_QUOTED:
                found[-1] += f"\n{part}"
            else:
                found.append(f"{heading}\n{part}" if heading and not asks else part)
            opened = bool(heading) or part.endswith((":", "?"))
    return found


def _without_markup(block: str) -> str:
    block = re.sub(r"(?m)^[|: -]{5,}\n|\*\*|^\| | \|$", "", block)
    # A line that an editor has wrapped goes on in lower case.
    return re.sub(r"(?<=[\w,])\n(?=[a-z])", " ", block).strip()


def _pieces(block: str) -> list[str]:
    """A paragraph in runs of whole sentences that are short enough to quote."""
    found: list[str] = []
    for each in re.split(r"(?<=[.!?] )|(?<=\n)", block) if block else ():
        if found and len(found[-1]) + len(each) < MAX_QUOTED:
            found[-1] += each
        else:
            found.append(each)
    return [each.strip() for each in found]


def answering(question: str, file: Path | None, shop: Shop) -> tuple[str, float]:
    """The passage of the terms that best answers a question, and its fit."""
    if not (found := passages(file) if file else []):
        return "", 0
    said = terms(question)
    shared = np.array([len(said & terms(each)) / (len(said) or 1) for each in found])
    fit = shop.meanings.answering(question, found, closely=True) + WORDS * shared
    return found[fit.argmax()], float(fit.max())
