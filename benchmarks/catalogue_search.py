"""How often the shop finds what is asked for: by a need, by a photo, and in its terms.

python benchmarks/catalogue_search.py CATALOGUES [dev|test] [needs] [policy] [myntra] [magento]

CATALOGUES is the folder of shop exports that docs/data.md describes.
"""

import csv
import json
import random
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import deixis
from deixis.agents.conversation import Conversation
from deixis.core.scene import Scene
from deixis.evals.statistics import proportion_interval
from deixis.memory.checkpoints import SqliteCheckpoints

OWN = Path(__file__).parent / "catalogues"
DATA, SPLIT, *TASKS = Path(sys.argv[1]).absolute(), *(sys.argv[2:] or ["test"])
HELD_OUT = 300


def report(name, hits):
    low, high = proportion_interval(sum(hits), len(hits))
    print(f"{name}: {sum(hits) / len(hits):.3f} ({low:.2f} to {high:.2f}, n={len(hits)})")


def lines(name):
    return [json.loads(line) for line in (OWN / f"{name}-{SPLIT}.jsonl").read_text().splitlines()]


def offered(agent, catalogue, message, photo=None):
    # "This" is the whole photo, so describing its objects would only take time.
    seen = {"image": photo, "scene": Scene(objects=[])} if photo else {}
    reply = Conversation(agent, catalogue=catalogue).send(message, **seen)
    return [each.id for each in reply.referents or reply.candidates]


def needs(agent, folder):
    cases = [
        (e["relevant"], offered(agent, DATA / e["catalogue"], e["message"])) for e in lines("needs")
    ]
    met = [(right, ids) for right, ids in cases if right]
    report("The first offer suits the need", [bool({*ids[:1]} & {*right}) for right, ids in met])
    report("One of the first four does", [bool({*ids[:4]} & {*right}) for right, ids in met])
    report("Nothing is offered where nothing suits", [not ids for right, ids in cases if not right])


def policy(agent, folder):
    answered, declined = [], []
    for each in lines("policy"):
        own = agent.replaced(policy=OWN / "policies" / each["policy"])
        reply = Conversation(own).send(each["message"]).reply
        if each["answer"]:
            answered.append(each["answer"].strip("| ") in reply)
        else:
            declined.append("terms say" not in reply)
    report("The answer is quoted", answered)
    report("Nothing is quoted where the terms are silent", declined)


def rewritten(path, folder, rows):
    with (folder / path.name).open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    for each in path.parent.glob("*/"):
        (folder / each.name).symlink_to(each)
    return folder / path.name


def myntra(agent, folder):
    """Settings were chosen with the even ids as photos, so the test's photos have odd ones."""
    path = DATA / "myntra" / "styles.csv"
    rows = [*csv.DictReader(path.open())]
    own = [each for each in rows if int(each["id"]) % 2 == (SPLIT == "test")]
    photos = random.Random(0).sample(own, HELD_OUT)
    catalogue = rewritten(path, folder, [each for each in rows if each not in photos])
    types = {each["id"]: each["articleType"] for each in rows}
    message = "do you have something like this?"
    firsts = [offered(agent, catalogue, message, path.parent / e["image"])[0] for e in photos]
    hits = [types[first] == each["articleType"] for first, each in zip(firsts, photos, strict=True)]
    report("The first offer is of the photo's article type", hits)


def magento(agent, folder):
    path = DATA / "magento" / "products.csv"
    rows = [*csv.DictReader(path.open())]
    catalogue = rewritten(path, folder, [each | {"additional_images": ""} for each in rows])
    mains = {each["base_image"] for each in rows}
    views = [
        (each["sku"], path.parent / view.lstrip("/"))
        for each in rows
        for view in each["additional_images"].split(",")
        if each["product_type"] == "configurable" and view and view not in mains
    ]
    found = [
        (sku, offered(agent, catalogue, "do you sell this?", v)) for sku, v in views if v.exists()
    ]
    report("The product is first", [ids[:1] == [sku] for sku, ids in found])
    report("The product is in the first five", [sku in ids[:5] for sku, ids in found])


for task in (needs, policy, myntra, magento):
    if task.__name__ in TASKS or not TASKS:
        with TemporaryDirectory() as folder:
            checkpoints = SqliteCheckpoints(path=Path(folder, "db"))
            task(deixis.chat(checkpoints=checkpoints).agent, Path(folder))
