"""What a turn costs with 50,000 products, as a ratio to what it costs with 5,000.

python benchmarks/catalogue_scale.py [FOLDER]

A FOLDER keeps the catalogues and their indexes, so that a second run builds nothing.
"""

import csv
import os
import random
import sys
from pathlib import Path
from statistics import median
from tempfile import mkdtemp
from time import process_time

from tabulate import tabulate

import deixis
from deixis.agents.conversation import Conversation
from deixis.agents.shopping.searching import index_ahead
from deixis.language import kinds, lexicon
from deixis.tools.reading import forget_readings

FOLDER = Path(sys.argv[1] if sys.argv[1:] else mkdtemp())
os.environ["DEIXIS_HOME"] = str(FOLDER)
SIZES, REPEATS = (5_000, 50_000), 7
MESSAGES = [
    "How much is the {name}?",
    "anything cheaper?",
    "show me red jackets under $80",
    "add the first one in M",
    "what goes with it?",
    "how many hats do you have?",
    "what's the cheapest item?",
    "how much is the jakcet?",
    "the blue one",
    "something warm for skiing",
    "what do you sell?",
    "what's in my cart?",
]


def write(path, count):
    draw = random.Random(0)
    nouns = sorted(
        each for each in kinds.NOUNS if kinds.is_clothing(each) and kinds.is_particular(each)
    )

    def word():
        return "".join(
            draw.choice("bdfgklmnprstv") + draw.choice("aeiou") for _ in range(3)
        ).title()

    brands = [word() for _ in range(300)]
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["sku", "name", "colour", "price", "sizes", "brand", "material", "stock"])
        for at in range(count):
            name, price = f"{word()} {draw.choice(nouns)}", f"${draw.randint(500, 30000) / 100:.2f}"
            colour, material = draw.choice(lexicon.BASIC_COLOURS), draw.choice([*lexicon.MATERIALS])
            own = [draw.choice(brands), material, draw.randint(0, 40)]
            writer.writerow([f"P{at}", name, colour, price, "S|M|L", *own])


def timed(work, *given, **more):
    start = process_time()
    result = work(*given, **more)
    return process_time() - start, result


agent, columns = deixis.chat().agent, []
for count in SIZES:
    path, times = FOLDER / f"{count}.csv", {}
    if not path.exists():
        write(path, count)
    built, catalogue = timed(agent.catalogues.indexed, path)
    embedded, _ = timed(index_ahead, catalogue, agent.meanings)
    print(f"{count:,} products: the index took {built:.1f} s, and its vectors {embedded:.1f} s.")
    for repeat in range(REPEATS):
        forget_readings()
        took, chat = timed(Conversation, agent, catalogue=path)
        times.setdefault("A new conversation", []).append(took)
        name = catalogue.product(100 * repeat).description
        for message in MESSAGES:
            times.setdefault(message, []).append(timed(chat.send, message.format(name=name))[0])
    columns.append({message: median(each) * 1000 for message, each in times.items()})
small, large = columns
rows = [[name, small[name], large[name], large[name] / small[name]] for name in small]
print(
    tabulate(rows, ["CPU time, ms", *map(str, SIZES), "Ratio"], floatfmt=("", ".0f", ".0f", ".2f"))
)
