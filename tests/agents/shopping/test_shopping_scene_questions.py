import pytest

import deixis


@pytest.mark.parametrize(
    ("question", "whole"),
    [
        ("Is it raining?", True),
        ("is it dark outside", True),
        ("What time of day is it?", True),
        ("Is it buttoned?", False),
    ],
)
def test_it_of_weather_and_time_is_the_picture_even_after_a_mention(question, whole):
    model = deixis.ScriptedModel()
    chat = deixis.chat("shopping", model=model)
    chat.send("How much is the red jacket?")
    assert not chat.send(question).asks
    assert (model.prompts[-1].pictures == [chat.context.picture]) == whole
