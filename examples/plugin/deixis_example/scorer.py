import numpy as np
from PIL import ImageColor
from pydantic import Field

from deixis import UserError
from deixis.core.question import Question
from deixis.tools import Scorer, Scores


class PixelScorer(Scorer[Question]):
    """Score colour names by the share of the picture that is nearest to each."""

    takes = Question

    side: int = Field(default=32, ge=1, le=512)
    """The picture is scaled to this many pixels a side first."""

    def score(self, choice: Question) -> Scores:
        # When the loop predicts again, eliminated candidates are marked and their text is masked.
        names = {at: c.text.lower() for at, c in enumerate(choice.candidates) if not c.eliminated}
        if not choice.pictures or not all(name in ImageColor.colormap for name in names.values()):
            raise UserError("The pixels scorer needs a picture, and colour names as the options.")
        colours = np.array([ImageColor.getrgb(name) for name in names.values()])
        pixels = np.array(choice.pictures[0].image.resize((self.side, self.side))).reshape(-1, 1, 3)
        nearest = np.linalg.norm(pixels - colours, axis=2).argmin(axis=1)
        counts = np.bincount(np.array(list(names))[nearest], minlength=len(choice.candidates))
        return Scores(counts / counts.sum(), basis="pixels")
