import numpy as np
import polars as pl
import pytest
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

from cemcore.domain.scales import FIVE
from cemcore.learning.method import GRADES, Dataset
from cemcore.learning.methods.paper import PAPER


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("classes", [(4,), (2, 5), (1, 2, 4, 5)])
def test_the_stored_arrays_predict_as_scikit_learn_does(classes):
    rng = np.random.default_rng(0)
    labels = rng.choice(classes, 150)
    inputs = (rng.normal(labels[:, None], 1, (150, 3)) * [1, 50, 900] + [2000, 0, 0]).astype(np.float32)
    inputs[-1] *= 40  # an unlabelled outlier, which must not reach the scaling
    targets = np.where(np.arange(150) < 100, labels, 0)
    features = pl.DataFrame(inputs).with_columns(top_m=pl.int_range(150, dtype=pl.Int32), reason=None)
    dataset = Dataset("A", "A", "sonic", features, targets, targets, GRADES.to_frame())

    grades = PAPER.predict(PAPER.fit([dataset], FIVE, 7), dataset, FIVE)

    reference = make_pipeline(MinMaxScaler(), MLPClassifier((200,), random_state=7)).fit(inputs[:100], labels[:100])
    assert grades.schema == GRADES
    assert grades["predicted"].to_list() == reference.predict(inputs).tolist()
    if len(classes) > 1:
        assert grades["confidence"].to_numpy() == pytest.approx(reference.predict_proba(inputs).max(axis=1), abs=1e-4)
    else:
        assert grades["confidence"].is_null().all()
