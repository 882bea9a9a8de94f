import pytest

import deixis


@pytest.fixture
def shop():
    """Opens a conversation that loads no model: the demo, unless it is given other sources."""

    def open_(model=None, **given):
        return deixis.chat(
            model=model or deixis.ScriptedModel(replies=["It has two pockets."]),
            coreference={"embedder": None},
            finder=None,
            **given,
        )

    return open_


@pytest.fixture
def written(tmp_path):
    def write(text, name="items.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def cases(data):
    if not (folder := data.parent / "cases" / "catalogues").is_dir():
        pytest.skip("the failing inputs are not beside the data")
    return folder
