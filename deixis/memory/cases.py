"""A store's cases: the queue, and every change that anyone makes to it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, Row, func, select, tuple_

from deixis.core.case import TRIAGE, Case, Change
from deixis.core.errors import UserError, suggest
from deixis.core.post import MAX_NAME, OPEN, STATES, Label
from deixis.core.rows import as_text
from deixis.core.signals import Signals, name_key
from deixis.memory.conditions import conditions, micros, timed
from deixis.memory.forwarding import original
from deixis.memory.record import Record, chunks, counting, label_columns, label_of
from deixis.memory.schema import about, changes, posts, tags
from deixis.memory.store import EVERYTHING, Facet, Filter

Position = tuple[float, str]
"""A case's rank and id, by which a page goes on where the last one ended."""
ORDER = (posts.c.rank.desc(), posts.c.case_id.desc())


class Stale(UserError):
    """Someone else changed a case first."""


@dataclass(frozen=True)
class Casebook:
    record: Record

    def revision(self) -> int:
        """Grows with every write to the store, from any process."""
        with self.record.reading() as db:
            return db.scalar(select(about.c.revision)) or 0

    def queue(
        self, where: Filter = EVERYTHING, limit: int | None = None, after: Position | None = None
    ) -> list[Case]:
        """Most urgent first. A case passes if each condition holds for some post of it."""
        with self.record.reading() as db:
            ids = db.scalars(_passing(where, after).order_by(*ORDER).limit(limit)).all()
            return self._load(db, ids)

    def each(self, where: Filter = EVERYTHING) -> Iterator[Case]:
        """The queue as it stands now, read a part at a time."""
        with self.record.reading() as db:
            ids = db.scalars(_passing(where).order_by(*ORDER)).all()
        for chunk in chunks(ids):
            with self.record.reading() as db:
                found = self._load(db, chunk)
            yield from found

    def count(self, where: Filter = EVERYTHING, after: Position | None = None) -> int:
        passing = _passing(where, after).subquery()
        with self.record.reading() as db:
            return db.scalar(select(func.count()).select_from(passing)) or 0

    def counts(self, by: Facet, where: Filter = EVERYTHING, limit: int = 200) -> dict[str, int]:
        """How many cases have each value, most first. A case may have several, or none."""
        cases = func.count(posts.c.case_id.distinct())
        query = counting(by, cases).where(*_case_conditions(where))
        with self.record.reading() as db:
            rows = db.execute(query.order_by(cases.desc()).limit(limit + 1)).all()
        return {value: n for value, n in sorted(rows, key=lambda row: (-row[1], row[0])) if value}

    def of(self, ids: Sequence[str]) -> list[Case]:
        """The cases of some posts, each once."""
        own = [post.handling.case for post in self.record.get(ids)]
        with self.record.reading() as db:
            return self._load(db, list(dict.fromkeys(own)))

    def changes(
        self,
        where: Filter = EVERYTHING,
        since: datetime | None = None,
        before: datetime | None = None,
    ) -> list[Change]:
        """What was changed in a period, of the cases that pass a filter, oldest first."""
        query = select(changes).join(posts, posts.c.id == changes.c.post)
        query = query.where(changes.c.time >= micros(since), *_case_conditions(where))
        query = query.where(changes.c.time < micros(before)) if before else query
        with self.record.reading() as db:
            return list(map(_change, db.execute(query.order_by(changes.c.seq))))

    def change(
        self,
        id: str,
        who: str,
        seen: str = "",
        *,
        state: str | None = None,
        assignee: str = "",
        label: Label | None = None,
        corrected: Mapping[str, Any] | None = None,
        apart: bool = False,
    ) -> Change | None:
        """Change a post or its case. None if it was so already.

        `seen` is the case's `version` when the person looked, and another raises `Stale`.
        `corrected` overrules some of the post's signals, and `apart` takes it out of its case.
        """
        who, assignee = as_text(who), as_text(assignee)
        if state is not None and state not in STATES:
            raise UserError(f'There is no state "{state}". {suggest(state, STATES)}')
        if state == "assigned" and not assignee:
            raise UserError("Say whom the case is assigned to.")
        if max(len(who), len(assignee)) > MAX_NAME:
            raise UserError(f"A name has at most {MAX_NAME} characters.")
        with self.record.writing() as db:
            now, case = self._now(db, id)
            if seen and seen != case.version:
                raise _stale(case)
            wanted: dict[str, Any] = {"label": asdict(label)} if label else {}
            if corrected:
                wanted["corrected"] = now["corrected"] | dict(corrected)
                Signals().corrected(wanted["corrected"])
                if corrected.get("request") and not case.state:
                    state = state or "new"
                elif (
                    corrected.get("request") is False and case.state == "new" and not case.posts[1:]
                ):
                    wanted["state"] = ""
            if apart and id != case.id:
                wanted["case"], state = id, state or "new"
            if state:
                kept = "" if state == "new" else now["assignee"]
                wanted |= {"state": state, "assignee": assignee or kept}
            return self._write(db, id, who, now, wanted)

    def undo(self, number: int, who: str) -> Change | None:
        """Take a change back, unless a later one has replaced what it set."""
        with self.record.writing() as db:
            if not (row := db.execute(select(changes).where(changes.c.seq == number)).first()):
                raise UserError(f"There is no change {number} to undo.")
            now, case = self._now(db, row.post)
            if any(now[name] != value for name, value in row.after.items()):
                raise _stale(case)
            return self._write(db, row.post, as_text(who), now, row.before, number)

    def file(self, results: Sequence[tuple[str, Label | None, Signals]]) -> None:
        """Keep what triage made of some posts, by id and oldest first, and put pleas in cases."""
        with self.record.writing() as db:
            for id, label, signals in results:
                db.execute(posts.update().where(posts.c.id == id).values(signals=signals.summary()))
                self.record.label(db, {id: label} if label else {})
                if row := db.execute(select(posts).where(posts.c.id == id)).first():
                    self._place(db, row)
            self.refresh(db, [id for id, _, _ in results])

    def refresh(self, db: Connection, ids: Iterable[str]) -> None:
        """Bring what the queue sorts and filters by up to date, for these posts' cases."""
        for chunk in chunks(ids):
            own = db.scalars(select(posts.c.case_id).where(posts.c.id.in_(chunk)).distinct()).all()
            for case in self._load(db, own):
                db.execute(posts.update().where(posts.c.case_id == case.id).values(rank=case.rank))
            rows = db.execute(select(posts).where(posts.c.id.in_(chunk))).all()
            db.execute(tags.delete().where(tags.c.post.in_([row.seq for row in rows])))
            for row, post in zip(rows, self.record.load(db, rows), strict=True):
                said = post.signals or Signals()
                values = {
                    "urgency": said.urgency,
                    "request": said.request,
                    "language": said.language or "",
                }
                db.execute(posts.update().where(posts.c.seq == row.seq).values(values))
                named = [
                    *(("need", n) for n in said.needs),
                    *(("place", p.name) for p in said.places),
                ]
                if own_tags := [
                    {"post": row.seq, "kind": k, "key": name_key(v), "value": v} for k, v in named
                ]:
                    db.execute(tags.insert(), own_tags)

    def _place(self, db: Connection, row: Row[Any]) -> None:
        [post] = self.record.load(db, [row])
        said = post.signals or Signals()
        if row.state:
            [case] = self._load(db, [row.case_id])
            # Triage may take back a case of its own making that nobody has touched.
            if row.state == "new" and not (said.request or case.changes or case.posts[1:]):
                db.execute(posts.update().where(posts.c.seq == row.seq).values(state=""))
            return
        # An undated post's history has its author's later ones too.
        older = tuple_(posts.c.time, posts.c.seq) < (row.time, row.seq)
        earlier = db.execute(
            select(posts).where(posts.c.id == said.follows, posts.c.state != "", older)
        ).first()
        home = earlier or (original(self.record, db, row, post) if said.request else None)
        joined = (
            {name: getattr(home, name) for name in ("case_id", "state", "assignee")} if home else {}
        )
        if home or said.request:
            db.execute(
                posts.update().where(posts.c.seq == row.seq).values(joined or {"state": "new"})
            )
        if not earlier:
            return
        # Its author's word reopens a closed case, and closes an open one if it is of that place.
        now, case = self._now(db, post.id)
        if case.state not in OPEN and said.request:
            self._write(db, post.id, TRIAGE, now, {"state": "new", "assignee": ""}, time=post.time)
        elif case.state in OPEN and said.resolved:
            own, its = (
                {name_key(each.name) for each in Case(side).places}
                for side in ((post,), tuple(p for p in case.posts if p.id != post.id))
            )
            if own & its or not (own and its):
                self._write(db, post.id, TRIAGE, now, {"state": "done"}, time=post.time)

    def _now(self, db: Connection, id: str) -> tuple[dict[str, Any], Case]:
        if not (row := db.execute(select(posts).where(posts.c.id == as_text(id))).first()):
            raise UserError(f'The store has no post "{id}".')
        label = label_of(row)
        now = {"state": row.state, "assignee": row.assignee, "case": row.case_id}
        now |= {"label": label and asdict(label), "corrected": row.corrected or {}}
        return now, self._load(db, [row.case_id])[0]

    def _write(
        self,
        db: Connection,
        id: str,
        who: str,
        now: dict[str, Any],
        wanted: Mapping[str, Any],
        undoes: int | None = None,
        time: datetime | None = None,
    ) -> Change | None:
        if not (after := {name: value for name, value in wanted.items() if value != now[name]}):
            return None
        new, id = now | after, as_text(id)
        if new["case"] not in (id, now["case"]):  # Going back, it takes that case's present state.
            home = self._now(db, new["case"])[0]
            new |= {name: home[name] for name in ("case", "state", "assignee")}
        own = {"case_id": new["case"], "corrected": new["corrected"]}
        own |= label_columns(Label(**new["label"]) if new["label"] else None)
        db.execute(posts.update().where(posts.c.id == id).values(own))
        moved = posts.c.case_id.in_([id, new["case"]])
        db.execute(
            posts.update()
            .where(moved)
            .values(case_id=new["case"], state=new["state"], assignee=new["assignee"])
        )
        entry = {
            "post": id,
            "who": who,
            "time": micros(time or datetime.now(UTC)),
            "undoes": undoes,
        }
        entry |= {"before": {name: now[name] for name in after}, "after": after}
        row = db.execute(changes.insert().values(entry).returning(changes)).one()
        self.refresh(db, [id, now["case"]])
        return _change(row)

    def _load(self, db: Connection, ids: Sequence[str]) -> list[Case]:
        members, log = defaultdict(list), defaultdict(list)
        for chunk in chunks(ids):
            within = posts.c.case_id.in_(chunk)
            rows = db.execute(select(posts).where(within).order_by(posts.c.time, posts.c.seq)).all()
            for post in self.record.load(db, rows):
                members[post.handling.case].append(post)
            query = select(changes, posts.c.case_id).join(posts, posts.c.id == changes.c.post)
            for row in db.execute(query.where(within).order_by(changes.c.seq)):
                log[row.case_id].append(_change(row))
        return [Case(tuple(members[id]), tuple(log[id])) for id in ids if members[id]]


def _case_conditions(where: Filter) -> list[Any]:
    members = select(posts.c.case_id).correlate(None)
    return [posts.c.case_id.in_(members.where(each)) for each in conditions(where)]


def _passing(where: Filter, after: Position | None = None) -> Any:
    query = select(posts.c.case_id).where(posts.c.id == posts.c.case_id, *_case_conditions(where))
    return query.where(tuple_(posts.c.rank, posts.c.case_id) < after) if after else query


def _change(row: Row[Any]) -> Change:
    time = timed(row.time)
    assert time
    return Change(row.seq, row.post, time, row.who, row.before, row.after, row.undoes)


def _stale(case: Case) -> Stale:
    last = case.changes[-1] if case.changes else None
    news = f" Its last change, by {last.who}: {last.described()}." if last else ""
    return Stale(f"[{case.id}] has changed since you saw it, so nothing was saved.{news}")
