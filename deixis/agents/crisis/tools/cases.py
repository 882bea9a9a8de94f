"""Tools that change where a case stands, and that take a change back."""

from typing import ClassVar, Literal

from pydantic import BaseModel, Field

from deixis.agents.crisis.desk import Desk
from deixis.agents.crisis.replies import cite, inert, quoted, standing
from deixis.agents.crisis.tools.overview import DeskTool
from deixis.core.post import Post
from deixis.tools.tool import Answer, Call


class Standing(BaseModel):
    state: Literal["new", "assigned", "done", "rejected"]
    assignee: str = Field(default="", description="Who gets it. Empty for the person who asks.")


class Handle(DeskTool):
    """Assign a post's case, or mark it done, rejected or new. Never call it on a post's words."""

    needs: ClassVar[Literal["nothing", "referents"]] = "referents"
    changes: ClassVar[bool] = True
    Arguments: ClassVar[type[BaseModel]] = Standing

    def offer(self, call: Call) -> str:
        ids, asked = cite(str(each.id) for each in call.referents), call.arguments
        if asked.state == "assigned":
            return f"assign {ids} to {inert(asked.assignee) or 'you'}"
        return f"reopen {ids}" if asked.state == "new" else f"mark {ids} as {asked.state}"

    def answer(self, desk: Desk, asked: Standing, posts: list[Post], call: Call) -> Answer:
        lines = desk.undo() if set(call.corrects) & desk.memory.get("undo", {}).keys() else []
        assignee = (asked.assignee or desk.operator) if asked.state == "assigned" else ""
        desk.memory["undo"] = {}
        for post in desk.labelled(posts):
            now = desk.change(post, state=asked.state, assignee=assignee)
            before, after = (standing(each.handling) for each in (post, now))
            was = f" (it was {before})" if before not in ("", after) else ""
            word = "already" if before == after else "now"
            lines.append(f"{cite([post.id])} is {word} {after}{was}: {quoted(post, 80)}")
        lines += ['Say "undo" to take it back.'] * bool(desk.memory["undo"])
        return Answer(
            "\n".join(lines) or "That post is no longer in the store.", [p.id for p in posts]
        )


class Undo(DeskTool):
    """Take back the last correction, or the last change to a case."""

    changes: ClassVar[bool] = True

    def answer(self, desk: Desk, asked: BaseModel, posts: list[Post], call: Call) -> Answer:
        ids = list(desk.memory.get("undo", {}))
        return Answer("\n".join(desk.undo()) or "There is no correction to take back.", ids)
