import json

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import deixis
from deixis import ScriptedModel, SetupError
from deixis.core.post import Post
from deixis.evals.triage.history_data import Corpus, read_annotations
from deixis.evals.triage.history_report import _auc
from deixis.tools.triage.history_features import read_glove

WITH_HISTORY = ["mean", "lstm", "bilstm", "attention"]


def settings(**values):
    return [x for k, v in values.items() for x in ("--set", f"experiment.{k}={v}")]


def test_a_post_is_informative_if_its_text_or_any_picture_is(tmp_path):
    rows = ["tweet_id\ttweet_text\ttext_info\timage_info"]
    rows += ["1\ta\tnot_informative\tnot_informative", "1\ta\tnot_informative\tinformative"]
    rows += ["2\tb\tinformative\tnot_informative", "3\tc\tnot_informative\tnot_informative"]
    (tmp_path / "x_final_data.tsv").write_text("\n".join(rows))
    assert Corpus.of(read_annotations(tmp_path), [], 5).truth.tolist() == [1, 1, 0]


@pytest.mark.parametrize("method", ["post", *WITH_HISTORY])
def test_only_history_models_learn_a_label_that_lies_in_the_history(method):
    from deixis.models.post_networks import HistoryNetwork, Threads, fit

    random = np.random.default_rng(0)
    truth = random.integers(2, size=200)
    # Post 0 says nothing. Posts 1 and 2 differ only in their pictures.
    pictures = [np.zeros((0, 2), "f4"), np.float32([[1, 0]]), np.float32([[0, 1], [0, 1]])]
    rows = [[1 + label] * random.integers(1, 4) + [0] for label in truth]
    threads = Threads(np.ones((3, 2), "f4"), pictures, rows)
    network = fit(
        lambda: HistoryNetwork(method, 2, 2, 16, 0.0),
        lambda network, batch: network(threads, batch),
        truth,
        np.ones(200),
        epochs=12,
        rate=0.03,
        batch_size=50,
        seed=0,
    )
    logits = network(threads, range(200)).detach().numpy()
    right = (logits.argmax(1) == truth).mean()
    assert right < 0.6 if method == "post" else right == 1
    alone = [network(threads, [at]).detach().numpy()[0] for at in range(10)]
    assert np.allclose(alone, logits[:10], atol=1e-4)


def test_auc_over_trials_is_the_mean_of_scikit_learns():
    random = np.random.default_rng(0)
    truth, trials = random.integers(2, size=50), random.random((50, 3)).round(1)
    assert _auc(truth, trials) == pytest.approx(
        np.mean([roc_auc_score(truth, t) for t in trials.T])
    )


def test_word_vectors_are_read_as_they_are_published(tmp_path):
    (tmp_path / "a.txt").write_text("2 2\r\nflood 1 2 \r\n\r\n. . . 3 4\r\n")
    vectors = {word: row.tolist() for word, row in read_glove(tmp_path / "a.txt").items()}
    assert vectors == {"flood": [1, 2], ". . .": [3, 4]}
    (tmp_path / "b.txt").write_text("flood 1 2\nfire 1\n")
    with pytest.raises(SetupError, match="line 2"):
        read_glove(tmp_path / "b.txt")


def test_the_study_runs_every_part_on_unseen_authors(
    cli, crisismmd, glove, cnn, tmp_path, monkeypatch
):
    monkeypatch.setattr("deixis.evals.triage.history_report.RESAMPLES", 20)
    flags = settings(features="classic", glove=glove, picture_encoder=cnn, methods="[post, mean]")
    flags += [*settings(candidates=2, folds=2, trials=1), "--json", "--out", tmp_path]
    metrics = cli("eval", "informativeness", crisismmd, "--method", "history", *flags).lines[0]
    assert metrics["accuracy"] > 0.9
    studies = [run["study"] for run in metrics["runs"]]
    assert studies == [s for s in ("per_event", "balanced", "left_out", "pictures") for _ in "1234"]
    assert metrics["by_history_length"][0]["guess from the prior"] < 0.8
    assert "data:image/png" in (tmp_path / "report.html").read_text()
    first = json.loads((tmp_path / "runs.jsonl").read_text().splitlines()[0])
    event = [item for item in read_annotations(crisismmd) if item.post.event == first["cell"]]
    assert not {item.group for item in event if item.id not in first["ids"]} & set(first["groups"])


def test_a_trained_history_model_decides_in_the_graph(cli, crisismmd, glove, tmp_path):
    flags = [*settings(features="classic", glove=glove, candidates=0), "--json", "--out", tmp_path]
    summary = cli("train", "informativeness", crisismmd, "--method", "attention", *flags).lines[0]
    assert summary["posts"] == 220
    graph = deixis.load(
        "triage",
        graph={"use": "triage", "informativeness": {"use": "history", "head": tmp_path}},
        classifier="zero_shot",
        model=ScriptedModel(),
    )

    def odds(text, *earlier):
        history = [Post(author="ana", text=said) for said in earlier]
        out = graph.invoke({"text": text, "author": "ana", "earlier": history})
        return out["informative_probability"]

    assert odds("pizza selfie concert") < 0.5 < odds("bridge roof collapsed")
    assert odds("pizza selfie concert") != odds("pizza selfie concert", "bridge roof collapsed")
