"""Stock, sizes and descriptions as shops write them."""

import re
from typing import Any

from markupsafe import Markup

from deixis.core.rows import as_text
from deixis.language.lexicon import word_set

Stock = int | str | None
"""A count, one of the three states below, the shop's own words, or None where it doesn't say."""
IN_STOCK, SOLD_OUT, ON_ORDER = "yes", "no", "backorder"

YES = word_set("yes y true 1 x ja oui si sí sim ✓")
NO = word_set("no n false 0 nein non não")
_STATES = {
    IN_STOCK: YES | word_set("in_stock instock available limited_availability unlimited"),
    SOLD_OUT: NO
    | word_set("out_of_stock outofstock sold_out soldout unavailable not_available not_in_stock")
    | word_set("out oos discontinued ausverkauft agotado épuisé esgotado"),
    ON_ORDER: word_set("backorder on_backorder onbackorder back_order preorder pre_order"),
}
_OVERSOLD = re.compile(r"[-\u2212\u2013] ?\d.*|\([\d,.]+\)|[\d,.]+-")
_COUNT = re.compile(r"(\d{1,3}(?:[,.' ]\d{3})+|\d+)(?:[.,]\d+)?(?: ?[^\W\d][\w .]*)?")
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>|&#?\w+;")
_BLOCK = re.compile(r"(?i)<(?:br|/?(?:p|div|li|tr|h\d|[uo]l))\b[^<>]*>")


def stock_in(cell: Any) -> Stock:
    text = " ".join(as_text(cell).split())
    if _OVERSOLD.fullmatch(text):
        return 0
    if count := _COUNT.fullmatch(text):
        return int(re.sub(r"\D", "", count[1])[:12])
    key = re.sub("[_-]", " ", text.lower())
    return next((state for state, words in _STATES.items() if key in words), text or None)


def sizes_in(cell: Any) -> list[str]:
    """The sizes in a list, in which 38,5 and 32/34 and 9 1/2 are one size each."""
    text = as_text(cell).strip("[]")
    if isinstance(cell, list):
        parts = [*map(as_text, cell)]
    elif re.search(r"[|;\n]", text):
        parts = re.split(r"[|;\n]", text)
    elif "," in text:
        # The 5 of "4,5,6" is a size, and those of "38,5, 39" and "38,38,5,39" are halves.
        counting = re.fullmatch(r"(\d,)*4,5(,\d+)+|(\d,)+4,5", text)
        parts = re.split("," if counting else r",(?!(?<=\d,)5\b)", text)
    elif text.count("/") > 1 and " " not in text.replace(" / ", ""):
        parts = text.split("/")
    else:
        parts = text.split() if re.fullmatch(r"((\d?X*[SML]|\d+)( +|$))+", text) else [text]
    return [*dict.fromkeys(size for part in parts if (size := part.strip(" '\"")))]


def plain_text(cell: Any) -> str:
    """A description in one line, with each of HTML's paragraphs and list items as a sentence."""
    text = as_text(cell)
    if not _TAG.search(text):
        return " ".join(text.split())
    text = re.sub(r"(?is)<(script|style)\b.*?(</\1\s*>|$)", "", text)
    blocks = (Markup(re.sub("(?i)</t[dh]>", " ", each)).striptags() for each in _BLOCK.split(text))
    lines = [line for each in blocks if (line := " ".join(each.split()).lstrip("•·* "))]
    return " ".join(line + "." * (bool(lines[1:]) and line[-1] not in ".!?:;,") for line in lines)
