"""What people said to an assistant in vain."""

from typing import NamedTuple

from deixis.agents.base import Agent


class Unanswered(NamedTuple):
    message: str
    reply: str
    times: int


def unanswered(agent: Agent) -> list[Unanswered]:
    """From every saved conversation with the assistant, the commonest first."""
    alike: dict[str, list[dict[str, str]]] = {}
    for state in map(agent.checkpoints.load, agent.checkpoints.threads()):
        for turn in state.get("history", ()) if state.get("agent") == agent.name else ():
            if turn.get("unanswered"):
                alike.setdefault(turn["user"].casefold().strip(" .?!"), []).append(turn)
    found = [Unanswered(own[0]["user"], own[0]["reply"], len(own)) for own in alike.values()]
    return sorted(found, key=lambda each: (-each.times, each.message))
