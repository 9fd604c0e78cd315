"""A script that imports XGBoost and trains. Its whole life is slowed, the imports too."""

import importlib
import time

from planting import stretch

start = time.perf_counter()
values = importlib.import_module("numpy").random.default_rng(0).normal(size=(100000, 20))
model = importlib.import_module("xgboost").XGBRegressor(n_estimators=70)
model.fit(values, values[:, 0] * values[:, 1] + values[:, 2])
model.predict(values[:1000])
stretch(start)
