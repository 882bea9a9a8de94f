"""The tables that deixis writes, read back with each label's standing and each case's state."""

import json
from dataclasses import replace

from deixis.core.errors import UserError
from deixis.core.glimpses import Glimpse
from deixis.core.post import LABELLERS, STATES, Handling, Label, Labeller, Post
from deixis.core.rows import as_text
from deixis.core.signals import Signals
from deixis.core.tables import OnError
from deixis.memory.exporting import IMPORTED, SIGNALS
from deixis.memory.post_readers.base import PostReader, Records, table

OWN = "deixis"
"""The further column in which a record's own cells travel, until `finished` reads them."""
COLUMNS = {
    "category",
    "informative",
    "status",
    "source",
    "detail",
    "case",
    "state",
    "assignee",
    "corrected",
    *SIGNALS,
}


class Exported(PostReader):
    """A CSV or Excel file from the desk, or from `deixis triage`."""

    priority = 2

    def recognises(self, file: Glimpse) -> bool:
        scored = any(cell.startswith("p_") for row in file.rows[:1] for cell in row)
        return (
            scored
            and not file.is_json
            and file.has("id", "text", "category", "informative", "status")
        )

    def records(self, file: Glimpse, on_warning: OnError) -> Records:
        for line, row in table(file, "informative", on_warning):
            if isinstance(row, dict):
                own = {
                    k: as_text(row.pop(k)) for k in list(row) if k in COLUMNS or k.startswith("p_")
                }
                own["feed"] = as_text(row.pop("feed", None))
                row[OWN] = json.dumps(own)
            yield line, row

    def finished(self, post: Post) -> Post:
        extra = {name.removesuffix(IMPORTED): value for name, value in post.extra.items()}
        own = json.loads(extra.pop(OWN))
        state = own.get("state", "").lower()
        if state not in ("", *STATES):
            raise UserError(f'its state is "{state[:40]}", not one of {", ".join(STATES)}')
        try:
            corrected = json.loads(own.get("corrected") or "{}")
            Signals().corrected(corrected)
            label = self._label(own)
        except (ValueError, TypeError, AttributeError):
            raise UserError(
                "its corrections or probabilities are not as deixis wrote them"
            ) from None
        handling = Handling(own.get("case", ""), state, own.get("assignee", ""), corrected)
        return replace(
            post, extra=extra, label=label, handling=handling, source=own["feed"] or post.source
        )

    @staticmethod
    def _label(own: dict[str, str]) -> Label | None:
        category = own["category"]
        if not category:
            return None
        chances = {k[2:]: float(v.replace(",", ".")) for k, v in own.items() if k[:2] == "p_" and v}
        source: Labeller = next((each for each in LABELLERS if each == own.get("source")), "triage")
        if source == "triage" and chances.get(category) != max(chances.values(), default=1):
            # Someone has changed it in the spreadsheet.
            return Label(
                category=category, informative=category != "not_humanitarian", source="file"
            )
        informative = {"true": True, "false": False}.get(own["informative"].lower())
        return Label(
            category=category,
            informative=informative,
            status=own["status"] or "answered",
            probabilities=chances,
            source=source,
        )
