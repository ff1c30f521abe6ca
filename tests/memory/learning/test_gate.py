import numpy as np

from keepsake.memory.classifier import Classifier
from keepsake.memory.learning import gate, training
from tests.memory.learning import development


def test_the_shipped_weights_fit_the_training_text(embedder):
    texts, labels = zip(*training.examples()[::8], strict=True)
    classifier = Classifier.load(gate.WEIGHTS)
    likeliest = classifier.probabilities(embedder.embed(texts)).argmax(axis=1)
    assert np.mean(np.array(classifier.labels)[likeliest] == np.array(labels)) > 0.75


def test_the_development_cases_stay_right(database, embedder):
    outcomes = list(development.outcomes(database, embedder))
    assert np.mean([not (each.missed or each.false) for each in outcomes]) >= 0.97
    assert np.mean([each.false for each in outcomes]) <= 0.015
