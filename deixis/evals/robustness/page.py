"""The robustness report."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from tabulate import tabulate

from deixis.evals.report import Card, Report, shown
from deixis.evals.robustness.examples import LabelledText
from deixis.evals.robustness.metrics import Pair
from deixis.evals.robustness.sets import ORIGINAL, Variant
from deixis.evals.runner import Record
from deixis.tools.perturbations.text import highlighted

TITLES = {"macro_f1": "macro F1", "weighted_f1": "weighted F1", "accuracy": "accuracy"}


def summary_rows(metrics: Record, metric: str) -> list[dict[str, str]]:
    """For each system: a metric on the originals, and its relative change under each kind."""
    chance = metrics["random"]
    rows = [
        {
            "system": name,
            TITLES[metric]: f"{shown(system[metric])} ({shown(system['intervals'][metric])})",
            **{
                kind: _change(under["change"][metric], under["intervals"]["change"][metric])
                for kind, under in system["perturbed"].items()
            },
            "flips": _percent(system["flip_rate"]),
            "failures": _percent(system["failure_rate"]),
        }
        for name, system in metrics["systems"].items()
    ]
    guess = {TITLES[metric]: shown(chance[metric]), "flips": _percent(chance["flip_rate"])}
    return [*rows, dict.fromkeys(rows[0], "") | {"system": "random guess", **guess}]


def generation_rows(counts: Record) -> list[dict[str, str]]:
    return [
        {
            "kind": kind,
            "passed": f"{each['passed']} of {each['n']}",
            "rate": f"{shown(each['pass_rate'])} ({shown(each['interval'])})",
            "failures": " ".join(f"{why} ({times})" for why, times in each["failures"].items()),
        }
        for kind, each in counts.items()
    ]


def text_table(rows: list[dict[str, str]]) -> str:
    return tabulate(rows, headers="keys", tablefmt="github", disable_numparse=True)


def summary_text(metrics: Record, metric: str) -> str:
    """The report's main table, for a terminal."""
    counts = metrics["perturbations"].items()
    passed = ", ".join(f"{kind} {each['passed']} of {each['n']}" for kind, each in counts)
    return "\n".join(
        [text_table(summary_rows(metrics, metric)), _sample(metrics), f"Usable: {passed}."]
    )


def _sample(metrics: Record) -> str:
    absent = metrics.get("not_in_table")
    return f"{metrics['n']:,} examples" + (f"; the table lacks {absent:,} more." if absent else ".")


def write_report(
    out: Path,
    metrics: Record,
    examples: Sequence[LabelledText],
    variants: Sequence[Variant],
    pairs: Mapping[str, Mapping[str, list[Pair]]],
) -> None:
    report = Report("Robustness")
    report.text(
        f"{_sample(metrics)} Under each perturbation is the relative change from the same "
        "examples' originals, with its paired 95% interval. A flip is any change of answer. A "
        "failure is a refusal, an unreadable answer or an error, and counts as wrong."
    )
    for metric in reversed(TITLES) if metrics["task"] == "choice" else TITLES:
        report.table(TITLES[metric][0].upper() + TITLES[metric][1:], summary_rows(metrics, metric))
    report.table("Flips and failures", _flip_rows(metrics))
    report.table("F1 by class", _class_rows(metrics))
    report.table("Perturbations", generation_rows(metrics["perturbations"]))
    for name, by_kind in pairs.items():
        if cards := _flip_cards(by_kind):
            report.cards(f"Flipped by {name}", cards)
        answers = [pair for each in by_kind.values() for pair in each]
        if failed := [_failure_card(pair) for pair in answers if pair.after.get("detail")]:
            report.cards(f"Not answered by {name}", failed)
    by_id = {example.id: example for example in examples}
    if failed := [
        Card(
            f"{v.id}: {v.kind}",
            by_id[v.id].pictures[:1],
            {"Text": by_id[v.id].text, "Why": v.detail},
        )
        for v in variants
        if not v.text
    ]:
        report.cards("Failed perturbations", failed, picture_size=160)
    report.save(out)


def _flip_rows(metrics: Record) -> list[Record]:
    return [
        {
            "system": name,
            "kind": kind,
            "n": under["n"],
            "flips": under["flips"],
            "flip rate": under["flip_rate"],
            "interval": under["intervals"]["flip_rate"],
            "failure rate": under["failure_rate"],
        }
        for name, system in metrics["systems"].items()
        for kind, under in system["perturbed"].items()
    ]


def _class_rows(metrics: Record) -> list[Record]:
    return [
        {
            "system": name,
            "class": f"option {int(label) + 1}" if metrics["task"] == "choice" else label,
            "n": clean["n"],
            ORIGINAL: clean["f1"],
            **{
                kind: under["per_class"].get(label, {}).get("f1")
                for kind, under in system["perturbed"].items()
            },
        }
        for name, system in metrics["systems"].items()
        for label, clean in system["per_class"].items()
    ]


def _flip_cards(by_kind: Mapping[str, list[Pair]]) -> list[Card]:
    """A card for each example, with every perturbation that flipped it."""
    flips: dict[str, list[Pair]] = {}
    for pairs in by_kind.values():
        for pair in pairs:
            if pair.flipped:
                flips.setdefault(pair.example.id, []).append(pair)
    cards = []
    for pairs in flips.values():
        example, before, _ = pairs[0]
        lines: dict[str, str | Sequence[tuple[str, bool]]] = {
            "Right answer": example.named(example.label),
            f"Original: {example.named(before['prediction'])}": example.text,
        }
        for _, _, after in pairs:
            heading = f"{after['kind']}: {example.named(after['prediction'])}"
            lines[heading] = highlighted(example.text, after["text"])
        cards.append(Card(example.id, example.pictures[:4], lines))
    return cards


def _failure_card(pair: Pair) -> Card:
    after = pair.after
    lines = {"Text": after["text"], after["status"].title(): after["detail"]}
    return Card(f"{pair.example.id}: {after['kind']}", (), lines)


def _percent(value: float | None) -> str:
    return shown(None) if value is None else f"{value:.1%}"


def _change(value: float | None, interval: Sequence[float | None]) -> str:
    if value is None:
        return shown(None)
    low, high = interval
    if low is None or high is None:
        return f"{value:+.1%}"
    return f"{value:+.1%} ({low * 100:+.1f} to {high * 100:+.1f})"
