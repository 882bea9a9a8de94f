"""Predictions in the files and formats that DSTC10's SIMMC track scores."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from deixis.core.files import write_atomically
from deixis.evals.runner import Record
from deixis.evals.simmc.dialogues import SimmcTurn, split_of


def write_subtask_1(
    out: Path, file: Path, turns: Sequence[SimmcTurn], records: Sequence[Record]
) -> None:
    dialogues: dict[int, list[Record]] = {}
    for turn, record in zip(turns, records, strict=True):
        label = {"turn_id": turn.index, "disambiguation_label": bool(record["prediction"])}
        dialogues.setdefault(turn.dialogue, []).append(label)
    _write(out, file, 1, [{"dialog_id": k, "predictions": v} for k, v in dialogues.items()])


def write_subtask_2(
    out: Path, file: Path, turns: Sequence[SimmcTurn], records: Sequence[Record]
) -> None:
    """Subtasks 2 and 3 share a file, named for 3, in the data's format. Its acts are left empty."""
    dialogues: dict[int, list[Record]] = {}
    for turn, record in zip(turns, records, strict=True):
        attributes: Record = {
            "slot_values": {},
            "request_slots": [],
            "objects": record["prediction"] or [],
        }
        dialogues.setdefault(turn.dialogue, []).append(
            {
                "turn_idx": turn.index,
                "transcript_annotated": {"act": "", "act_attributes": attributes},
            }
        )
    content = [{"dialogue_idx": k, "dialogue": v} for k, v in dialogues.items()]
    _write(out, file, 3, {"dialogue_data": content})


def _write(out: Path, file: Path, subtask: int, content: Any) -> None:
    split = split_of(file).removesuffix("_public")
    name = f"dstc10-simmc-{split}-pred-subtask-{subtask}.json"
    write_atomically(out / name, json.dumps(content) + "\n")
