"""Benchmarks as they ship, and grading that can be audited."""

import base64
import csv
import json
import os
import subprocess
import sys
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO
from threading import Thread

import numpy as np
import pyarrow
import pytest
from PIL import Image
from pyarrow import parquet

from deixis import Picture, ScriptedModel, UserError
from deixis.core.choice import Scores
from deixis.evals.choice.datasets import read_items

COLOURS = ("red", "green", "blue", "yellow")
ASKED = "What colour fills the picture?"
MODEL = ("--set", "model={use: scripted, prefers: {dog: 6}}")


def png(colour):
    Image.new("RGB", (16, 16), colour).save(file := BytesIO(), "PNG")
    return file.getvalue()


def cell(colour):
    return {"bytes": png(colour), "path": f"{colour}.png"}


def write(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".parquet":
        parquet.write_table(pyarrow.Table.from_pylist(rows), path)
    elif path.suffix == ".jsonl":
        path.write_text("\n".join(map(json.dumps, rows)))
    else:
        with path.open("w", newline="") as file:
            table = csv.DictWriter(file, rows[0], delimiter="\t")
            table.writeheader()
            table.writerows(rows)
    return path


def colours_of(item):
    pixels = (Picture.open(path).image.getpixel((0, 0)) for path in item.pictures)
    known = {c: Image.new("RGB", (1, 1), c).getpixel((0, 0)) for c in (*COLOURS, "white")}
    return [min(known, key=lambda c: np.abs(np.subtract(known[c], p)).sum()) for p in pixels]


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.fixture
def cases(data):
    return data.parent / "cases/questions"


@pytest.mark.parametrize(
    "name",
    [
        *("base64.tsv", "image_1_columns.csv", "inline_options.csv", "numpy_choices.csv"),
        *("paths.tsv", "test-00000-of-00001.parquet"),
    ],
)
def test_each_shared_file_of_colours_has_its_pictures_and_answers(cases, name):
    items = read_items(cases / name)
    assert [(item.options, item.answer) for item in items] == [(COLOURS, at) for at in range(4)]
    assert [colours_of(item)[-1] for item in items] == [*COLOURS]
    assert not any("Options" in item.question for item in items)


@pytest.mark.parametrize(
    ("name", "split", "count", "options", "answer", "pictures"),
    [
        ("arc.jsonl", "test", 2, ("cat", "dog", "fox"), 1, 0),
        ("base64_list.tsv", "test", 2, COLOURS, 0, 2),
        ("dev_and_validation.csv", "validation", 4, ("cat", "dog"), 1, 0),
        ("dev_and_validation.csv", "dev", 2, ("cat", "dog"), 1, 0),
        ("percent.xlsx", "test", 1, ("50%", "25%"), 0, 0),
        ("placeholders.csv", "test", 1, ("<image 2>", "<image 1>"), 0, 3),
        ("target.jsonl", "test", 2, ("cat", "dog"), 1, 0),
        ("x.csv", "test", 1, ("cat", "dog"), 1, 0),
    ],
)
def test_the_other_shared_files(cases, name, split, count, options, answer, pictures):
    first, *_ = items = read_items(cases / name, split)
    found = (len(items), first.options, first.answer, len(first.pictures))
    assert found == (count, options, answer, pictures)


def test_answers_with_no_zero_are_asked_about_and_can_count_from_one(cases, tmp_path):
    with pytest.raises(UserError, match="Do they count from 1"):
        read_items(cases / "1based.csv")
    renamed = (cases / "1based.csv").read_text().replace(",answer", ",answer_number")
    (tmp_path / "q.csv").write_text(renamed)
    assert [item.answer for item in read_items(tmp_path / "q.csv")] == [1, 0, 2]


def test_mmmu_joins_its_subjects_and_names_what_it_leaves_out(tmp_path, caplog):
    for subject in ("Art", "Math"):
        row = {
            "id": f"{subject}_1",
            "question": "Which is like <image 3>?",
            "options": "['<image 1>', 'neither']",
            **{"image_1": cell("red"), "image_2": None, "image_3": cell("blue")},
            "question_type": "multiple-choice",
        }
        essay = row | {"id": f"{subject}_2", "options": "[]", "question_type": "open"}
        for split, answer in (("validation", "B"), ("test", "?")):
            rows = [row | {"answer": answer}, essay | {"answer": "7"}]
            write(tmp_path / "MMMU" / subject / f"{split}-00000-of-00001.parquet", rows)
    art, math = read_items(tmp_path / "MMMU", "validation")
    assert (art.question, colours_of(art)) == ("Which is like <image 2>?", ["red", "blue"])
    assert (art.answer, math.categories) == (1, {"category": "Math"})
    assert "1 open questions are left out" in caplog.text
    assert [(i.answer, i.problem) for i in read_items(tmp_path / "MMMU")] == [(None, "")] * 2


def test_shards_join_but_two_versions_of_a_benchmark_do_not(tmp_path):
    row = {"question": "Q?", "A": "x", "B": "None", "C": "nan", "hint": "nan", "answer": "B"}
    for language in ("en", "cn"):
        for shard in range(2):
            name = f"{language}/dev-0000{shard}-of-00002.parquet"
            write(tmp_path / "b" / name, [row | {"index": shard, "image": cell("red")}])
    items = read_items(tmp_path / "b/en", "val")
    assert [(item.options, item.hint) for item in items] == [(("x", "None"), "")] * 2
    with pytest.raises(UserError, match="several sets"):
        read_items(tmp_path / "b", "dev")


@pytest.mark.parametrize(
    "text",
    [
        "Which?\nOptions: A: a, b and c., B: Vitamin A: none, C: nan",
        "Which?\nChoices:\n(A) a, b and c.\n(B) Vitamin A: none",
        "Which?\nA. a, b and c.\nB. Vitamin A: none",
    ],
)
def test_mmstar_lists_its_options_in_the_question(tmp_path, text):
    row = {"index": 0, "question": text, "image": png("red"), "answer": "B"}
    (item,) = read_items(write(tmp_path / "mmstar.parquet", [row]))
    assert (item.question, item.options) == ("Which?", ("a, b and c.", "Vitamin A: none"))
    assert colours_of(item) == ["red"]


def test_an_image_folder_may_have_pictures_as_options(tmp_path):
    row = {"file_name": "red.png", "question": "Alike?", "options": ["blue.png", "red.png"]}
    write(tmp_path / "set/test/metadata.jsonl", [row | {"answer": "1"}])
    for colour in ("red", "blue"):
        (tmp_path / f"set/test/{colour}.png").write_bytes(png(colour))
    (item,) = read_items(tmp_path / "set")
    assert (item.options, item.answer) == (("<image 2>", "<image 3>"), 1)
    assert colours_of(item) == ["red", "blue", "red"]


def test_no_picture_or_answer_goes_unread_in_silence(tmp_path, caplog):
    row = {"question": "Q?", "A": "x", "B": "y"}
    with pytest.raises(UserError, match='"figure" holds pictures'):
        read_items(write(tmp_path / "a.parquet", [row | {"figure": cell("red")}]))
    read_items(write(tmp_path / "b.tsv", [row | {"GT answer": "A"}]))
    assert '"GT answer" is not read' in caplog.text
    (item,) = read_items(write(tmp_path / "c.tsv", [row | {"question": "What is <image 1>?"}]))
    assert "no such picture" in item.problem


def test_a_tsv_cell_holds_a_large_picture_beside_a_question_of_two_lines(tmp_path):
    noise = np.random.default_rng(0).integers(0, 255, (400, 400, 3), np.uint8)
    Image.fromarray(noise).save(file := BytesIO(), "PNG")
    row = {
        "question": 'A "B"\nC?',
        "A": "x",
        "B": "y",
        "image": base64.b64encode(file.getvalue()).decode(),
    }
    (item,) = read_items(write(tmp_path / "a.tsv", [row]))
    assert (item.question, item.pictures[0].read_bytes()) == (row["question"], file.getvalue())


def test_ai2d_draws_the_letters_that_its_questions_name(tmp_path):
    entry = {"answerTexts": ["b", "a"], "correctAnswer": 1}
    asked = {"Plain?": entry, "Lettered?": entry | {"abcLabel": True}}
    label = {"rectangle": [[20, 20], [80, 50]], "replacementText": "A", "value": "root"}
    for folder, content in (
        ("questions", {"questions": asked}),
        ("annotations", {"text": {"T0": label}}),
    ):
        write(tmp_path / "ai2d" / folder / "1.png.jsonl", [content]).rename(
            tmp_path / "ai2d" / folder / "1.png.json"
        )
    (tmp_path / "ai2d/images").mkdir()
    Image.new("RGB", (100, 100), "red").save(tmp_path / "ai2d/images/1.png")
    plain, lettered = (Picture.open(item.pictures[0]) for item in read_items(tmp_path / "ai2d"))
    inside = {colour for _, colour in lettered.crop((22, 22, 78, 48)).image.getcolors()}
    assert len(plain.image.getcolors()) == 1
    assert {(255, 255, 255), (0, 0, 0)} <= inside and (255, 0, 0) not in inside


def test_mmbench_counts_a_question_once_and_scores_it_in_every_order(cli, tmp_path, monkeypatch):
    def likes_a(self, prompts, count):
        knows = ["barks" in str(each) and "B. dog" in str(each) for each in prompts]
        return [Scores(np.array([0.2, 0.8] if known else [0.8, 0.2])) for known in knows]

    monkeypatch.setattr(ScriptedModel, "score_letters", likes_a)
    rows = []
    for index, (verb, kind) in enumerate([("barks", "sound"), ("digs", "deed")]):
        row = {"index": index, "question": f"Which {verb}?", "A": "dog", "B": "cat", "answer": "A"}
        row |= {"category": kind, "image": base64.b64encode(png("red")).decode()}
        rows += [
            row,
            row | {"index": 10**6 + index, "A": "cat", "B": "dog", "answer": "B", "image": index},
        ]
    flags = ("--method", "mcp", "--json", *MODEL)
    for name, own, more in (("shipped", rows, ()), ("made", rows[::2], ("--circular",))):
        table = write(tmp_path / f"{name}.tsv", own)
        (metrics,) = cli("eval", "choice", table, "--out", tmp_path / name, *flags, *more).lines
        assert [metrics[key] for key in ("n", "accuracy", "circular_accuracy")] == [2, 1, 0.5]
        assert {k: v["n"] for k, v in metrics["by_category"].items()} == {"deed": 1, "sound": 1}
        assert "[picture]" in lines(tmp_path / name / "circular.jsonl")[0]["exchanges"][0]["prompt"]


@pytest.fixture
def pets(tmp_path):
    rows = [{"question": f"<i>{n}?", "choices": ["cat", "dog"], "answer": "A"} for n in range(8)]
    return write(tmp_path / "pets.jsonl", rows)


def test_models_share_a_paired_grid_and_a_broken_promise_is_told(cli, pets, tmp_path):
    models = "experiment.models=" + json.dumps(
        [{"use": "scripted", "prefers": {pet: 99}} for pet in ("dog", "cat")]
    )
    run = cli("eval", "choice", pets, "--out", tmp_path / "out", "--set", models, "--json")
    (metrics,) = run.lines
    assert [each["difference"] for each in metrics["comparisons"]] == [1]
    (warning,) = metrics["warnings"]
    assert "survived 0.0% of the time, under the 95%" in warning
    page = (tmp_path / "out/report.html").read_text()
    assert "survived 0.0%" in page and "Question: &lt;i&gt;0?\nChoices:" in page


def test_reasoning_is_kept_but_only_the_letter_after_it_is_graded(cli, pets, tmp_path):
    thought = "model.replies=['The answer is A.']"
    flags = ("--method", "conformal", "--scorer", "reasoning", *MODEL, "--set", thought)
    cli("eval", "choice", pets, "--out", tmp_path, "--limit", 1, *flags)
    (record,) = lines(tmp_path / "predictions.jsonl")
    first, second = record["exchanges"]
    assert (first["reply"], record["prediction"]) == ("The answer is A.", 1)
    assert "The answer is A.\nuser: So which option" in second["prompt"]


def test_fresh_asks_again_and_its_answers_replace_the_cached(cli, pets, tmp_path, monkeypatch):
    def accuracy(out, *flags):
        given = ("--out", tmp_path / out, "--json", "--method", "mcp", *MODEL, *flags)
        return cli("eval", "choice", pets, *given).lines[0]["accuracy"]

    assert accuracy("a") == 0
    changed = [Scores(np.array([0.9, 0.1]))]
    monkeypatch.setattr(ScriptedModel, "score_letters", lambda *_: changed)
    assert [accuracy("a"), accuracy("b"), accuracy("a", "--fresh"), accuracy("c")] == [0, 0, 1, 1]
    assert accuracy("a") == 1


def test_a_hub_data_set_is_read_by_name_and_only_its_split_is_fetched(tmp_path):
    row = {"question": "Which?", "choices": ["cat", "dog"], "answer": 1, "image": cell("red")}
    content = write(tmp_path / "rows.parquet", [row]).read_bytes()
    names = [
        "README.md",
        "load.py",
        *(f"data/{s}-00000-of-00001.parquet" for s in ("train", "test")),
    ]
    commit, fetched = "a" * 40, []

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            body = content
            if "/tree/" in self.path:
                entry = {"type": "file", "size": len(content), "oid": "b" * 40}
                body = json.dumps([entry | {"path": name} for name in names]).encode()
            elif self.path.startswith("/api/"):
                siblings = [{"rfilename": name} for name in names]
                body = json.dumps({"id": "lab/pets", "sha": commit, "siblings": siblings}).encode()
            else:
                fetched.append(self.path.partition(commit)[2])
            self.send_response(200 if "/lab/pets" in self.path else 404)
            headers = {"X-Repo-Commit": commit, "ETag": sha256(body).hexdigest()}
            for name, value in (headers | {"Content-Length": len(body)}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body * (self.command == "GET"))

        do_HEAD = do_GET

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        Thread(target=hub.serve_forever, daemon=True).start()
        own = {
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
            "HF_HOME": str(tmp_path / "hf"),
        }
        command = [
            sys.executable,
            "-m",
            "deixis",
            "eval",
            "choice",
            "lab/pets",
            "--out",
            "out",
            "--json",
            *MODEL,
        ]
        run = subprocess.run(
            command, cwd=tmp_path, env=os.environ | own, capture_output=True, text=True
        )
        hub.shutdown()
    assert run.returncode == 0, run.stderr
    assert [json.loads(run.stdout)[key] for key in ("accuracy", "n_with_picture")] == [1, 1]
    assert set(fetched) == {"/data/test-00000-of-00001.parquet"}


def test_three_formats_give_a_real_model_the_same_questions(cli, small_model, tmp_path):
    rows = [{"index": at, "question": ASKED, "answer": "ABCD"[at]} for at in (0, 2)]
    listed, keyed, options = {"choices": [*COLOURS]}, {}, dict(zip("ABCD", COLOURS, strict=True))
    shown = [COLOURS[row["index"]] for row in rows]
    pairs = [*zip(rows, shown, strict=True)]
    write(tmp_path / "q.parquet", [row | listed | {"image": cell(c)} for row, c in pairs])
    write(
        tmp_path / "q.tsv",
        [r | options | {"image": base64.b64encode(png(c)).decode()} for r, c in pairs],
    )
    for row, colour in pairs:
        (tmp_path / f"{colour}.png").write_bytes(png(colour))
        keyed[row["index"]] = row | listed | {"image": f"{colour}.png"}
    (tmp_path / "questions.json").write_text(json.dumps(keyed))
    seen = []
    for name in ("q.parquet", "q.tsv", "questions.json"):
        out = tmp_path / f"out-{name}"
        cli("eval", "choice", tmp_path / name, "--out", out, "--model", small_model, "--fresh")
        seen.append([(r["prediction"], r["exchanges"]) for r in lines(out / "predictions.jsonl")])
    assert seen[0] == seen[1] == seen[2]
    assert [prediction for prediction, _ in seen[0]] == [0, 2]
    assert seen[0][0][1][0]["reply"] == " A"
