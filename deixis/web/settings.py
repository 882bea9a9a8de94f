"""Whom a server serves, and how much."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field, PositiveFloat, PositiveInt

from deixis.core.plugin import Plugin

MEGABYTE = 10**6
Origin = Annotated[str, Field(pattern=r"^https?://[\w.-]+(:\d+)?/?$")]


class ServerSettings(Plugin):
    """Whom `deixis serve` serves, and how much."""

    kind: ClassVar[str] = "server"

    only: Literal["shop"] | None = None
    """`shop` serves shoppers, who need no login, and nothing else."""
    origins: list[Origin] = []
    """The sites that may embed the widget, each as https://shop.example."""
    requests_per_minute: PositiveInt = 300
    """For each shopper. All those at one address get ten times as many."""
    quota_mb: PositiveInt = 200
    """What a shopper's photos may take up. All those at one address may add as much in an hour."""
    idle_days: PositiveFloat | None = 90
    """A conversation is deleted after so long without a turn."""

    warm: bool = True
    """Load the local models at the start, in the background, and download any that are missing."""

    @property
    def has_shoppers(self) -> bool:
        return bool(self.only or self.origins)
