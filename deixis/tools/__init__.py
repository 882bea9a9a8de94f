"""The steps that graphs compose, and the base of an assistant's own tools.

The five that deixis is known by are `describers`, `coreference`, `elimination`, `reprediction` and
`perturbations`.
"""

from typing import TYPE_CHECKING

from deixis.core.exports import lazily

if TYPE_CHECKING:
    from deixis.core.choice import Scores
    from deixis.core.reference import Referent
    from deixis.tools.ambiguity.detector import Ambiguity
    from deixis.tools.coreference.scorer import CoreferenceScorer
    from deixis.tools.describers.base import Describer
    from deixis.tools.describers.detectron2 import Detectron2Describer
    from deixis.tools.describers.siglip import SiglipDescriber
    from deixis.tools.elimination import BelowAverage, Eliminator, Lowest, MinK, Threshold
    from deixis.tools.elimination.conformal import Conformal
    from deixis.tools.function_tool import as_tool
    from deixis.tools.perturbations.base import Constraint, Edit, Original, Perturbation
    from deixis.tools.perturbations.dilution import Dilution
    from deixis.tools.perturbations.insertion import Insertion
    from deixis.tools.reading import Reader
    from deixis.tools.reprediction import Dropping, Masking, Repredictor
    from deixis.tools.scoring import Scorer
    from deixis.tools.tool import Answer, Call, Tool
    from deixis.tools.triage.base import Classifier
    from deixis.tools.triage.gazetteer import Gazetteer
    from deixis.tools.triage.signals import Assessment, SignalReader

__all__ = [
    "Ambiguity",
    "Answer",
    "Assessment",
    "BelowAverage",
    "Call",
    "Classifier",
    "Conformal",
    "Constraint",
    "CoreferenceScorer",
    "Describer",
    "Detectron2Describer",
    "Dilution",
    "Dropping",
    "Edit",
    "Eliminator",
    "Gazetteer",
    "Insertion",
    "Lowest",
    "Masking",
    "MinK",
    "Original",
    "Perturbation",
    "Reader",
    "Referent",
    "Repredictor",
    "Scorer",
    "Scores",
    "SiglipDescriber",
    "SignalReader",
    "Threshold",
    "Tool",
    "as_tool",
]
__getattr__ = lazily(__name__, __file__)
