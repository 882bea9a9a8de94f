"""Whether each object lies where a phrase says."""

import numpy as np

from deixis.tools.coreference.matching import DIRECTIONS, Columns, Layout, fit_to
from deixis.tools.coreference.mentions import Mention, Relation, terms_of

_AXES = {"across": slice(0, 3), "height": slice(3, 5), "depth": slice(5, 7)}


class Positions:
    """How the objects of one view lie to each other."""

    def __init__(self, layout: Layout, counting: bool) -> None:
        self.layout = layout
        self.same_view = layout.in_view[:, None] == layout.in_view
        self.others = self.same_view & ~np.eye(len(layout.x), dtype=bool)
        dx, dy = layout.x[:, None] - layout.x, layout.y[:, None] - layout.y
        height = (layout.height[:, None] + layout.height) / 2
        distance = np.hypot(1.8 * dx, dy) / (height + 0.05)  # A scene is about 1.8 times as wide.
        self.closeness = np.where(self.others & ~np.isnan(distance), np.exp(-distance), 0)
        row = self.others & (abs(dy) < 0.4 * height) & (distance < 3)
        self.from_left, self.from_right = (
            np.where(layout.known & counting, (row & side).sum(1), np.nan)
            for side in (dx > 0, dx < 0)
        )
        self._sides = {
            Relation.LEFT: dx < 0,
            Relation.RIGHT: dx > 0,
            Relation.ABOVE: dy < 0,
            Relation.BELOW: dy > 0,
            Relation.BEHIND: dy < 0,
            Relation.BEFORE: dy > 0,
        }

    def columns(
        self,
        found: tuple[Mention, ...],
        appearance: np.ndarray,
        terms: np.ndarray,
        seen: np.ndarray,
    ) -> Columns:
        """Over [phrase, object]: its place in the scene, and among rivals that look as right."""
        layout, wanted = self.layout, terms_of(found)[:, DIRECTIONS]
        rivals = np.exp(appearance - appearance.max(1, keepdims=True))
        columns = {"rivals": rivals @ self.others, "side": wanted[:, [1]] - wanted[:, [0]]}
        beaten = (layout.directions[:, None] > layout.directions) & self.others[..., None]
        ahead = np.tensordot(np.stack([rivals, rivals * seen]), beaten.astype(np.float32), 1)
        for name, axis in _AXES.items():
            weights = wanted[:, None, axis]
            asked = np.where((weights.sum(-1) > 0) & layout.known, weights.sum(-1), np.nan)
            columns[name] = (weights * layout.directions[:, axis]).sum(-1) / asked
            among_all, among_seen = (weights * ahead[..., axis]).sum(-1) / asked
            columns |= {f"rivals_{name}": among_all, f"seen_rivals_{name}": among_seen}

        columns["landmark"], columns["ordinal_miss"] = np.full((2, *appearance.shape), np.nan)
        for at, phrase in enumerate(found):
            if phrase.relation:
                fit = fit_to(phrase.landmark[None], terms)
                side = np.where(self._sides.get(phrase.relation, True), 1, 0.3)
                near = (self.closeness * side * np.exp(fit - fit.max())).max(1)
                columns["landmark"][at] = np.where(layout.known, near, np.nan)
            if phrase.ordinal:
                place, side = max(phrase.ordinal, 1) - 1, columns["side"][at, 0]
                left, right = abs(self.from_left - place), abs(self.from_right - place)
                either_end = np.minimum(left, right)
                columns["ordinal_miss"][at] = right if side > 0 else left if side else either_end
        return columns
