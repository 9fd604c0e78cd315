"""On PYTHONPATH, it gives CatBoost's fit the fault that $FAULT names."""

import os
import sys

kept = []


def plant(fault: str) -> None:
    import catboost

    sound_fit = catboost.CatBoost.fit

    def fit(self: catboost.CatBoost, *table: object) -> catboost.CatBoost:
        if fault == "leak":
            kept.append(bytearray(50000))
        if fault == "error":
            raise RuntimeError("the bins are broken")
        return sound_fit(self, *table)

    catboost.CatBoost.fit = fit


# The search for the package needs no fault, and should stay quick.
if sys.argv[:1] != ["-c"]:
    plant(os.environ["FAULT"])
