"""Mending readings by one another and by the catalogue: lists, and what "it" goes back to."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from deixis.agents.shopping.shop import Shop
from deixis.language.closed_forms import is_number, whole_number
from deixis.language.lexicon import word_set
from deixis.language.phrases.lexemes import Lexeme, lexemes
from deixis.language.readings import Reading, Span
from deixis.language.tokens import plain_words

ABOUT_AN_ITEM = word_set("add remove change ask similar match locate") | {"look_up"}
_NAMING = ABOUT_AN_ITEM | {"point", "compare"}
_SEARCHES = ("find", "recommend")
_AND = word_set("and n plus also y et und e")


def mended(readings: list[Reading], shop: Shop) -> list[Reading]:
    found: list[Reading] = []
    for reading in (
        part
        for each in _with_whole_names(readings, shop)
        for part in _listed(_with_item(_with_figures(each, shop), shop), shop)
    ):
        before = found[-1] if found else Reading("", "")
        about = [
            each
            for each in before.said("item")
            if (said := shop.phrase(each)).describes and not said.indefinite
        ]
        points_back = not shop.phrase(reading.joined("item") or "it").describes
        if before.act == "remark" and reading.act in ABOUT_AN_ITEM and points_back and about:
            # "I like the green dress. How much is it?"
            reading = reading.naming(about[-1])
            if reading.act == "add":  # The remark only leads up to the order, and is no second one.
                found[-1] = replace(before, rivals=[])
        elif (
            before.act in _SEARCHES
            and reading.act in _SEARCHES
            and not (before.said("item") and reading.said("item"))
        ):
            # "I have $15. What can I afford?" is one search.
            found[-1] = replace(
                _joined(before, reading, reading.spans), flags=before.flags | reading.flags
            )
            continue
        elif before.act == reading.act == "add" and points_back and not reading.flags:
            # "I'll take it. Add it in a medium" is one purchase.
            more = [span for span in reading.spans if span.role != "item"]
            if {span.role for span in more}.isdisjoint(span.role for span in before.spans):
                found[-1] = _joined(before, reading, more)
                continue
        elif (
            before.act == reading.act == "add"
            and not before.said("item")
            and before.said("size")
            and reading.said("size")
        ):
            # "Two medium and one large jacket".
            found[-1] = before.naming(reading.joined("item") or "it")
        if (
            before.act == reading.act == "add"
            and not before.spans
            and not points_back
            and before.odds.get("add", 1) < before.sure_from
        ):
            found.pop()  # Doubtful words that name nothing only lead up to the order.
        found.append(reading)
    return _without_totals(found)


def _without_totals(readings: list[Reading]) -> list[Reading]:
    """In "two tees, one small and one large", the two are not bought besides."""

    def count(reading: Reading) -> int:
        return whole_number(reading.joined("quantity")) or 1

    for at, total in enumerate(readings):
        parts = [
            *takewhile(
                lambda e: e.act == "add" and e.said("size") and not e.said("item"),
                readings[at + 1 :],
            )
        ]
        if (
            total.act == "add"
            and parts
            and not total.said("size")
            and count(total) == sum(map(count, parts))
        ):
            named = [parts[0].naming(total.joined("item") or "it"), *parts[1:]]
            return [*readings[:at], *named, *readings[at + 1 + len(parts) :]]
    return readings


def _joined(first: Reading, second: Reading, spans: Sequence[Span]) -> Reading:
    shifted = (span._replace(start=span.start + len(first.text) + 1) for span in spans)
    return replace(first, text=f"{first.text} {second.text}", spans=(*first.spans, *shifted))


def _with_whole_names(readings: list[Reading], shop: Shop) -> list[Reading]:
    """The reader has never seen "Salt and Pepper Mill" or "MH01-XS", and may cut either up."""
    found: list[Reading] = []
    for reading in readings:
        if found:
            both, cut = _joined(found[-1], reading, reading.spans), len(found[-1].text)
            if any(each.start < cut < each.end for each in _names_in(both.text, shop)):
                reading = replace(both, flags=found.pop().flags | reading.flags)
        found.append(reading)
    return [_with_names_marked(each, shop) for each in found]


def _names_in(text: str, shop: Shop) -> list[Lexeme]:
    names = shop.vocabulary.names
    return [
        each
        for each in lexemes(text, names)
        if each.word in names
        and each.word not in shop.vocabulary.brands
        and (each.is_name or not (each.word.isalpha() or each.word.isdigit() or " " in each.word))
    ]


def _with_names_marked(reading: Reading, shop: Shop) -> Reading:
    spans = [*reading.spans]
    for name in _names_in(reading.text, shop) if reading.act in _NAMING else ():
        over = [e for e in spans if e.start < name.end and name.start < e.start + len(e.text)]
        role = next((e.role for e in over if e.role in ("old", "not", "want")), "item")
        own = [each for each in over if each.role == role]
        start = min([name.start, *(each.start for each in own)])
        end = max([name.end, *(each.start + len(each.text) for each in own)])
        spans = [e for e in spans if e not in over] + [Span(role, reading.text[start:end], start)]
    return replace(reading, spans=tuple(sorted(spans, key=lambda span: span.start)))


def _with_figures(reading: Reading, shop: Shop) -> Reading:
    """ "5 litres" is a size if the shop has that size, and a lone "one" is a quantity."""
    if reading.act not in ("add", "remove", "change", "point"):
        return reading
    spans = [
        span._replace(role="quantity")
        if span.role == "item" and reading.act != "point" and is_number(span.text)
        else span
        for span in reading.spans
    ]
    for found in re.finditer(r"\d+(?:[.,]\d+)? ?[^\W\d]+", reading.text):
        over = [e for e in spans if e.start < found.end() and found.start() < e.start + len(e.text)]
        within = all(found.start() <= e.start and len(e.text) < len(found[0]) for e in over)
        if (
            within
            and shop.goods.in_size(found[0]).any()
            and not re.search(r" [sml]$", found[0].lower())
        ):
            spans = [e for e in spans if e not in over] + [Span("size", found[0], found.start())]
    return replace(reading, spans=tuple(sorted(spans, key=lambda span: span.start)))


def _with_item(reading: Reading, shop: Shop) -> Reading:
    """Where the reader marked no item and the words name just one, it is that and not "it"."""
    spans = tuple(each for each in reading.spans if each[:2] != ("item", "the"))
    reading = replace(reading, spans=spans)
    if reading.act in ABOUT_AN_ITEM and not reading.said("item"):
        named = shop.named_in(reading.unmarked)
        return reading.naming(named[0]) if len(named) == 1 else reading
    return reading


def _listed(reading: Reading, shop: Shop) -> Iterator[Reading]:
    """A request for each item or size of a list that the reader left in one piece."""
    spans: list[Span] = []
    for span in reading.spans:
        gap = reading.text[spans[-1].start + len(spans[-1].text) : span.start] if spans else ""
        words = plain_words(gap)
        another = span.role in ("item", "size", "quantity") and any(
            e.role == span.role for e in spans
        )
        joins = not _AND.isdisjoint(words[:2]) or (span.role == "item" and "," in gap and not words)
        if (
            reading.act in ("add", "remove")
            and another
            and joins
            and (span.role != "item" or shop.phrase(span.text).noun)
        ):
            yield _part(reading, spans, span.start)
            blank = " " * span.start + reading.text[span.start :]
            reading, spans = replace(reading, text=blank), []
        spans.append(span)
    yield _part(reading, spans, len(reading.text))


def _part(reading: Reading, spans: list[Span], end: int) -> Reading:
    start = len(reading.text) - len(reading.text.lstrip())
    moved = tuple(span._replace(start=span.start - start) for span in spans)
    return replace(reading, text=reading.text[start:end], spans=moved)
