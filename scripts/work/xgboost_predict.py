"""XGBoost predicts 1000 rows."""

import numpy
import xgboost
from planting import slowed

values = numpy.random.default_rng(0).normal(size=(1000, 20)).astype("float32")
target = values[:, 0] * values[:, 1] + values[:, 2]
model = xgboost.XGBRegressor(n_estimators=50).fit(values, target)
call = slowed(lambda: model.predict(values))
