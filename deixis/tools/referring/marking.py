"""Showing a vision-language model the few objects that are left, and asking which is meant."""

from typing import Any, Literal

import numpy as np
from PIL import Image
from pydantic import Field

from deixis.core.choice import Choice, Mask, Scores
from deixis.core.decision import Box
from deixis.core.drawing import outlined
from deixis.core.errors import NoAnswer
from deixis.core.picture import Picture
from deixis.core.plugin import part
from deixis.core.reference import SceneReference
from deixis.language.object_index import ObjectIndex
from deixis.language.vocabulary import Vocabulary
from deixis.models.base import LETTERS, Model, Prompt
from deixis.tools.describers.proposals import rounded
from deixis.tools.referring.evidence import is_bare
from deixis.tools.referring.scorer import read
from deixis.tools.reprediction import Repredictor
from deixis.tools.scoring import Scorer

SIDE = 768
SLIP = 0.03
"""How often a model that only names its choice is taken to be wrong, whatever it says."""


class Marking(Repredictor):
    """Grey out the eliminated objects of a photo, outline the survivors, and ask the model."""

    model: Model = part(Model, "local")
    method: Literal["each", "numbered"] = "each"
    """A yes or no for each box, or one choice among lettered boxes."""
    local: bool = False
    """Whether to ask a model on this machine too. The default one doesn't help."""
    most: int = Field(default=4, ge=2, le=len(LETTERS))
    """With more survivors than this, the person is asked at once."""

    def is_worthwhile(self, choice: Choice, alive: Mask) -> bool:
        if not isinstance(choice, SceneReference) or not (choice.picture and choice.wanted == 1):
            return False
        left = [each for each, kept in zip(choice.objects, alive, strict=True) if kept]
        seen = all(each.box and not each.attributes for each in left)
        if not (seen and 1 < len(left) <= self.most):
            return False
        if "likelihood" in self.model.abilities and not self.local:
            return False
        # No model can know which dog "the dog" is.
        phrases = read(choice.utterance, Vocabulary(ObjectIndex.of(choice.objects))).phrases
        return any(each.describes and not is_bare(each) for each in phrases)

    def repredict(self, scorer: Scorer[Any], choice: Choice, alive: Mask) -> Scores:
        """The scorer's odds times the model's. If the model fails, the scorer's stand."""
        assert isinstance(choice, SceneReference)
        before = scorer.score(choice)
        try:
            odds = before.probabilities[alive] * (self.opinion(choice, alive) + SLIP)
        except NoAnswer:
            return before
        probabilities = np.zeros(len(alive))
        probabilities[alive] = odds / odds.sum()
        return Scores(probabilities, before.basis, before.source, before.threshold or 0.15)

    def opinion(self, choice: SceneReference, alive: Mask) -> np.ndarray:
        """How well the model thinks that each survivor fits."""
        picture, boxes = _masked(choice, alive)
        words = " ".join(choice.utterance.replace('"', "'").split())
        if self.method == "numbered":
            options = "\n".join(f"{at}. The box marked {at}" for at in LETTERS[: len(boxes)])
            shown = [outlined(picture, zip(boxes, LETTERS, strict=False), "red", 3, 32)]
            text = f'Someone says: "{words}". Which red box holds what they mean?\n{options}'
        else:
            shown = [outlined(picture, [(box, "")], "red", 3) for box in boxes]
            text = f'Someone says: "{words}". Does the red box hold what they mean?\nA. Yes\nB. No'
        prompts = [Prompt.of(f"{text}\nAnswer with the letter.", [e], "Answer:") for e in shown]
        if self.method == "numbered":
            return self.model.score_letters(prompts, len(boxes))[0].probabilities
        return np.array([each.probabilities[0] for each in self.model.score_letters(prompts, 2)])


def _masked(choice: SceneReference, alive: Mask) -> tuple[Picture, list[Box]]:
    """Only the survivors' own kinds are greyed out, since another thing may be a landmark."""
    assert choice.picture
    image = choice.picture.image.copy()
    image.thumbnail((SIDE, SIDE))
    scale, shown = image.width / choice.picture.size[0], image.copy()
    placed = [
        (each.kind, kept, rounded(np.round(np.array(each.box) * scale)))
        for each, kept in zip(choice.objects, alive, strict=True)
        if each.box
    ]
    rivals = {kind for kind, kept, _ in placed if kept}
    greyed = Image.blend(image, Image.new("RGB", image.size, "grey"), 0.8)
    for kind, kept, box in sorted(placed, key=lambda each: each[1]):
        if kind in rivals:
            shown.paste((image if kept else greyed).crop(box), (int(box[0]), int(box[1])))
    return Picture(shown), [box for _, kept, box in placed if kept]
