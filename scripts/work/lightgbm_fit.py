"""LightGBM trains 10 trees."""

import lightgbm
import numpy
from planting import slowed

values = numpy.random.default_rng(0).normal(size=(2000, 20)).astype("float32")
target = values[:, 0] * values[:, 1] + values[:, 2]
settings = {"verbose": -1, "force_row_wise": True}
call = slowed(
    lambda: lightgbm.train(settings, lightgbm.Dataset(values, target), 10).predict(values)
)
