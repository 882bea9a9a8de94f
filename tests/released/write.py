"""Write the files in 0.1.0/. Run it from a checkout of commit 9358aa8, with that commit installed:

PYTHONPATH=. python THIS_FILE OUT
"""

import json
import os
import re
import runpy
import shutil
import sqlite3
import sys
import tempfile
from pathlib import Path

from click.testing import CliRunner
from deixis.tools.saved_head import Saved
from PIL import Image

import deixis
from deixis.cli.main import main
from deixis.core.scene import Scene, SceneObject
from deixis.tools.ambiguity.detector import WordingAmbiguity

OUT, WORK = Path(sys.argv[1]).absolute(), Path(tempfile.mkdtemp())
HASHED = ("--set", "text_embedder=hashed", "--set", "embedder=hashed")
POSTS = """id,author,time,text,image,event,label
1,ana,2024-03-01 09:00,The bridge on Route 9 is down,bridge.png,harvey,
2,bo,2024-03-01 10:00,RT @ana: The bridge on Route 9 is down,,harvey,
3,ana,2024-03-02 08:00,We need boats at Café Olé,,harvey,affected_individuals
4,cy,,Lovely football today,,,
"""
QUESTIONS = "id,question,choices,answer\n" + "".join(
    f"q{n},Barks {n}?,cat|dog,1\n" for n in range(40)
)
MODEL = ("--model", "scripted", "--set", "model.prefers={dog: 3}")
SHOP = Scene(
    objects=[
        SceneObject(id=at, description=name, box=(60 * at, 20, 60 * at + 50, 110))
        for at, name in enumerate(["red coat", "blue coat", "green hat"])
    ]
)


class Folders:
    def mktemp(self, name):
        return Path(tempfile.mkdtemp(dir=WORK))


def run(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output


def made_up(conftest, name):
    return runpy.run_path(conftest)[name].__wrapped__(Folders())


def write_home():
    Image.new("RGB", (48, 32), "red").save("bridge.png")
    Path("posts.csv").write_text(POSTS)
    Path("no-ids.csv").write_text("text,phone\nNeed insulin,555-0104\n")
    Path("items.csv").write_text("id,name,price\nA,Red kettle,20\nB,Blue kettle,25\nC,Mug,4\n")
    run("memory", "add", "posts.csv", "no-ids.csv", *HASHED)
    run("memory", "correct", "4", "not_humanitarian", *HASHED)
    sources = {"image": "bridge.png", "scene": Scene(objects=[]), "catalogue": "items.csv"}
    shop = deixis.chat("shopping", thread="shop", **sources)
    shop.send("add two mugs")
    assert shop.send("add the kettle").asks
    desk = deixis.chat("crisis", thread="desk", text_embedder="hashed", embedder="hashed")
    desk.send("show the latest posts")
    assert desk.send("mark it as not humanitarian").asks
    for name in ("conversations.sqlite", "posts/posts.sqlite"):
        (OUT / "home" / name).parent.mkdir(parents=True, exist_ok=True)
        sqlite3.connect(WORK / "home" / name).execute("VACUUM INTO ?", [str(OUT / "home" / name)])
    for name in ("posts.csv", "no-ids.csv", "bridge.png"):
        shutil.copy(name, OUT)


def write_run():
    (OUT / "questions.csv").write_text(QUESTIONS)
    run("eval", "choice", OUT / "questions.csv", "--limit", 3, "--out", "run", *MODEL)
    (OUT / "run").mkdir()
    shutil.copy("run/predictions.jsonl", OUT / "run")


def write_heads(simmc, crisismmd):
    """Each head, and in expected.json what it answered."""
    small = ("--text-encoder", "sentence-transformers/all-MiniLM-L6-v2")
    heads = OUT / "heads"
    run("train", "choice", OUT / "questions.csv", "--out", heads / "choice", *MODEL)
    run("train", "ambiguity", simmc, "--out", heads / "ambiguity")
    run("train", "coreference", simmc, "--out", heads / "coreference", "--epochs", 0, *HASHED[2:])
    run("train", "humanitarian", crisismmd, "--out", heads / "triage", *small)
    Path("glove.txt").write_text("bridge 1 0\npizza 0 1\n")
    classic = ("--set", "experiment={features: classic, glove: glove.txt, candidates: 0}")
    run(
        "train",
        "informativeness",
        crisismmd,
        "--method",
        "mean",
        "--out",
        heads / "history",
        *classic,
    )
    shutil.copy("glove.txt", OUT)
    # The head names its word vectors by an absolute path, which no other machine has.
    history = Saved.read(heads / "history", "history")
    history.about["features"]["glove"] = "glove.txt"
    history.write(heads / "history", "history")
    for file in [*heads.glob("*/*.md"), *heads.glob("*/*.jsonl"), *heads.glob("*/.*")]:
        file.unlink()

    resolve = deixis.load(
        "resolve", coreference={"use": "coreference", "head": heads / "coreference"}
    )
    informativeness = {"use": "history", "head": heads / "history"}
    triage = deixis.load("triage", classifier={"head": heads / "triage"})
    both = deixis.load(
        "triage", classifier={"head": heads / "triage"}, graph={"informativeness": informativeness}
    )
    asked = {"scene": SHOP, "utterance": "Compare the red coat and the green hat."}
    post = {"text": "bridge roof collapsed"}
    expected = {
        "ambiguity": WordingAmbiguity(head=heads / "ambiguity").probability(
            "How much is that one?"
        ),
        "coreference": list(resolve.invoke(asked)["decision"].probabilities.values()),
        "triage": triage.invoke(post)["decision"].probabilities,
        "history": both.invoke(post)["informative_probability"],
    }
    (OUT / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")


def write_examples(root):
    (OUT / "examples").mkdir()
    for page in [root / "README.md", *root.glob("docs/*.md")]:
        if blocks := re.findall(r"(?ms)^```python\n(.*?)^```$", page.read_text()):
            (OUT / "examples" / f"{page.stem}.txt").write_text("\n".join(blocks))


OUT.mkdir(parents=True)
write_examples(Path.cwd())
data = (
    made_up("tests/evals/simmc/conftest.py", "made_up"),
    made_up("tests/triage/conftest.py", "crisismmd"),
)
os.environ["DEIXIS_HOME"] = str(WORK / "home")
os.chdir(WORK)
write_home()
write_run()
write_heads(*data)
