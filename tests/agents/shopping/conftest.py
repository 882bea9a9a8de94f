import pytest

import deixis


@pytest.fixture
def shop():
    """Opens a conversation that loads no model: the demo, unless it is given other sources."""

    def open_(model=None, **given):
        return deixis.chat(
            model=model or deixis.ScriptedModel(replies=["It has two pockets."]),
            coreference={"embedder": None},
            **given,
        )

    return open_
