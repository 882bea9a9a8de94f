import click

from deixis.configs.command_line import Options, common_options
from deixis.core.errors import SetupError, UserError, suggest


@click.command()
@click.argument("kind", required=False)
@common_options
def command(options: Options, kind: str | None) -> None:
    """List the installed plugins, and name any that is broken."""
    from tabulate import tabulate

    from deixis.configs.schema import summary
    from deixis.core import registry

    with options.configure():
        installed = registry.installed()
    if kind and kind not in installed:
        raise UserError(f'No kind of plugin is named "{kind}". {suggest(kind, installed)}')
    plugins = []
    for each in [kind] if kind else sorted(installed):
        for name in registry.names(each):
            package = registry.package_of(installed[each][name][0])
            plugin = {"kind": each, "name": name, "package": package}
            try:
                plugins.append({**plugin, "summary": summary(registry.find(each, name))})
            except SetupError as error:
                plugins.append({**plugin, "error": str(error)})
    rows = [list(plugin.values()) for plugin in plugins]
    options.emit({"plugins": plugins}, tabulate(rows, ["kind", "name", "package", "summary"]))
