"""scikit-learn trains 30 trees."""

import numpy
from planting import slowed
from sklearn.ensemble import HistGradientBoostingRegressor

values = numpy.random.default_rng(0).normal(size=(10000, 20)).astype("float32")
target = values[:, 0] * values[:, 1] + values[:, 2]
model = HistGradientBoostingRegressor(max_iter=30)
call = slowed(lambda: model.fit(values, target).predict(values[:100]))
