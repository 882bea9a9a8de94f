"""A warm turn that needs no VLM, against one VLM forward pass, interleaved in one run.

python benchmarks/warm_turn.py PHOTO
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from choose_speed import forward

import deixis
from deixis.agents.conversation import Conversation
from deixis.evals.statistics import bootstrap_interval
from deixis.models.base import Prompt
from deixis.models.local.model import LocalModel
from deixis.tools.reading import forget_readings

IN_THE_DEMO = (
    "How much is the jacket?",
    "The red one",
    "What sizes does the one next to the jeans come in?",
    "Compare the dresses",
    "Add the cheaper one to my cart in S",
)
ABOUT_A_PHOTO = ("What colour is the chair?", "The one on the left", "Is there a dog?")
# Each is new to SigLIP's cache of texts, as a user's own word would be.
ADJECTIVES = ("carved", "antique", "padded", "rustic", "wobbly", "modern", "folding", "polished")


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def ratio(turns: np.ndarray, passes: np.ndarray) -> float:
    return float(turns.sum() / passes.sum())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photo", type=Path, help="one with several chairs in it")
    photo = parser.parse_args().photo
    model = LocalModel()
    demo, room = deixis.chat(model=model), deixis.chat(model=model, image=photo)
    one_pass = partial(forward, model, Prompt.of(ABOUT_A_PHOTO[0], [deixis.Picture.open(photo)]))
    one_pass()
    room.send("Where is the old chair?")
    times: dict[str, list[float]] = {}
    for adjective in ADJECTIVES:
        times.setdefault("pass", []).append(seconds(one_pass))
        fresh = Conversation(room.agent, image=photo)
        for name, chat, messages in (
            ("demo shop", demo, IN_THE_DEMO),
            ("photo, with a word for SigLIP", fresh, [f"Where is the {adjective} chair?"]),
            ("photo", room, ABOUT_A_PHOTO),
        ):
            forget_readings()  # Every message is new to the reader, as a person's would be.
            turns = [seconds(partial(chat.send, message)) for message in messages]
            times.setdefault(name, []).append(float(np.mean(turns)))
    passes = np.array(times.pop("pass"))
    print(f"one forward pass: {1000 * passes.mean():.0f} ms (n = {len(passes)})")
    for name, turns in times.items():
        low, high = bootstrap_interval(ratio, turns, passes)
        share = ratio(np.array(turns), passes)
        cost = f"{share:.3f} of a pass ({low:.3f} to {high:.3f})"
        print(f"{name}: {1000 * np.mean(turns):.0f} ms, {cost}")


if __name__ == "__main__":
    main()
