"""The model card of a head that was trained on SIMMC."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from deixis.core.files import write_atomically

_CARD = """\
# {task} head

{purpose}

**Data.** SIMMC 2 (Kottur, Moon, Geramifard and Damavandi, "SIMMC 2.0: A Task-oriented Dialog
Dataset for Immersive Multimodal Conversations", EMNLP 2021): English dialogues about clothes and
furniture in rendered shops.

**Licence.** The data is CC BY-NC-SA 4.0, and so is this head: non-commercial use, share alike.

**Rebuild.** `{command}`

| Training | |
|---|---|
{rows}
"""


def write_card(
    out: Path, task: str, purpose: str, flags: Sequence[str], summary: Mapping[str, Any]
) -> None:
    command = " ".join([f"deixis train {task} DATA --out DIR", *flags])
    rows = "\n".join(f"| {name} | `{json.dumps(value)}` |" for name, value in summary.items())
    card = _CARD.format(task=task.capitalize(), purpose=purpose, command=command, rows=rows)
    write_atomically(out / "MODEL_CARD.md", card)
