import numpy as np
import pytest
from scipy.special import softmax
from sklearn.ensemble import HistGradientBoostingClassifier

from deixis.models.trees import fit_trees, logits

SETTINGS = {"max_iter": 20, "learning_rate": 0.2, "max_bins": 31, "min_samples_leaf": 5}


@pytest.mark.parametrize("present", [[0, 1], [0, 2], [0, 1, 2]])
def test_saved_trees_give_scikit_learns_probabilities(present):
    random = np.random.default_rng(0)
    table = random.normal(size=(400, 4)).astype(np.float32)
    labels = np.array(present)[(3 * abs(table[:, 0] + table[:, 1])).astype(int) % len(present)]
    table[random.random(table.shape) < 0.2] = np.nan
    plain = HistGradientBoostingClassifier(**SETTINGS).fit(table[:300], labels[:300])
    trees = fit_trees(table[:300], labels[:300], 3, **SETTINGS)
    assert softmax(logits(trees, table), 1)[:, present] == pytest.approx(plain.predict_proba(table))


def test_one_class_or_an_empty_column_still_fits():
    table = np.column_stack([np.arange(60.0), np.full(60, np.nan)])
    assert logits(fit_trees(table, np.ones(60), 2), table).argmax(1).tolist() == [1] * 60
    labels = table[:, 0] >= 30
    assert (logits(fit_trees(table, labels, 2), table).argmax(1) == labels).all()
