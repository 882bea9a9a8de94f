"""Running the triage graph over many posts."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from deixis.configs.command_line import Options
from deixis.core.errors import SetupError, UserError
from deixis.core.execution import Executor, LocalExecutor, concurrency_of
from deixis.core.picture import Picture
from deixis.core.post import Label, Post
from deixis.core.signals import Signals
from deixis.graphs.triage import Triage
from deixis.memory.record import chunks
from deixis.memory.store import Filter, Store
from deixis.models.base import Model
from deixis.tools.triage.assessing import Assessor
from deixis.tools.triage.reading import earlier_posts, histories
from deixis.tools.triage.signals import Assessment

BLOCK = 256
"""So many posts are read together, and lend each other their places."""
UNREAD = Label(category="", status="unsure")
"""Puts a post that triage could not read in the queue for a person."""
Job = tuple[int, Post, list[Post], Assessment | None]


@dataclass(frozen=True)
class Outcome:
    status: str
    label: Label | None = None
    informative_probability: float | None = None
    detail: str = ""
    """Why there is no label, or which picture was left out."""
    signals: Signals = field(default_factory=Signals)

    @property
    def kept(self) -> Label | None:
        """The label as a store keeps it."""
        return self.label or (UNREAD if self.status == "unsure" else None)


def triage_posts(
    graph: Triage, posts: Sequence[Post], executor: Executor | None = None, relabel: bool = True
) -> Iterator[tuple[Post, Outcome]]:
    """Each post with its outcome, in order. History is the store and the earlier of `posts`.

    One bad post ends nothing: it comes back as `failed`, or without a picture that can't be read.
    Without `relabel`, a post that has a label keeps it, and gets only its signals.
    """
    executor = executor or LocalExecutor()
    work = partial(_triage, graph.replaced(store=None), relabel)
    assess = graph.signals and Assessor(graph.signals, graph.gazetteer, graph.store, executor)
    known, seen = histories(posts, graph.recalls), dict[int, Post]()
    for block in chunks(range(len(posts)), BLOCK):
        own = [posts[at] for at in block]
        # Recall happens here, since a worker on another machine may not reach the store.
        earlier = [
            earlier_posts(
                posts[at], graph.store, (seen.get(id(p), p) for p in known[at]), graph.recalls
            )
            for at in block
        ]
        read = assess(own, earlier) if assess else [None] * len(own)
        seen |= {id(p): replace(p, signals=a.signals) for p, a in zip(own, read, strict=True) if a}
        if isinstance(executor, LocalExecutor):
            pairs = zip(own, read, strict=True)
            graph.classifier.prepare([pair for pair in pairs if relabel or not pair[0].label])
        early, turn = {}, block[0]
        jobs = zip(block, own, earlier, read, strict=True)
        cores = graph.classifier.cores if any(post.images for post in own) else 1
        for job, outcome in executor.map(work, jobs, max(concurrency_of(graph), cores)):
            early[job[0]] = outcome
            while turn in early:
                yield posts[turn], early.pop(turn)
                turn += 1


def _triage(graph: Triage, relabel: bool, job: Job) -> Outcome:
    _, post, earlier, assessment = job
    signals = assessment.signals if assessment else Signals()
    if post.label and not relabel:
        return Outcome(post.label.status, post.label, signals=signals)
    pictures, problems = [], []
    for image in post.images:
        try:
            pictures.append(Picture.open(image))
        except UserError as error:
            problems.append(str(error))
    if problems and not pictures and not post.text:
        return Outcome("failed", detail=" ".join(problems), signals=signals)
    given = {"post": replace(post, images=tuple(pictures)), "earlier": earlier}
    try:
        out = graph.compiled.invoke(given | {"assessment": assessment})
    except SetupError:
        raise
    except UserError as error:
        return Outcome("failed", detail=str(error), signals=signals)
    detail = " ".join([*problems, out["decision"].detail]).strip()
    chance = out["informative_probability"]
    return Outcome(out["decision"].status, out["label"], chance, detail, signals)


def triage_stored(
    graph: Triage,
    store: Store,
    posts: Iterable[Post],
    executor: Executor | None = None,
    again: bool = False,
) -> Iterator[tuple[Post, Outcome]]:
    """Triage a store's posts, given oldest first. Each is yielded once it is saved, in its case.

    `again` also redoes the labels that triage gave before.
    """
    graph = graph if graph.store is store else graph.replaced(store=store)
    for block in chunks(posts, BLOCK):
        asked = [
            replace(p, label=None) if again and p.label and p.label.source == "triage" else p
            for p in block
        ]
        for post, outcome in triage_posts(graph, asked, executor, relabel=False):
            store.cases.file([(post.id, None if post.label else outcome.kept, outcome.signals)])
            yield post, outcome


def untriaged(store: Store, where: Filter | None = None) -> Iterator[Post]:
    """The posts that could pass a filter once they were triaged, oldest first."""
    return store.posts(waiting(where or Filter()), oldest_first=True)


def waiting(where: Filter) -> Filter:
    kept = ("author", "event", "since", "before", "pictured", "containing", "words", "ids")
    return Filter(triaged=False, **{name: getattr(where, name) for name in kept})


def triage_of(options: Options, **classifier: Any) -> tuple[Triage, Executor]:
    """A command's graph and executor. `--model` asks that model, unless a part already would."""
    if options.model and not classifier:
        configured = replace(options, model=None).configure().part("graph", Triage, "triage")
        if not any(isinstance(part, Model) for part in configured.parts()):
            classifier = {"use": "zero_shot"}
    with options.configure(**({"classifier": classifier} if classifier else {})) as config:
        return config.part("graph", Triage, "triage"), config.part("executor", Executor, "local")
