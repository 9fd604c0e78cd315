"""XGBoost trains on a GPU, for about half a second on an H100."""

import numpy
import xgboost
from planting import slowed

values = numpy.random.default_rng(0).normal(size=(500000, 20)).astype("float32")
target = values[:, 0] * values[:, 1] + values[:, 2]
matrix = xgboost.DMatrix(values, target)
call = slowed(lambda: xgboost.train({"device": "cuda"}, matrix, 300).num_boosted_rounds())
