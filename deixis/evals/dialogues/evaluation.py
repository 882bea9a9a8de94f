"""Holding scripted conversations, in a store and a shop of their own."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from deixis.agents.base import Agent
from deixis.agents.conversation import Conversation
from deixis.agents.crisis.agent import CrisisAssistant
from deixis.agents.shopping.cart import Cart
from deixis.core.errors import UserError
from deixis.evals.dialogues.script import Dialogue, held, read_dialogues
from deixis.evals.report import Report
from deixis.evals.runner import Case, Record, failure_rate, run_cases, sample, write_metrics
from deixis.evals.statistics import bootstrap_interval, proportion_interval
from deixis.memory.checkpoints import SqliteCheckpoints
from deixis.memory.post_files import PostFile
from deixis.memory.sql import SqlStore


def evaluate(agent: Agent, data: Path, out: Path, limit: int | None, seed: int) -> Record:
    name = "desk.jsonl" if isinstance(agent, CrisisAssistant) else "shop.jsonl"
    path = data / name if data.is_dir() else data
    dialogues = sample(read_dialogues(path), limit, seed)
    with TemporaryDirectory() as folder:
        own = agent.replaced(checkpoints=SqliteCheckpoints(path=Path(folder, "db")))
        posts = path.with_name("posts.csv") if isinstance(own, CrisisAssistant) else None
        if posts and isinstance(own, CrisisAssistant):
            store = SqlStore(folder=Path(folder, "posts"), text_embedder=own.text_embedder)
            store.add(PostFile(posts).read())
            own = own.replaced(store=store)
        cases = [
            Case(str(each.id), (each, _catalogue(each, path), posts), {"tags": each.tags})
            for each in dialogues
        ]
        records = run_cases(partial(_hold, own), cases, out, agent)
        if isinstance(own, CrisisAssistant):
            own.store.close()
    return _summary(dialogues, records, out)


def _catalogue(dialogue: Dialogue, path: Path) -> Path | None:
    if dialogue.shop == "demo":
        return None
    stem = Path(dialogue.shop).stem
    names = (f"{stem}.*", f"*{stem}*.csv", "catalogue.*")
    found = [each for name in names for each in sorted(path.parent.glob(name)) if each != path]
    if not found:
        raise UserError(
            f'The dialogue "{dialogue.id}" needs the catalogue {stem}.csv beside {path}.'
        )
    return found[0]


def _hold(agent: Agent, given: tuple[Dialogue, Path | None, Path | None]) -> Record:
    """A dialogue ends at its first wrong cart or question, as the rest assumes the right one."""
    dialogue, catalogue, _ = given
    chat, turns = Conversation(agent, catalogue=catalogue), []
    for expected in dialogue.turns:
        before, reply = _stored(chat), chat.send(expected.say)
        cart = held(Cart(chat.memory).lines)
        faults = expected.faults(reply, cart)
        if isinstance(agent, CrisisAssistant):
            wrong_action = _stored(chat) != before
        else:
            # Doing only part of what was asked is a miss, but no wrong change.
            right = held(expected.cart or ())
            wrong_action = "cart" in faults and any(
                cart.get(line) not in (before.get(line), right.get(line))
                for line in {*cart, *before}
            )
        turns.append(
            {
                "say": expected.say,
                "reply": reply.reply,
                "asks": reply.asks,
                "faults": faults,
                "wrong_action": wrong_action,
            }
        )
        if {"cart", "asks"} & {*faults}:
            break
    chat.delete()
    return {"status": "answered", "prediction": [each["reply"] for each in turns], "turns": turns}


def _stored(chat: Conversation) -> dict[Any, Any]:
    if isinstance(chat.agent, CrisisAssistant):
        return {post.id: post.label for post in chat.agent.store.corrections()}
    return held(Cart(chat.memory).lines)


def _summary(dialogues: Sequence[Dialogue], records: Sequence[Record], out: Path) -> Record:
    by_id = {record["id"]: record for record in records}
    turns = [(each, turn) for each in dialogues for turn in by_id[str(each.id)].get("turns", ())]
    right = np.array([not turn["faults"] for _, turn in turns])

    def among(holds: Callable[[Dialogue], bool]) -> Record:
        own = right[[holds(each) for each, _ in turns]]
        share = float(own.mean()) if len(own) else None
        return {
            "n": len(own),
            "accuracy": share,
            "95%": proportion_interval(int(own.sum()), len(own)),
        }

    metrics: Record = {
        "n": len(turns),
        "dialogues": len(dialogues),
        "failure_rate": failure_rate(records),
    }
    if not turns:
        return write_metrics(out, metrics)
    ids = [str(each.id) for each, _ in turns]
    metrics |= {
        "accuracy": float(right.mean()),
        "intervals": {"accuracy": bootstrap_interval(np.mean, right, groups=ids)},
    }
    for name, key in (("wrong_action_rate", "wrong_action"), ("ask_rate", "asks")):
        count = sum(turn[key] for _, turn in turns)
        metrics[name] = count / len(turns)
        metrics["intervals"][name] = proportion_interval(count, len(turns))
    metrics["turns_not_reached"] = sum(len(each.turns) for each in dialogues) - len(turns)
    groups = {
        "language": lambda each: [each.language],
        "shop": lambda each: [f"{each.shop}, {each.language}"],
        "tag": lambda each: each.tags,
    }
    report = Report("Dialogues")
    for name, values in groups.items():
        found = sorted({value for each in dialogues for value in values(each)})
        metrics[f"by_{name}"] = rows = {v: among(lambda each: v in values(each)) for v in found}  # noqa: B023
        report.table(
            f"Turns right, by {name}", [{name: value, **row} for value, row in rows.items()]
        )
    wrong = [
        {
            "dialogue": each.id,
            "said": turn["say"],
            "reply": turn["reply"],
            "wrong": ", ".join(turn["faults"]),
        }
        for each, turn in turns
        if turn["faults"]
    ]
    report.table("Wrong turns", wrong[:200])
    report.save(out)
    return write_metrics(out, metrics)
