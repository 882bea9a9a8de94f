"""Posts and cases as Excel, CSV or GeoJSON."""

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from io import TextIOWrapper
from typing import IO, Any

from deixis.core.case import Case
from deixis.core.csv_writing import write_csv
from deixis.core.errors import UserError, suggest
from deixis.core.post import Label, Post
from deixis.core.rows import column_key
from deixis.core.signals import Signals
from deixis.core.workbooks import write_workbook
from deixis.memory.phones import Masking
from deixis.memory.store import Filter, Store

MEDIA_TYPES = {
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "csv": "text/csv",
    "geojson": "application/geo+json",
}
IMPORTED = " (imported)"
"""Ends the heading of a post's further column, if the table has one of that name."""
SIGNALS = ("urgency", "request", "needs", "places", "place_lat", "place_lon", "language")
LEADING = ("id", "author", "time", "event", "text", "category", "informative", "status", "source")
HANDLING = ("case", "state", "assignee", "corrected")


def with_label(post: Post) -> dict[str, Any]:
    """A post's summary with its label's standing, as the page and a table both give it."""
    label = post.label or Label(category="", status="")
    return post.summary() | {
        "informative": label.informative,
        "status": label.status,
        "source": label.source if post.label else "",
        "feed": post.source,
        "probabilities": {name: round(each, 4) for name, each in label.probabilities.items()},
    }


def cells_of(post: Post) -> dict[str, Any]:
    """A post under the headings of a table."""
    cells, said = with_label(post) | vars(post.handling), post.signals or Signals()
    spot = next((place.point for place in said.places if place.point), (None, None))
    cells["corrected"] = json.dumps(post.handling.corrected) if post.handling.corrected else ""
    cells |= {f"p_{name}": each for name, each in cells.pop("probabilities").items()}
    if post.signals:
        cells |= {"urgency": round(said.urgency, 4), "needs": ", ".join(said.needs)}
        cells |= {
            "places": "; ".join(p.name for p in said.places),
            "place_lat": spot[0],
            "place_lon": spot[1],
        }
    return cells


def further_columns(posts: Iterable[Post], header: Sequence[str]) -> dict[str, str]:
    """The names of some posts' further columns, each with a heading that the table lacks."""
    taken = set(map(column_key, header))
    names = dict.fromkeys(name for post in posts for name in post.extra)
    return {name: name + IMPORTED * (column_key(name) in taken) for name in names}


def write_table(
    file: IO[bytes], kind: str, header: Sequence[str], rows: Iterable[Sequence[Any]]
) -> None:
    if kind == "xlsx":
        write_workbook(file, header, rows)
    else:
        text = TextIOWrapper(file, "utf-8-sig", newline="", write_through=True)
        write_csv(text, header, rows)
        text.detach()


def export(
    file: IO[bytes],
    kind: str,
    store: Store,
    where: Filter,
    categories: Sequence[str],
    phones: bool = False,
) -> None:
    """In the queue's order: a row for each post, or in GeoJSON a feature for each case."""
    if kind not in MEDIA_TYPES:
        raise UserError(f'An export cannot be "{kind}". {suggest(kind, MEDIA_TYPES)}')
    hide, cases = Masking(), partial(store.cases.each, where)

    def shown() -> Iterator[Case]:
        for case in cases():
            yield case if phones else Case(tuple(map(hide, case.posts)))

    if kind == "geojson":
        file.write(b'{"type": "FeatureCollection", "features": [\n')
        for at, case in enumerate(shown()):
            file.write((",\n" * bool(at) + json.dumps(_feature(case), ensure_ascii=False)).encode())
        file.write(b"\n]}\n")
        return
    header = [*LEADING, *(f"p_{name}" for name in categories), "feed", *SIGNALS, *HANDLING]
    further = further_columns((post for case in cases() for post in case.posts), header)
    rows = (
        [*map(cells_of(post).get, header), *map(post.extra.get, further)]
        for case in shown()
        for post in case.posts
    )
    write_table(file, kind, [*header, *further.values()], rows)


def _feature(case: Case) -> dict[str, Any]:
    """A case with no known point has no geometry, and is still there."""
    spot, first = case.spot, cells_of(case.posts[0])
    own = {name: first.get(name) for name in ("author", "time", "event", "category", "language")}
    own |= {name: getattr(case, name) for name in ("id", "state", "assignee")}
    own |= {"urgency": round(case.urgency, 4), "needs": ", ".join(case.needs)}
    own |= {"places": "; ".join(each.name for each in case.places), "placed_at": spot and spot.name}
    own |= {
        "posts": ", ".join(p.id for p in case.posts),
        "text": "\n".join(p.text for p in case.posts),
    }
    geometry = spot and {"type": "Point", "coordinates": [spot.lon, spot.lat]}
    return {"type": "Feature", "geometry": geometry, "properties": own}
