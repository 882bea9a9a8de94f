"""Measuring triage on calls for help, on other disasters' tweets, and on written posts."""

import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import f1_score

from deixis.core.execution import Executor
from deixis.core.files import write_atomically
from deixis.core.post import Post
from deixis.core.progress import progress
from deixis.core.signals import NEEDS, URGENT, name_key
from deixis.evals.report import Report
from deixis.evals.runner import write_metrics
from deixis.evals.statistics import bootstrap_interval, proportion_interval
from deixis.evals.triage.measures import RESAMPLES, auc
from deixis.evals.triage.messages import Message
from deixis.graphs.triage import Triage
from deixis.graphs.triage_many import Outcome, triage_posts
from deixis.tools.triage.gazetteer import kilometres

Pair = tuple[Message, Outcome]
Figure = tuple[float, Any, int]
"""A value, its 95% interval, and n."""


def evaluate_messages(
    graph: Triage, messages: Sequence[Message], out: Path, executor: Executor | None = None
) -> dict[str, Any]:
    # Without the store, so that neither its places nor its lessons sway a figure.
    posts = [
        Post(id=str(at), text=each.text, event=f"{each.source} {each.event}")
        for at, each in enumerate(messages)
    ]
    results = progress(
        triage_posts(graph.replaced(store=None), posts, executor), "Triaging", len(posts)
    )
    pairs = [(message, outcome) for message, (_, outcome) in zip(messages, results, strict=True)]
    by_source = defaultdict(list)
    for pair in pairs:
        by_source[pair[0].source].append(pair)
    figures = {
        f"{source}.{name}": figure
        for source, own in by_source.items()
        for name, figure in MEASURES[source](own).items()
        if figure[2] and not np.isnan(figure[0])
    }
    rows = (
        {
            "source": m.source,
            "truth": m.traits,
            "status": o.status,
            "informative_probability": o.informative_probability,
            **o.signals.summary(),
        }
        for m, o in pairs
    )
    write_atomically(out / "predictions.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    report = Report("Triage: messages")
    report.table(
        "Figures",
        [
            {"figure": k, "value": v, "95% interval": span, "n": n}
            for k, (v, span, n) in figures.items()
        ],
    )
    report.save(out)
    values, intervals, counts = (
        {name: each[at] for name, each in figures.items()} for at in range(3)
    )
    return write_metrics(out, {"n": len(pairs), **values, "intervals": intervals, "counts": counts})


def _share(hits: Sequence[Any]) -> Figure:
    count = sum(map(bool, hits))
    return (
        (count / len(hits), proportion_interval(count, len(hits)), len(hits))
        if hits
        else (0, None, 0)
    )


def _resampled(statistic: Callable[..., float], *columns: Sequence[Any]) -> Figure:
    if not columns[0]:
        return 0, None, 0
    arrays = [np.array(each) for each in columns]
    return (
        statistic(*arrays),
        bootstrap_interval(statistic, *arrays, resamples=RESAMPLES),
        len(arrays[0]),
    )


def _ranking(pairs: Sequence[Pair], trait: str) -> Figure:
    known = [(m.traits[trait], o.signals.urgency) for m, o in pairs if trait in m.traits]
    return _resampled(auc, [truth for truth, _ in known], [score for _, score in known])


def _f1(truth: Any, said: Any) -> float:
    """Over several labels, their mean."""
    return float(
        f1_score(truth, said, average="macro" if truth.ndim > 1 else "binary", zero_division=0)
    )


def _informative(outcome: Outcome) -> bool | None:
    return outcome.label.informative if outcome.label else None


def _requests(pairs: Sequence[Pair], needs: Sequence[str] = NEEDS[:3]) -> dict[str, Figure]:
    asks = [m.traits["request"] for m, _ in pairs]
    truth = [[m.traits[need] for need in needs] for m, _ in pairs]
    return {
        "request_auc": _ranking(pairs, "request"),
        "request_f1": _resampled(_f1, asks, [o.signals.request for _, o in pairs]),
        "requests_set_aside": _share(
            [_informative(o) is False for m, o in pairs if m.traits["request"]]
        ),
        "others_set_aside": _share(
            [_informative(o) is False for m, o in pairs if not m.traits["request"]]
        ),
        "needs_f1": _resampled(
            _f1, truth, [[need in o.signals.needs for need in needs] for _, o in pairs]
        ),
        **_doubt(pairs),
    }


def _doubt(pairs: Sequence[Pair]) -> dict[str, Figure]:
    return {"unsure": _share([o.status == "unsure" for _, o in pairs])}


def _informativeness(pairs: Sequence[Pair]) -> dict[str, Figure]:
    def ranked(own: Sequence[Pair]) -> Figure:
        chances = [
            0.5 if o.informative_probability is None else o.informative_probability for _, o in own
        ]
        return _resampled(auc, [m.traits["informative"] for m, _ in own], chances)

    return {
        "informative_auc": ranked(pairs),
        "informative_auc_not_english": ranked([p for p in pairs if p[1].signals.language != "en"]),
        "informative_set_aside": _share(
            [_informative(o) is False for m, o in pairs if m.traits["informative"]]
        ),
        "others_set_aside": _share(
            [_informative(o) is False for m, o in pairs if not m.traits["informative"]]
        ),
        **_doubt(pairs),
    }


def _places(pairs: Sequence[Pair]) -> dict[str, Figure]:
    """A name counts only if it is the whole of the labelled one, letter case and marks aside."""
    right, both, near, wrong = [], [], [], []
    for message, outcome in (pair for pair in pairs if pair[0].spans is not None):
        said = {name_key(each.name): each.point for each in outcome.signals.places}
        truth = set(map(name_key, message.names))
        right.append(2 * len(truth & said.keys()))
        both.append(len(truth) + len(said))
        for place in message.points:
            point = said.get(name_key(place.name))
            distance = kilometres([point], [place.point])[0, 0] if point and place.point else np.inf
            near.append(distance <= 50)
            wrong += [distance > 500] if point else []
    return {
        "place_f1": _resampled(lambda a, b: float(a.sum() / max(b.sum(), 1)), right, both),
        "placed_within_50_km": _share(near),
        "placed_over_500_km_off": _share(wrong),
    }


def _tweets(pairs: Sequence[Pair]) -> dict[str, Figure]:
    agreed = [o.label and o.label.category == m.category for m, o in pairs if m.category]
    return {
        "urgent_needs_auc": _ranking(pairs, "lack"),
        "category": _share(agreed),
        **_places(pairs),
        **_doubt(pairs),
    }


def _written(pairs: Sequence[Pair]) -> dict[str, Figure]:
    def of(*kinds: str) -> list[Outcome]:
        return [outcome for message, outcome in pairs if message.kind in kinds]

    return {
        **_requests(pairs, NEEDS),
        "danger_over_plea_auc": _ranking([p for p in pairs if p[0].traits["request"]], "danger"),
        "danger_marked_urgent": _share([o.signals.urgency >= URGENT for o in of("danger")]),
        "appeals_taken_for_pleas": _share([o.signals.request for o in of("appeal")]),
        "called_off": _share([o.signals.resolved for o in of("safe")]),
        "pleas_taken_as_called_off": _share([o.signals.resolved for o in of("danger", "plea")]),
        **_places(pairs),
    }


MEASURES: dict[str, Callable[[Sequence[Pair]], dict[str, Figure]]] = {
    "sms": _requests,
    "sms_as_sent": _requests,
    "crisislex": _informativeness,
    "humaid": _tweets,
    "written": _written,
}
