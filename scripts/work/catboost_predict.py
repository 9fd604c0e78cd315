"""CatBoost predicts 20,000 rows."""

import catboost
import numpy
from planting import slowed

values = numpy.random.default_rng(0).normal(size=(20000, 20)).astype("float32")
target = values[:, 0] * values[:, 1] + values[:, 2]
model = catboost.CatBoostRegressor(50, verbose=False, allow_writing_files=False)
model.fit(values[:2000], target[:2000])
call = slowed(lambda: model.predict(values))
