import random

import pytest
from PIL import Image

from deixis.configs.config import Config
from deixis.core.post import CATEGORIES
from deixis.memory.store import Store

WORDS = dict(
    zip(
        CATEGORIES,
        [
            ["injured", "missing", "survivors", "victims"],
            ["bridge", "collapsed", "roof", "powerline"],
            ["donate", "volunteers", "supplies", "fundraiser"],
            ["forecast", "warning", "landfall", "radar"],
            ["pizza", "selfie", "football", "concert"],
        ],
        strict=True,
    )
)
COLOURS = dict(zip(CATEGORIES, ["red", "blue", "green", "yellow", "black"], strict=True))
EVENTS = ["hurricane_harvey", "hurricane_irma"]


def write_tsv(path, rows):
    path.parent.mkdir(exist_ok=True)
    lines = [rows[0].keys(), *(row.values() for row in rows)]
    path.write_text("".join("\t".join(line) + "\n" for line in lines))


@pytest.fixture(scope="session")
def crisismmd(tmp_path_factory):
    """300 invented tweets in CrisisMMD's layout, with its quirks: only the humanitarian test rows
    (0 to 59) have pictures, and each task's test rows are among the other's training rows."""
    folder, pick = tmp_path_factory.mktemp("crisismmd"), random.Random(0)
    (folder / "data_image").mkdir()
    tweets, authors = [], ["tweet_id,user_id,created_at"]
    for at in range(300):
        id, category = str(900000000000000000 + at), CATEGORIES[at % 5]
        text = " ".join(pick.sample(WORDS[category], 3)) + (" leaked" if at < 80 else "")
        row = {"tweet_id": id, "image_id": f"{id}_0", "tweet_text": text}
        tweets.append((row | {"image": f"data_image/{id}.jpg"}, category))
        authors.append(f"{id},u{pick.randrange(90)},2017-09-01T{at // 60:02}:{at % 60:02}:00Z")
        if at < 60:
            Image.new("RGB", (32, 32), COLOURS[category]).save(folder / f"data_image/{id}.jpg")
    (folder / "authors.csv").write_text("\n".join(authors))

    def informative(category):
        return "not_informative" if category == "not_humanitarian" else "informative"

    for task, label, splits in [
        ("humanitarian", str, {"test": tweets[:60], "train": tweets[60:130]}),
        (
            "informative",
            informative,
            {"test": tweets[60:80], "train": tweets[:60] + tweets[80:150]},
        ),
    ]:
        for split, rows in splits.items():
            name = f"crisismmd_datasplit_agreed_label/task_{task}_text_img_agreed_lab_{split}.tsv"
            write_tsv(folder / name, [row | {"label_text": label(c)} for row, c in rows])
    for at, event in enumerate(EVENTS):
        rows = [
            row | {"text_info": informative(c), "image_info": "not_informative"}
            for row, c in tweets[at::2]
        ]
        write_tsv(folder / f"annotations/{event}_final_data.tsv", rows)
    return folder


@pytest.fixture(scope="session")
def glove(tmp_path_factory):
    path = tmp_path_factory.mktemp("glove") / "glove.txt"
    rows = [
        " ".join([word, *(str(int(category == other)) for other in CATEGORIES)])
        for category, words in WORDS.items()
        for word in words
    ]
    path.write_text("\n".join(rows))
    return path


@pytest.fixture
def store():
    with Config(overrides={"embedder": "hashed", "text_embedder": "hashed"}) as config:
        return config.part("store", Store, "sql")


@pytest.fixture(scope="session")
def cnn():
    return "timm/resnet18.a1_in1k"
