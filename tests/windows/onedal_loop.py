"""oneDAL's boosted trees on constant labels, the loop in which users have seen it leak."""

import daal4py
import numpy

values = numpy.random.default_rng(0).random((100, 10))
labels = numpy.ones((100, 1))


def train() -> None:
    daal4py.gbt_regression_training(maxIterations=5).compute(values, labels)
