from threading import Event

import deixis
from deixis.configs.config import Config
from deixis.models import hub
from deixis.web.parts import Parts
from deixis.web.warming import warm


def test_warming_asks_no_hosted_model_and_leaves_nothing_to_load(monkeypatch, caplog):
    model = deixis.ScriptedModel()
    with Config(overrides={"model": model}) as config:
        parts = Parts.of(config)
    warm(parts, Event())
    assert not model.prompts
    assert "ahead of time" not in caplog.text

    monkeypatch.setattr(hub, "_loading", None)
    assert parts.triage_alone.compiled.invoke({"text": "Roof gone", "image": "docs/screenshot.png"})
    assert parts.shopping.resolve.describer.describe("docs/screenshot.png").objects
