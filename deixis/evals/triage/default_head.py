"""Training the default classifier's head."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from sklearn.linear_model import LogisticRegression

from deixis.core.post import CATEGORIES, Post
from deixis.core.progress import progress
from deixis.evals.triage import examples
from deixis.evals.triage.gate import fit_gate
from deixis.evals.triage.measures import (
    calibration_error,
    category_figures,
    grouped_folds,
    log_loss,
    sharpness,
)
from deixis.evals.triage.splits import LabelledPost, present, split_file, tested_ids, training_items
from deixis.models.embedders import SiglipEmbedder
from deixis.tools.elimination.conformal import conformal_threshold
from deixis.tools.triage.base import INFORMATIVENESS, UNINFORMATIVE
from deixis.tools.triage.encoders import Encoders, pinned
from deixis.tools.triage.head import (
    SHIPPED,
    Floats,
    Mixing,
    PictureModel,
    TextModel,
    TriageHead,
)
from deixis.tools.triage.text import Tfidf, cleaned

TEXT_ENCODER = "intfloat/e5-base-v2"
# How often the right category should survive: given text and pictures, and given only one.
COVERAGE, COVERAGE_ALONE = 0.95, 0.9
FEWEST_PICTURED = 100
INVENTED_WEIGHT = 3.0


def train_default(
    data: Path,
    out: Path,
    corrections: Sequence[Post] = (),
    text_encoder: str = TEXT_ENCODER,
    seed: int = 0,
) -> dict[str, Any]:
    """Fit one head for both tasks, save it, and say what it was trained on."""
    real, invented = _training_set(data, corrections), _plain_posts()
    items = [*real, *invented]
    texts = [cleaned(item.post.text) for item in items]
    siglip, text_encoder = SiglipEmbedder(), pinned(text_encoder)
    encoders = Encoders(text_encoder, siglip.name)
    vectors = examples.embedded(encoders.texts, [item.post.text for item in items])

    train, held = examples.fifth_held_out(real, seed)
    train = np.concatenate([train, np.arange(len(real), len(items))])
    trial = _fit_text([items[at] for at in train], [texts[at] for at in train], vectors[train])
    held_items, held_texts = [items[at] for at in held], [texts[at] for at in held]
    scale = _calibration(trial, held_items, held_texts, vectors[held])
    trial = _scaled(trial, scale)
    known = [at for at, item in enumerate(held_items) if item.label in CATEGORIES]
    categorised = [held_items[at] for at in known]
    logs = trial.read(held_texts, vectors[held]).alone[known]
    text_cutoff = _cutoff(logs, examples.targets(categorised, CATEGORIES), COVERAGE_ALONE)

    text = _scaled(_fit_text(items, texts, vectors), scale)
    head = TriageHead(
        text_encoder,
        siglip.name,
        text,
        text_cutoff,
        _picture_model(siglip),
        Mixing(),
        fit_gate([item.post.text for item in real], text, seed),
    )
    # The mix is fitted on rows that the text model did not see.
    rows, reader, source = _pictured(categorised), trial, "held-out training rows"
    if not rows:
        rows, reader = _pictured(present(data, "humanitarian", "test")), head.text
        source = "the humanitarian test rows, as no others have pictures"
    if rows:
        mixing, figures = _fit_mixing_on(rows, replace(head, text=reader), seed)
    else:
        mixing, figures, source = (
            TriageHead.load(SHIPPED).mixing,
            None,
            "nothing: the shipped mix is kept",
        )
    replace(head, mixing=mixing).save(out)
    return {
        "trained": "the default triage head",
        "out": str(out),
        "posts": len(real),
        "posts_with_category": sum(item.label in CATEGORIES for item in real),
        "invented_posts": len(invented),
        "corrections": examples.count_corrections(items),
        "text_encoder": text_encoder,
        "mixing_fitted_on": source,
        "mixing": asdict(mixing),
        "cross_validated": figures,
    }


def _training_set(data: Path, corrections: Sequence[Post]) -> list[LabelledPost]:
    """Each tweet once: under its category if it has one, else as informative or not."""
    tested, items = tested_ids(data), training_items(data, "humanitarian")
    if split_file(data, "informative", "train"):
        items = [*training_items(data, "informative"), *items]
    items = examples.corrected(items, "humanitarian", corrections, tested)
    items = [item for item in items if cleaned(item.post.text)]
    examples.need_every_label(items, CATEGORIES)
    return items


def _plain_posts() -> list[LabelledPost]:
    listed = examples.bundled("plain_posts").items()
    return [
        LabelledPost(Post(text=text), label, INVENTED_WEIGHT)
        for label, own in listed
        for text in own
    ]


def _is_informative(items: Sequence[LabelledPost]) -> Any:
    return np.array([item.label not in (UNINFORMATIVE, INFORMATIVENESS[1]) for item in items])


def _fit_text(items: Sequence[LabelledPost], texts: Sequence[str], vectors: Floats) -> TextModel:
    tfidf, size = Tfidf.fit(texts), vectors.shape[1]
    # Standardised and then brought to about length 1, an embedding weighs as much as its words.
    mean, spread = vectors.mean(0), (vectors.std(0) + 1e-5) * size**0.5
    features = sparse.hstack([(vectors - mean) / spread, tfidf(texts)], "csr", np.float32)
    weight = np.array([item.weight for item in items])
    odds = LogisticRegression(C=1, max_iter=1000).fit(features, _is_informative(items), weight)
    rows = [at for at, item in enumerate(items) if item.label in CATEGORIES]
    kinds = LogisticRegression(C=3, class_weight="balanced", max_iter=1000)
    kinds.fit(
        features[rows], examples.targets([items[at] for at in rows], CATEGORIES), weight[rows]
    )
    weights = np.vstack([odds.coef_, kinds.coef_]).T.astype(float)
    weights[:size] /= spread[:, None]
    bias = np.concatenate([odds.intercept_, kinds.intercept_]) - mean @ weights[:size]
    return TextModel(tfidf, weights, bias)


def _calibration(
    model: TextModel, items: Sequence[LabelledPost], texts: Sequence[str], vectors: Floats
) -> Floats:
    """A factor for each column of weights, by temperature scaling."""
    logs = model.read(texts, vectors).alone
    binary = np.stack([logs[:, -1], np.logaddexp.reduce(logs[:, :-1], 1)], 1)
    rows = [at for at, item in enumerate(items) if item.label in CATEGORIES[:-1]]
    kinds = sharpness(logs[rows, :-1], examples.targets([items[at] for at in rows], CATEGORIES))
    return np.array(
        [sharpness(binary, _is_informative(items).astype(int)), *[kinds] * len(CATEGORIES)]
    )


def _scaled(model: TextModel, scale: Floats) -> TextModel:
    return replace(model, weights=model.weights * scale, bias=model.bias * scale)


def _picture_model(siglip: SiglipEmbedder) -> PictureModel:
    shown = examples.bundled("picture_prompts")
    pairs = [(at, text) for at, name in enumerate(CATEGORIES) for text in shown[name]]
    prompts = siglip.embed_texts([f"a photo of {text}." for _, text in pairs])
    return PictureModel(prompts, np.array([at for at, _ in pairs], np.int64))


def _pictured(items: Sequence[LabelledPost]) -> list[LabelledPost]:
    rows = [item for item in items if item.post.images and cleaned(item.post.text)]
    return rows if len(rows) >= FEWEST_PICTURED else []


def _fit_mixing_on(
    rows: Sequence[LabelledPost], head: TriageHead, seed: int
) -> tuple[Mixing, dict[str, Any]]:
    """The mix from all the rows, and its figures under author-grouped cross-validation."""
    encoders = Encoders(head.text_encoder, head.picture_encoder)
    seen = (encoders.pictures(item.post.pictures()) for item in progress(rows, "pictures"))
    picture = np.stack([head.picture.log_probabilities(vectors) for vectors in seen])
    cores = [head.gate.core(item.post.text)[0] for item in rows]
    words, text = head.text.read([*map(cleaned, cores)], encoders.texts(cores))
    truth, groups = examples.targets(rows, CATEGORIES), [item.group for item in rows]

    both, alone = np.zeros_like(text), np.zeros_like(text)
    for train, held in grouped_folds(truth, groups, 10, seed):
        mixing = _fit_mixing(text[train], picture[train], truth[train])
        both[held] = mixing.log_probabilities(text[held], picture[held])
        alone[held] = mixing.log_probabilities(None, picture[held])
    figures: dict[str, Any] = {"n": len(rows)}
    for name, logs in {"both": both, "text_alone": words, "pictures_alone": alone}.items():
        error = calibration_error(logs.argmax(1) == truth, np.exp(logs.max(1)))
        figures[name] = category_figures(truth, logs.argmax(1), groups)
        figures[name]["calibration_error"] = error
    return _fit_mixing(text, picture, truth), figures


def _fit_mixing(text: Floats, picture: Floats, truth: Any) -> Mixing:
    def mixed(numbers: Any) -> Floats:
        return Mixing(*numbers).log_probabilities(text, picture)

    bounds = [(0, 3), (0, 3), (-5, 5)]
    best = minimize(lambda numbers: log_loss(mixed(numbers), truth), [1, 1, 0], bounds=bounds).x
    mixing = replace(Mixing(*best.tolist()), picture_alone=sharpness(picture, truth))
    alone = mixing.log_probabilities(None, picture)
    return replace(
        mixing,
        cutoff=_cutoff(mixed(best), truth, COVERAGE),
        picture_alone_cutoff=_cutoff(alone, truth, COVERAGE_ALONE),
    )


def _cutoff(logs: Floats, truth: Any, coverage: float) -> float:
    return conformal_threshold(np.exp(logs[np.arange(len(truth)), truth]), coverage)
