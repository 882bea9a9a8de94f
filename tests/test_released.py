"""What commit 9358aa8 stored, and the examples in its docs. released/write.py made the files."""

import json
import runpy
import shutil
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pytest
import sqlalchemy
from safetensors.numpy import save_file

import deixis
from deixis.core.errors import SetupError
from deixis.core.files import HEADS
from deixis.core.scene import Scene, SceneObject
from deixis.memory import Filter, PostFile, SqlStore
from deixis.memory.migrations import STORE
from deixis.models.hashed import HashedEmbedder
from deixis.models.heads import SavedHead
from deixis.tools.ambiguity.detector import WordingAmbiguity
from deixis.tools.describers.detectron2 import Detectron2Describer
from deixis.tools.elimination.conformal import Conformal

RELEASED = Path(__file__).parent / "released" / "0.1.0"
EXPECTED = json.loads((RELEASED / "expected.json").read_text())
HASHED = {"text_embedder": HashedEmbedder(), "embedder": HashedEmbedder()}


@pytest.fixture
def old_home(home):
    return shutil.copytree(RELEASED / "home", home, dirs_exist_ok=True)


def copy_to_postgres(file, url):
    """The released tables, with the types that PostgreSQL was given."""
    old = sqlalchemy.create_engine(f"sqlite:///{file}")
    new = sqlalchemy.create_engine(url.replace("postgresql:", "postgresql+psycopg:"))
    tables = sqlalchemy.MetaData()
    tables.reflect(old)
    with old.connect() as source, new.begin() as target:
        for table in tables.sorted_tables:
            for column in table.columns:
                column.type = column.type.as_generic()
            rows = [row._asdict() for row in source.execute(table.select())]
            table.create(target)
            target.execute(table.insert(), rows)
            target.exec_driver_sql(f"SELECT setval('{table.name}_seq_seq', 100)")
    old.dispose()
    new.dispose()


@pytest.fixture(params=["sqlite", "postgres"])
def store(request, old_home):
    url = request.getfixturevalue("postgres_url") if request.param == "postgres" else None
    if url:
        copy_to_postgres(old_home / "posts" / "posts.sqlite", url)
    with closing(SqlStore(url=url, **HASHED)) as store:
        yield store


def test_the_store_opens_whole(store):
    first, boats = store.history("ana")
    assert (first.time, first.event) == (datetime(2024, 3, 1, 9, tzinfo=UTC), "harvey")
    assert first.pictures()[0].size == (48, 32)
    assert (boats.text, boats.label.source) == ("We need boats at Café Olé", "file")
    assert [(post.id, post.label.category) for post in store.corrections()] == [
        ("4", "not_humanitarian")
    ]
    assert store.search("which bridge is down?")[0].duplicates == ("2",)
    assert store.count() == 5


def test_importing_its_files_again_adds_their_columns_and_no_post(store):
    added = store.add(
        post for name in ("posts.csv", "no-ids.csv") for post in PostFile(RELEASED / name)
    )
    assert (added.added, added.known, added.problems) == (0, 5, [])
    (post,) = store.posts(Filter(containing="insulin"))
    assert (post.source, post.extra) == ("no-ids.csv", {"phone": "555-0104"})


