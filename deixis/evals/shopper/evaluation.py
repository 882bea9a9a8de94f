"""How many questions it takes to reach the item that a simulated shopper has in mind."""

import random
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from deixis.agents.conversation import Conversation
from deixis.agents.shopping.agent import ShoppingAgent
from deixis.agents.shopping.sources import for_sale
from deixis.core.errors import UserError
from deixis.core.reference import Referent
from deixis.evals.report import Report
from deixis.evals.runner import Case, Record, failure_rate, run_cases, sample, write_metrics
from deixis.evals.simmc.dialogues import Simmc
from deixis.evals.statistics import bootstrap_interval
from deixis.graphs.turn import Request, Turn
from deixis.memory.checkpoints import SqliteCheckpoints
from deixis.tools import clarifying
from deixis.tools.clarifying import Clarification

PATIENCE = 8
"""The questions after which the shopper gives up."""


class AsksAtRandom(ShoppingAgent):
    """The baseline. It draws among the attributes that split the options at all."""

    def question(self, options: Sequence[Referent], request: Request, turn: Turn) -> Clarification:
        options = clarifying.in_order(options)
        names = [name for tier in self.asks_about for name in tier]
        useful = [name for name in names if len(clarifying.split(options, name)) > 1]
        draw = random.Random(f"{turn.thread} {len(turn.history)}")
        return clarifying.question(options, draw.choice(useful or [clarifying.DESCRIPTION]), "one")


def shop_for(conversation: Conversation, target: Any, kind: str) -> tuple[int, bool]:
    """Ask for "the KIND" and answer truthfully. Gives the questions, and whether they got there."""
    reply, questions = conversation.send(f"How much is the {kind}?"), 0
    while (asked := conversation.question) and target in asked.options and questions < PATIENCE:
        questions += 1
        value = next(value for value, ids in asked.answers.items() if target in ids)
        place = str(asked.options.index(target) + 1)
        reply = conversation.send(place if asked.attribute == clarifying.DESCRIPTION else value)
    return questions, [each.id for each in reply.referents] == [target]


def read_cases(data: Path, split: str) -> list[Case]:
    """Every object that shares its kind with another, in the split's scenes that have boxes."""
    simmc, cases = Simmc(data), []
    for name in sorted({name for turn in simmc.turns(split) for name in turn.scenes}):
        scene = for_sale(simmc.scene(name))
        kinds = [each.kind for each in scene.objects]
        if all(each.box for each in scene.objects):
            cases += [
                Case(f"{name}:{each.id}", (name, scene, each.id, each.kind), {"scene": name})
                for each in scene.objects
                if each.kind and kinds.count(each.kind) > 1
            ]
    return cases


def _both_ways(agents: Sequence[ShoppingAgent], given: tuple[Any, ...]) -> Record:
    name, scene, target, kind = given
    outcomes = []
    for agent in agents:
        conversation = Conversation(agent, f"{name}:{target}", scene=scene)
        outcomes.append(shop_for(conversation, target, kind))
        conversation.delete()
    (questions, reached), (at_random, reached_at_random) = outcomes
    return {
        "status": "answered" if reached else "unsure",
        "prediction": [target] if reached else [],
        "questions": questions,
        "questions_at_random": at_random,
        "reached": reached,
        "reached_at_random": reached_at_random,
        "questions_saved": at_random - questions,
    }


def evaluate(
    agent: ShoppingAgent, data: Path, out: Path, split: str, limit: int | None, seed: int
) -> Record:
    cases = sample(read_cases(data, split), limit, seed)
    if not cases:
        raise UserError(f"{data} has no scene with boxes and two items of a kind in that split.")
    with TemporaryDirectory() as folder:
        settings = dict(agent) | {"checkpoints": SqliteCheckpoints(path=Path(folder, "db"))}
        settings = {name: settings[name] for name in ShoppingAgent.model_fields}
        agents = [ShoppingAgent(**settings), AsksAtRandom(**settings)]
        records = run_cases(partial(_both_ways, agents), cases, out, agent)
    done = [record for record in records if record["status"] != "failed"]
    names = ("questions", "questions_at_random", "questions_saved", "reached", "reached_at_random")
    columns = {name: [float(record[name]) for record in done] for name in names if done}
    scenes = [record["scene"] for record in done]
    means = {name: float(np.mean(column)) for name, column in columns.items()}
    intervals = {k: bootstrap_interval(np.mean, v, groups=scenes) for k, v in columns.items()}
    report = Report("A simulated shopper")
    report.table("Means", [{"": k, "mean": means[k], "95%": intervals[k]} for k in means])
    report.save(out)
    counts = {"n": len(records), "failure_rate": failure_rate(records), "scenes": len({*scenes})}
    return write_metrics(out, {**counts, **means, "intervals": intervals})
