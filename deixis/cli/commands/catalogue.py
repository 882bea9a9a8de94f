"""`deixis catalogue`: a shop's own products, before shoppers meet them."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from deixis.configs.command_line import Options, common_options
from deixis.core.errors import UserError

if TYPE_CHECKING:
    from deixis.agents.shopping.agent import ShoppingAgent

file_argument = click.argument("file", type=click.Path(path_type=Path), required=False)


@click.group()
def command() -> None:
    """Check a shop's catalogue, download its pictures, and index it."""


@command.command()
@file_argument
@common_options
def check(options: Options, file: Path | None) -> None:
    """Say what is read from a catalogue, what shoppers see of it, and which rows are skipped."""
    from deixis.agents.shopping.catalogue.reading import read_catalogue
    from deixis.agents.shopping.tools.checkout import FIELD

    agent, file = _shop(options, file)
    products, report, _ = read_catalogue(file, None, agent.shows, agent.currency)
    variants = [variant for each in products for variant in each.variants]
    if any(e.price is not None for e in variants) and not any(
        "currency" in e.attributes for e in products
    ):
        report.notes.append("Its prices name no currency: set shopping.currency.")
    for field, own in {"sku": "sku", "variant_id": "id"}.items():
        lacking = sum(not getattr(each, own) for each in variants)
        if lacking and agent.checkout_link and field in FIELD.findall(agent.checkout_line):
            report.notes.append(f"Variants with no {field}, and so no checkout link: {lacking:,}.")
    lines = [report.summary, *report.warnings]
    for title, details in report.sections.items():
        lines += ["", f"{title}:", *(f"  {each}" for each in details)]
    options.emit(report.model_dump() | {"warnings": report.warnings}, "\n".join(lines))


@command.command()
@file_argument
@click.option(
    "--max-size",
    metavar="MB",
    type=click.FloatRange(0, min_open=True),
    default=20,
    show_default=True,
    help="Of one picture.",
)
@click.option(
    "--timeout",
    metavar="SECONDS",
    type=click.FloatRange(0, min_open=True),
    default=30,
    show_default=True,
    help="For one picture, with its redirects.",
)
@click.option("--again", is_flag=True, help="Also those that were downloaded before.")
@common_options
def pictures(
    options: Options, file: Path | None, max_size: float, timeout: float, again: bool
) -> None:
    """Download the pictures that a catalogue gives as URLs. No private address is contacted."""
    from deixis.agents.shopping.catalogue.downloads import download, downloaded
    from deixis.agents.shopping.catalogue.reading import read_catalogue
    from deixis.core.progress import progress

    urls = read_catalogue(_shop(options, file)[1]).urls
    wanted = [each for each in urls if again or not downloaded(each).exists()]
    outcomes = progress(download(wanted, int(max_size * 10**6), timeout), "Pictures", len(wanted))
    failed = {url: why for url, why in outcomes if why}
    done, had = len(wanted) - len(failed), len(urls) - len(wanted)
    lines = [f"{url}: {why}." for url, why in failed.items()]
    lines.append(f"Downloaded {done:,}, had {had:,} already, and could not get {len(failed):,}.")
    options.emit({"downloaded": done, "known": had, "failed": failed}, "\n".join(lines))
    sys.exit(1 if failed else 0)


@command.command()
@file_argument
@common_options
def index(options: Options, file: Path | None) -> None:
    """Index a catalogue's words, meanings and pictures now, so that no shopper waits for that."""
    from deixis.agents.shopping.searching import index_ahead

    agent, file = _shop(options, file)
    catalogue = agent.catalogues.indexed(file.expanduser().absolute())
    seen = index_ahead(catalogue, agent.meanings)
    unread = len(catalogue.pictures) - seen if agent.embedder else 0
    text = f"Indexed {len(catalogue):,} products and {seen:,} pictures."
    counts = {"products": len(catalogue), "pictures": seen, "unreadable_pictures": unread}
    options.emit(counts, text + f" Files that are no picture: {unread:,}." * bool(unread))


def _shop(options: Options, file: Path | None) -> tuple["ShoppingAgent", Path]:
    from deixis.agents.shopping.agent import ShoppingAgent

    with options.configure() as config:
        agent = config.part("agent", ShoppingAgent, "shopping")
    if not (file := file or agent.catalogue):
        raise UserError("Give the catalogue's file, or a config that sets shopping.catalogue.")
    return agent, file
