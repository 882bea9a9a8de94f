import json
from dataclasses import replace

import pytest

import deixis
from deixis import UserError
from deixis.core.post import CATEGORIES, Post
from deixis.evals.triage.splits import read_split, training_items
from deixis.models.heads import SavedHead
from deixis.tools.triage.head import TriageHead

SMALL = ("--text-encoder", "sentence-transformers/all-MiniLM-L6-v2")


def test_no_test_tweet_of_either_task_is_trained_on(crisismmd):
    for task, count in [("humanitarian", 50), ("informative", 70)]:
        items = training_items(crisismmd, task)
        assert len(items) == count
        assert not any("leaked" in item.post.text for item in items)


def test_any_file_of_the_data_set_finds_the_rest(crisismmd):
    for file in [*crisismmd.rglob("*.tsv"), crisismmd / "authors.csv"]:
        assert len(read_split(file)) == 60


def test_a_wrong_label_is_reported_by_line(tmp_path):
    (tmp_path / "own.csv").write_text("id,text,label\n1,a,Not Humanitarian\n2,b,floods\n")
    with pytest.raises(UserError, match=r'line 3.*"floods"'):
        read_split(tmp_path / "own.csv")


def test_official_splits_have_their_published_sizes(data):
    items = read_split(data / "crisismmd")
    assert len(items) == sum(bool(item.post.images and item.post.author) for item in items) == 669


def test_training_learns_from_corrections(cli, crisismmd, store, tmp_path):
    tested = read_split(crisismmd)[0].post
    store.add([replace(tested, images=())])
    store.add(Post(id=f"c{at}", text=f"pizza for shelter {at}") for at in range(4))
    for id in [tested.id, "c0", "c1", "c2", "c3"]:
        store.correct(id, CATEGORIES[2])
    summary = cli("train", "humanitarian", crisismmd, "--out", tmp_path, *SMALL, "--json").lines[0]
    assert (summary["posts"], summary["corrections"]) == (74, 4)
    assert "leaked" not in TriageHead.load(tmp_path).text.tfidf.terms
    graph = deixis.load("triage", classifier={"head": tmp_path})
    assert graph.invoke({"text": "pizza for shelter"})["decision"].answer == CATEGORIES[2]
    assert graph.invoke({"text": "pizza selfie concert"})["decision"].answer == CATEGORIES[4]


def test_fusion_answers_each_row_by_a_fold_that_never_saw_its_author(cli, crisismmd, cnn, tmp_path):
    flags = ("--method", "fusion", "--folds", 2, "--cnn", cnn, "--json", "--out", tmp_path)
    metrics = cli("eval", "humanitarian", crisismmd, *flags).lines[0]
    assert metrics["weighted_f1"] > 0.7
    assert "cross-validation" in metrics["note"]
    held_out, items = (
        SavedHead.read(tmp_path / "head", "fusion").about["held_out"],
        read_split(crisismmd),
    )
    assert len({(item.group, held_out[item.id]) for item in items}) == len({x.group for x in items})

    graph = deixis.load("triage", classifier={"use": "fusion", "head": tmp_path / "head"})
    ids = {fold: id for id, fold in held_out.items()}
    first, second, neither = (
        graph.invoke({"id": id, "images": items[0].post.images})["decision"].probabilities
        for id in (ids[0], ids[1], "new")
    )
    assert first != second
    assert neither == pytest.approx({k: (first[k] + second[k]) / 2 for k in first})


def test_fine_tuning_changes_both_encoders(cli, crisismmd, cnn, tmp_path):
    from safetensors.numpy import load_file

    from deixis.models.hub import snapshot

    rows = [
        {"id": x.id, "text": x.post.text, "label": x.label, "image": str(x.post.images[0])}
        for x in read_split(crisismmd)[:25]
    ]
    rows = [row if at < 6 else {**row, "image": ""} for at, row in enumerate(rows)]
    (tmp_path / "own.jsonl").write_text("\n".join(map(json.dumps, rows)))
    out, flags = tmp_path / "out", ("--method", "fusion", "--finetune", 1, "--cnn", cnn, *SMALL)
    cli("train", "humanitarian", tmp_path / "own.jsonl", "--out", out, *flags)
    for folder, name, key in [
        ("picture0", cnn, "conv1.weight"),
        ("text0", SMALL[1], "encoder.layer.0.output.dense.weight"),
    ]:
        tuned, first = (
            load_file(f / "model.safetensors")[key] for f in (out / folder, snapshot(name))
        )
        assert 0 < abs(tuned - first).max() < 0.01
    graph = deixis.load("triage", classifier={"use": "fusion", "head": out})
    assert graph.invoke({"text": "bridge", "image": rows[0]["image"]})["label"]
