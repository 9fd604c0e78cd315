# shellcheck shell=bash
# `bisect --pip` on released wheels. It needs the functions of wheels.sh.

# XGBoost 3.1.1 leaks when it predicts on a frame with categories. 3.1.0 is left out, as it
# sometimes crashes there.
bisect_finds_the_first_leaking_xgboost() {
    local folder environment
    folder=$(mktemp -d) && environment=$(wheel_env xgboost-cpu==3.1.3) || return
    cat >"$folder/cities.py" <<'PYTHON'
import pandas
import xgboost

names = [f"city number {number}" for number in range(2000)]


def make_frame() -> pandas.DataFrame:
    return pandas.DataFrame({"city": pandas.Categorical(names[:8], categories=names)})


matrix = xgboost.DMatrix(make_frame(), label=list(range(8)), enable_categorical=True)
booster = xgboost.train({"nthread": 1}, matrix, num_boost_round=2)


def predict() -> None:
    booster.inplace_predict(make_frame())
PYTHON
    build/treeprobe bisect --pip xgboost-cpu==3.0.5,3.1.1,3.1.3 -o "$folder/result.json" -- \
        leak --python "$environment/bin/python" --call "$folder/cities.py:predict" --cycles 200 || true
    grep -q '"first_bad": *"xgboost-cpu==3.1.1"' "$folder/result.json" &&
        grep -q '"last_good": *"xgboost-cpu==3.0.5"' "$folder/result.json" && rm -r "$folder"
}
