"""What people wrote, from data sets that allow commercial use. Only its act is known."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from deixis.core.tables import read_table
from deixis.evals.reading.examples import Example, Labelled, Piece
from deixis.language.lexicon import word_set

Row = dict[str, Any]
_SMALL_TALK = {"greeting": "hello", "thank_you": "thanks", "goodbye": "bye"}
_SMALL_TALK |= {"yes": "yes", "no": "no", "what_can_i_ask_you": "help"}
# CLINC150's intents that are neither small talk nor plainly off the subject.
_NEAR = word_set(
    """order order_status shopping_list shopping_list_update cancel maybe repeat weather traffic
    are_you_a_bot what_is_your_name who_made_you who_do_you_work_for text make_call oos"""
)
_POLICY = {
    *("ORDER_STATUS", "REFUNDS_RETURNS_REPLACEMENTS", "RESUME_DELIVERY", "CHAT_WITH_AGENT"),
    *("CHECK_PINCODE", "DISTRIBUTORS", "EMI", "DELAY_IN_PARCEL", "CALL_CENTER", "COD", "OFFERS"),
    *("STORE_INFORMATION", "FRANCHISE", "DELAY_IN_DELIVERY", "RETURN_EXCHANGE", "WARRANTY"),
    *("MODIFY_ADDRESS", "MODES_OF_PAYMENTS", "INTERNATIONAL_SHIPPING"),
}


class Source(NamedTuple):
    file: str
    act: Callable[[Row], str | None]
    drawn: int
    """How many of its messages each epoch sees."""


def _general(row: Row) -> str | None:
    intent = row["intent"]
    return _SMALL_TALK.get(intent) or (None if intent.replace("_", " ") in _NEAR else "other")


def _policy(row: Row) -> str | None:
    return "policy" if row["split"] == "train" and row["intent"] in _POLICY else None


def _search(row: Row) -> str | None:
    # "I would like a kettle" may as well be an order.
    return "find" if any(cue in row["text"][:24] for cue in ("look", "search", "find")) else None


def _post(row: Row) -> str | None:
    return None if "?" in row["text"] else "post"


SOURCES = {
    "shopping": [
        Source("clinc_train.jsonl", _general, 400),
        Source("hint3.jsonl", _policy, 120),
        Source("webshop.jsonl", _search, 80),
    ],
    "crisis": [
        Source("clinc_train.jsonl", _general, 180),
        Source("sms_train.jsonl", _post, 110),
        Source("crisislex_train.jsonl", _post, 110),
    ],
}


def public_examples(folders: list[Path], assistant: str) -> Iterator[tuple[Source, list[Example]]]:
    for source in SOURCES[assistant]:
        for path in filter(Path.exists, (folder / source.file for folder in folders)):
            rows = (
                {**row.extra, "text": " ".join(row.text("text").split())}
                for row in read_table(path, {"text": []}, required=["text"])
            )
            yield (
                source,
                [
                    Example((Labelled(act, None, (Piece(row["text"]),), marked=False),))
                    for row in rows
                    if 0 < len(row["text"]) < 160 and (act := source.act(row))
                ],
            )
