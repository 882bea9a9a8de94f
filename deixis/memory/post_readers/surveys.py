"""KoboToolbox, Ushahidi, and tables that are tagged with HXL."""

import re
from collections import Counter
from itertools import chain, islice

from deixis.core import cells
from deixis.core.cells import Unreadable
from deixis.core.glimpses import Glimpse, dig, items
from deixis.core.rows import as_text
from deixis.core.tables import OnError
from deixis.memory.post_readers.base import PostReader, Record, Records, table, taken

_METADATA = re.compile(
    r"(?i)_.*|start|end|today|deviceid|username|instanceid|(?:meta|formhub)/.*|.*_url"
)
_NAME = re.compile(
    r"(?i)(?:.*/)?(?:(?:your|full|reporter'?s?|respondent'?s?)[ _])*(?:name|nom|nombre|nome)"
    r"(?:[ _]of[ _](?:the[ _])?(?:reporter|respondent))?|reporter"
)
_HASHTAG = re.compile(r"(?i)#[a-z]\w*(?:\s*\+\w+)*(?: \d+)?")
SAMPLE = 200


def _rows(file: Glimpse, column: str, on_warning: OnError) -> Records:
    if not file.is_json:
        return table(file, column, on_warning)
    values = cells.records(file.path)
    return ((line, each) for line, value in values for each in items(value, "results") or [value])


def _sentences(row: Record) -> dict[str, str]:
    """The cells that hold words, as against figures and times."""
    texts = {
        name: as_text(value) for name, value in row.items() if not isinstance(value, dict | list)
    }
    return {name: text for name, text in texts.items() if re.search(r"[^\W\d]{2}", text)}


class Kobo(PostReader):
    """Submissions as CSV, Excel or the API's JSON. The text is the question with most words."""

    def recognises(self, file: Glimpse) -> bool:
        return file.has("_submission_time", "_uuid")

    def records(self, file: Glimpse, on_warning: OnError) -> Records:
        rows = _rows(file, "_submission_time", on_warning)
        first, lengths = list(islice(rows, SAMPLE)), Counter[str]()
        for _, row in first:
            if isinstance(row, dict):
                lengths.update({name: len(text) for name, text in self._answers(row).items()})
        for line, row in chain(first, rows):
            if not isinstance(row, dict):
                yield line, Unreadable(row if isinstance(row, Unreadable) else "expected an object")
                continue
            answers = self._answers(row)
            main = max(lengths, key=lengths.__getitem__, default="")
            text = row.pop(main) if main in answers else "; ".join(answers.values())
            # Whoever submits a form may do so for many households, so is not its author.
            author = next((row.pop(name) for name in list(row) if _NAME.fullmatch(name)), None)
            own = {"id": taken(row, "_id|_uuid"), "created_at": taken(row, "_submission_time")}
            own |= {
                "latitude": dig(row, "_geolocation", 0),
                "longitude": dig(row, "_geolocation", 1),
            }
            yield line, own | row | {"author": author, "text": text}

    @staticmethod
    def _answers(row: Record) -> dict[str, str]:
        return {
            k: v
            for k, v in _sentences(row).items()
            if not (_METADATA.fullmatch(k) or _NAME.fullmatch(k))
        }


class Ushahidi(PostReader):
    """Reports as CSV from version 2 or later, or the API's JSON. The text starts with the title."""

    def recognises(self, file: Glimpse) -> bool:
        return file.has("incident title") or file.has(
            "title", "post status|post date (UTC)|post_date", "survey|form_id"
        )

    def records(self, file: Glimpse, on_warning: OnError) -> Records:
        for line, row in _rows(file, "incident title|title", on_warning):
            if isinstance(row, dict):
                said = [
                    as_text(taken(row, names))
                    for names in (
                        "incident title|title",
                        "description|content|unstructured description",
                    )
                ]
                title = "" if said[1].startswith(said[0].rstrip(".…")) else said[0]
                number = row.pop("#", None) or taken(row, "post id|id")
                time = taken(row, "incident date|post date (UTC)|post date|created (UTC)|created")
                row |= {"id": number, "created_at": time, "text": f"{title}\n{said[1]}"}
            yield line, row


class Hxl(PostReader):
    """A table with a row of hashtags, which say what its columns are in any language."""

    priority = 1

    def recognises(self, file: Glimpse) -> bool:
        return bool(self._tags(file))

    @staticmethod
    def _tags(file: Glimpse) -> list[str]:
        for row in [] if file.is_json else file.rows[:25]:
            tags = [cell for cell in row if _HASHTAG.fullmatch(cell)]
            # A post may be nothing but hashtags, but not these.
            known = any(
                re.match(r"(?i)#(?:description|need|adm\d|loc|geo|date|contact)\b", tag)
                for tag in tags
            )
            if known and len(tags) > max(1, sum(map(bool, row)) / 2):
                return tags
        return []

    def records(self, file: Glimpse, on_warning: OnError) -> Records:
        longest = max(self._tags(file), key=len)
        for line, row in table(Glimpse(file.path, "", [[longest]]), longest, on_warning):
            yield line, self._record(row) if isinstance(row, dict) else row

    @staticmethod
    def _record(row: Record) -> Record:
        def cells_of(*patterns: str) -> list[str]:
            tagged = (
                name
                for each in patterns
                for name in list(row)
                if re.match(each, name.lower().replace(" +", "+"))
            )
            return [text for name in tagged if (text := as_text(row.get(name)))]

        def first(*patterns: str) -> str:
            return next(iter(cells_of(*patterns)), "")

        own = {
            "id": first(r"#(?:meta|report|event)\b.*\+(?:id|code)\b"),
            "author": first(r"#contact\b.*\+name", r"#contact\b", r"#org\b"),
            "created_at": first(r"#date\b.*\+reported", r"#date\b"),
            "text": "\n".join(
                cells_of(r"#description\b") or cells_of(r"#(?:need|impact|event|cause)\b")
            ),
            "latitude": first(r"#geo\b.*\+lat"),
            "longitude": first(r"#geo\b.*\+lon"),
            "location": first(
                *(
                    rf"#{tag}\b(?!.*\+(?:code|type))"
                    for tag in ("loc", *(f"adm{n}" for n in "54321"), "country")
                )
            ),
        }
        used = set(own.values())
        # Under its own heading "#event" or "#date" would pass for a field.
        return own | {
            f"{name} (HXL)": value for name, value in row.items() if as_text(value) not in used
        }
