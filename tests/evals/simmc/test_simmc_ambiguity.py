import json


def test_a_trained_head_is_measured_on_the_labelled_turns(cli, made_up, tmp_path):
    head, out = tmp_path / "head", tmp_path / "out"
    (summary,) = cli("train", "ambiguity", made_up, "--out", head, "--json").lines
    assert summary["turns"] == {"train": 120, "dev": 20}
    flags = ["--set", f"ambiguity.head={head}", "--json"]
    (metrics,) = cli("eval", "ambiguity", made_up, "--out", out, *flags).lines
    assert (metrics["n"], metrics["accuracy"]) == (16, 1)
    sent = json.loads((out / "dstc10-simmc-devtest-pred-subtask-1.json").read_text())
    assert sent[0] == {
        "dialog_id": 70,
        "predictions": [
            {"turn_id": 1, "disambiguation_label": True},
            {"turn_id": 3, "disambiguation_label": False},
        ],
    }


def test_withheld_labels_are_predicted_but_not_scored(cli, data, predictions, tmp_path):
    flags = ["--split", "teststd", "--limit", 20, "--json"]
    (metrics,) = cli("eval", "ambiguity", data / "simmc2", "--out", tmp_path, *flags).lines
    assert (metrics["n"], metrics["accuracy"]) == (20, None)
    assert {each["prediction"] for each in predictions(tmp_path).values()} == {0, 1}


def test_the_shipped_head_keeps_its_quality(cli, data, tmp_path):
    (metrics,) = cli("eval", "ambiguity", data / "simmc2", "--out", tmp_path, "--json").lines
    assert metrics["n"] == 483
    assert metrics["accuracy"] > 0.9
