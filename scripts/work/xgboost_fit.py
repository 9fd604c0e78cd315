"""XGBoost trains 10 trees."""

import numpy
import xgboost
from planting import slowed

values = numpy.random.default_rng(0).normal(size=(5000, 20)).astype("float32")
target = values[:, 0] * values[:, 1] + values[:, 2]
matrix = xgboost.DMatrix(values, target)
call = slowed(lambda: xgboost.train({}, matrix, 10).inplace_predict(values[:100]))
