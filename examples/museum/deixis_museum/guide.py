from pathlib import Path

from deixis.agents import SceneAgent, SceneObject, Source
from deixis.core.tables import read_table
from deixis.tools import Referent, Tool, as_tool

WORKS = Path(__file__).with_name("works.csv")


def read_works(path: Path) -> list[SceneObject]:
    columns = {"name": ["title"], "kind": ["type"], "artist": [], "year": ["date"], "room": []}
    works = []
    for row in read_table(path, columns, required=list(columns)):
        facts = {column: row.text(column) for column in columns}
        name, kind = facts["name"], facts["kind"]
        works.append(SceneObject(id=row.line, description=name, kind=kind, attributes=facts))
    return works


@as_tool(examples=["Who painted that?", "Whose is it?", "When was it made?", "How old is it?"])
def maker(work: Referent) -> str:
    """Say who made a work, and when."""
    return "{name} is by {artist}, from {year}.".format_map(work.attributes)


@as_tool(examples=["Where is it?", "Which room is that in?", "How do I get to it?"])
def room(work: Referent) -> str:
    """Say where a work is on show."""
    return "{name} is in room {room}.".format_map(work.attributes)


class MuseumGuide(SceneAgent):
    """Answers visitors' questions about the works in a museum."""

    purpose = "You guide a visitor round a museum."
    sources = {"works": Source("file", "A table of works", read_works, default=WORKS)}

    def own_tools(self) -> list[Tool]:
        return [maker, room]
