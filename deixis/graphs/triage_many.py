"""Running the triage graph over many posts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from deixis.configs.command_line import Options
from deixis.core.errors import SetupError, UserError
from deixis.core.execution import Executor, LocalExecutor, concurrency_of
from deixis.core.picture import Picture
from deixis.core.post import Label, Post
from deixis.graphs.triage import Triage
from deixis.models.base import Model
from deixis.tools.triage.reading import earlier_posts, histories


@dataclass(frozen=True)
class Outcome:
    status: str
    label: Label | None = None
    informative_probability: float | None = None
    detail: str = ""
    """Why there is no label, or which picture was left out."""


def triage_posts(
    graph: Triage, posts: Sequence[Post], executor: Executor | None = None
) -> Iterator[tuple[Post, Outcome]]:
    """Each post with its outcome, in order. History is the store and the earlier of `posts`.

    One bad post ends nothing: it comes back as `failed`, or without a picture that can't be read.
    """
    # Recall happens here, since a worker on another machine may not reach the store.
    jobs = (
        (at, post, earlier_posts(post, graph.store, known, graph.history))
        for at, (post, known) in enumerate(zip(posts, histories(posts, graph.history), strict=True))
    )
    work = partial(_triage, graph.replaced(store=None))
    early: dict[int, Outcome] = {}
    turn = 0
    for job, outcome in (executor or LocalExecutor()).map(work, jobs, concurrency_of(graph)):
        early[job[0]] = outcome
        while turn in early:
            yield posts[turn], early.pop(turn)
            turn += 1


def _triage(graph: Triage, job: tuple[int, Post, list[Post]]) -> Outcome:
    _, post, earlier = job
    pictures, problems = [], []
    for image in post.images:
        try:
            pictures.append(Picture.open(image))
        except UserError as error:
            problems.append(str(error))
    if problems and not pictures and not post.text:
        return Outcome("failed", detail=" ".join(problems))
    try:
        out = graph.compiled.invoke(
            {"post": replace(post, images=tuple(pictures)), "earlier": earlier}
        )
    except SetupError:
        raise
    except UserError as error:
        return Outcome("failed", detail=str(error))
    detail = " ".join([*problems, out["decision"].detail]).strip()
    return Outcome(out["decision"].status, out["label"], out["informative_probability"], detail)


def triage_of(options: Options, **classifier: Any) -> tuple[Triage, Executor]:
    """A command's graph and executor. `--model` asks that model, unless a part already would."""
    if options.model and not classifier:
        configured = replace(options, model=None).configure().part("graph", Triage, "triage")
        if not any(isinstance(part, Model) for part in configured.parts()):
            classifier = {"use": "zero_shot"}
    with options.configure(**({"classifier": classifier} if classifier else {})) as config:
        return config.part("graph", Triage, "triage"), config.part("executor", Executor, "local")
