"""A classifier that loads no model, for tests of what surrounds triage."""

import re

from deixis.core.post import CATEGORIES
from deixis.tools.triage.base import Classifier

PEOPLE, DAMAGE, RESCUE, OTHER, NOISE = CATEGORIES
CUES = {
    PEOPLE: "trapped|missing|dead|death|hungry",
    DAMAGE: "collapsed|road is|damage|destroyed|buried|down",
    RESCUE: "volunteer|donat|rescue",
    OTHER: "warning|magnitude|boil",
}
SETTINGS = {"text_embedder": "hashed", "embedder": "hashed"}


class KeywordClassifier(Classifier):
    """A post with the cues of two categories is unsure, and one with a picture is damage."""

    def score(self, choice):
        text = choice.post.text.lower()
        cued = [name for name, cue in CUES.items() if re.search(cue, text)]
        cued = cued or [DAMAGE if choice.pictures else NOISE]
        return choice.scored({name: 1.0 if name in cued else 0.02 for name in CATEGORIES})
