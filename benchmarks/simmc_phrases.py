"""Which scorer serves a conversation in a SIMMC scene best, on turns that point at one item.

python benchmarks/simmc_phrases.py SIMMC_FOLDER
"""

import argparse
from collections import Counter
from functools import cache
from pathlib import Path

import deixis
from deixis.agents.shopping.sources import for_sale
from deixis.core.reference import SceneReference
from deixis.evals.simmc.dialogues import Simmc
from deixis.evals.statistics import proportion_interval
from deixis.language.object_index import ObjectIndex
from deixis.language.phrases.parsing import parse
from deixis.language.vocabulary import Vocabulary

OUTCOMES = ("right", "asks, with the item among the options", "misses the item")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", default="test")
    arguments = parser.parse_args()
    simmc = Simmc(arguments.data)
    scene = cache(lambda name: for_sale(simmc.scene(name)))
    graphs = {name: deixis.load("resolve", coreference=name) for name in ("words", "scenes")}
    counts: Counter[tuple[str, str]] = Counter()
    for turn in simmc.turns(arguments.split):
        *earlier, current = map(scene, turn.scenes)
        if len(turn.referents or ()) != 1 or not all(each.box for each in current.objects):
            continue
        phrases = parse(turn.utterance, Vocabulary(ObjectIndex.of(current.objects))).phrases
        phrases = [each for each in phrases if each.wanted == 1 and not each.indefinite]
        for name, graph in graphs.items() if len(phrases) == 1 else ():
            choice = SceneReference.of(phrases[0].text, current, turn.history, earlier)
            left = {each.id for each in graph.invoke({"choice": choice})["decision"].survivors}
            counts[
                name, OUTCOMES[0 if left == turn.referents else 1 if left & turn.referents else 2]
            ] += 1
    n = counts.total() // len(graphs)
    print(f"n = {n}")
    for (name, outcome), count in sorted(counts.items()):
        low, high = proportion_interval(count, n)
        print(f"{name}: {outcome}: {count / n:.3f} ({low:.3f} to {high:.3f})")


if __name__ == "__main__":
    main()