def test_a_migration_that_fails_leaves_the_store_as_it_was(store, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(STORE, "migrations", [*STORE.migrations, lambda db: 1 / 0])
        with pytest.raises(ZeroDivisionError):
            store.count()
    assert store.count() == 5
    store.close()
    monkeypatch.setattr(STORE, "migrations", [])
    with pytest.raises(SetupError, match="newer deixis"):
        store.count()


def test_a_cart_a_picture_and_an_open_question_go_on(old_home):
    chat = deixis.chat("shopping", thread="shop")
    assert (chat.last.asks, len(chat.transcript), chat.picture.size) == (True, 2, (48, 32))
    chat.send("the blue one")
    assert [(line.id, line.quantity) for line in chat.context.cart.lines] == [("C", 2), ("B", 1)]


def test_an_open_question_at_the_desk_goes_on(old_home):
    chat = deixis.chat("crisis", thread="desk", **HASHED)
    meant = chat.last.candidates[1].id
    chat.send("2")
    assert chat.agent.store.get([meant])[0].label.source == "person"


def test_a_run_resumes_with_nothing_redone(cli, tmp_path, monkeypatch):
    out = shutil.copytree(RELEASED / "run", tmp_path / "run")
    monkeypatch.delattr(deixis.ScriptedModel, "score_letters")
    model = ("--model", "scripted", "--set", "model.prefers={dog: 3}")
    flags = ("--limit", 3, "--out", out, "--json", *model)
    assert cli("eval", "choice", RELEASED / "questions.csv", *flags).lines[0]["accuracy"] == 1
    assert (out / "predictions.jsonl").read_text() == (
        RELEASED / "run/predictions.jsonl"
    ).read_text()


@pytest.mark.parametrize("place", ["choice", "choice/conformal.json"])
def test_a_conformal_fit_keeps_its_threshold(place):
    assert Conformal(fit=RELEASED / "heads" / place).thresholds == {
        "mcp cyclic on scripted": pytest.approx(0.75)
    }


def test_lightgbm_heads_answer_as_they_did():
    ambiguity = WordingAmbiguity(head=RELEASED / "heads" / "ambiguity")
    assert ambiguity.probability("How much is that one?") == pytest.approx(EXPECTED["ambiguity"])
    objects = [
        SceneObject(id=at, description=name, box=(60 * at, 20, 60 * at + 50, 110))
        for at, name in enumerate(["red coat", "blue coat", "green hat"])
    ]
    scorer = {"use": "coreference", "head": RELEASED / "heads" / "coreference"}
    asked = {
        "scene": Scene(objects=objects),
        "utterance": "Compare the red coat and the green hat.",
    }
    decision = deixis.load("resolve", coreference=scorer).invoke(asked)["decision"]
    assert list(decision.probabilities.values()) == pytest.approx(EXPECTED["coreference"], rel=1e-4)


def test_a_damaged_lightgbm_head_is_refused(tmp_path):
    folder = shutil.copytree(RELEASED / "heads" / "ambiguity", tmp_path / "head")
    (folder / "trees.booster.txt").write_text("tree\n")
    with pytest.raises(SetupError, match="damaged"):
        WordingAmbiguity(head=folder).probability("that one")


def test_triage_heads_answer_as_they_did(monkeypatch):
    monkeypatch.chdir(RELEASED)  # The history head names its word vectors from here.
    classifier = {"head": "heads/triage", "precision": "float32"}
    post, history = {"text": "bridge roof collapsed"}, {"use": "history", "head": "heads/history"}
    out = deixis.load("triage", classifier=classifier).invoke(post)
    assert out["decision"].probabilities == pytest.approx(EXPECTED["triage"], abs=1e-4)
    graph = deixis.load("triage", classifier=classifier, graph={"informativeness": history})
    assert graph.invoke(post)["informative_probability"] == pytest.approx(
        EXPECTED["history"], abs=1e-4
    )


def test_a_detectron2_folder_keeps_the_images_that_it_has_seen(tmp_path):
    saved = SavedHead.read(HEADS / "describer", "describer")
    about = saved.about | {"encoder": "detectron2", "format": 1}
    save_file(saved.arrays, tmp_path / "describer.safetensors", {"head": json.dumps(about)})
    (tmp_path / "training.json").write_text('{"format": 1, "images": [7, 9]}')
    head = Detectron2Describer(weights=tmp_path).trained
    assert head.seen_images == [7, 9] and np.array_equal(head.features, saved.arrays["features"])


@pytest.mark.parametrize("page", sorted(RELEASED.glob("examples/*")), ids=lambda page: page.stem)
def test_the_released_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # The changelog's one upgrade step for these: an item that has sizes needs one.
    script = page.read_text().replace('"Add the jacket to my', '"Add the jacket in M to my')
    (tmp_path / "example.py").write_text(script)
    runpy.run_path("example.py", run_name="__main__")
