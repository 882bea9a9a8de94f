from pathlib import Path

import pytest

from deixis.agents.base import Agent
from deixis.configs.config import Config
from deixis.core.files import HEADS
from deixis.graphs.base import Graph
from deixis.tools.triage.trained import TrainedClassifier


def trained_parts(job, *presets):
    key, base = ("graph", Graph) if job in ("triage", "resolve") else ("agent", Agent)
    with Config(*presets) as config:
        parts = list(config.part(key, base, job).parts())
    return [
        part
        for part in parts
        if isinstance(part, TrainedClassifier)
        or (isinstance(getattr(part, "head", None), Path) and part.head != HEADS / "resolver")
        or type(part).__module__.startswith(("deixis.tools.ambiguity", "deixis.tools.coreference"))
    ]


@pytest.mark.parametrize("job", ["triage", "resolve", "shopping", "crisis"])
def test_the_preset_leaves_out_every_non_commercial_head(job):
    assert trained_parts(job)
    assert trained_parts(job, "zero-shot") == []
