import numpy as np
import pytest

from keepsake.memory.classifier import Classifier


@pytest.mark.parametrize("labels", [["no", "yes"], ["a", "b", "c"]])
def test_a_saved_classifier_separates_what_it_was_fitted_on(tmp_path, labels):
    vectors = np.eye(len(labels), dtype=np.float32)
    Classifier.fit(vectors, labels).save(tmp_path / "weights.npz")
    loaded = Classifier.load(tmp_path / "weights.npz")
    assert loaded.predict(vectors) == labels
    assert loaded.probability(vectors, labels) == pytest.approx(1)
    assert loaded.probability(vectors, labels[-1:]).argmax() == len(labels) - 1
