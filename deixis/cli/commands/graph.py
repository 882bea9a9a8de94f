import click

from deixis.configs.command_line import Options, common_options


@click.command()
@click.argument("name")
@common_options
def command(options: Options, name: str) -> None:
    """Print a graph's diagram as Mermaid. NAME is a graph, an assistant, a preset or a file."""
    from pathlib import Path

    from deixis.agents.base import Agent
    from deixis.configs.layers import presets
    from deixis.core import registry
    from deixis.core.errors import UserError, suggest
    from deixis.graphs.base import Graph

    graphs, agents = registry.names(Graph.kind), registry.names(Agent.kind)
    known = {*graphs, *agents, *presets(), "dialogue"}
    if name not in known and not Path(name).is_file():
        raise UserError(f'No graph, preset or file is named "{name}". {suggest(name, known)}')
    key = "graph" if name in graphs else "agent" if name in agents else None
    sources = [name] if name in presets() or not (key or name == "dialogue") else []
    with options.configure(*sources, **({key: name} if key else {})) as config:
        if (
            key == "agent"
            or name == "dialogue"
            or (config.chosen("agent") and not config.chosen("graph"))
        ):
            compiled = config.part("agent", Agent, "shopping").dialogue
        else:
            compiled = config.part("graph", Graph, "choose").compiled
    diagram = compiled.get_graph()
    mermaid = diagram.draw_mermaid(with_styles=False)
    edges = [
        {"source": edge.source, "target": edge.target, "conditional": edge.conditional}
        for edge in diagram.edges
    ]
    data = {"name": compiled.name, "nodes": list(diagram.nodes), "edges": edges, "mermaid": mermaid}
    options.emit(data, mermaid.rstrip())
