"""Writes the files of table_formats.c: each table as CSV, and in other formats."""

import decimal
import pathlib
import zipfile

import numpy
import pandas
import scipy.sparse

ROWS = 60
random = numpy.random.default_rng(1)


class Trap:
    """Unpickling it makes a file."""

    def __reduce__(self) -> tuple[object, ...]:
        return open, ("unpickled", "w")


def save_frame(name: str, frame: pandas.DataFrame, index: bool = False) -> None:
    frame.to_csv(f"{name}.csv", index=index)
    frame.to_parquet(f"{name}.parquet")
    frame.to_feather(f"{name}.feather")


def write_frames() -> None:
    gaps = random.random(ROWS) < 0.2
    frame = pandas.DataFrame(
        {
            "day": pandas.date_range("2024-03-01", periods=ROWS, tz="UTC"),
            " price ": numpy.where(gaps, numpy.nan, random.normal(size=ROWS)),
            "weight": random.normal(size=ROWS).astype("float32"),
            "count": pandas.Series(random.integers(9, size=ROWS), dtype="Int64").mask(gaps),
            "shop": random.choice(["North", "north ", "South", "NA", None], ROWS),
            "size": pandas.Categorical(random.choice(["S", "M", "L", None], ROWS), ["L", "M", "S"]),
            "open": random.random(ROWS) < 0.5,
            "digits": random.choice(["1.5", "20", "?"], ROWS),
            "fee": [decimal.Decimal(int(cents)) / 100 for cents in random.integers(999, size=ROWS)],
            "nothing": None,
            "sold": random.choice(["yes", "no", None], ROWS),
        }
    )
    save_frame("mixed", frame)
    save_frame("indexed", frame.sample(frac=1, random_state=1), index=True)
    frame.loc[2, "weight"] = numpy.inf
    save_frame("infinite", frame)
    save_frame("no-rows", frame[:0])


def write_arrays() -> None:
    features = random.normal(size=(ROWS, 4)) * (random.random((ROWS, 4)) < 0.6)
    features[0] = 0
    labels = random.integers(2, size=ROWS)
    table = numpy.column_stack([features, labels])
    numpy.savetxt("plain.csv", table, delimiter=",")
    numpy.save("plain.npy", table)
    numpy.save("fortran.npy", numpy.asfortranarray(table).astype(">f8"))
    numpy.save("records.npy", numpy.rec.fromarrays(table.T, names="a,b,c,d,y"))
    numpy.savez_compressed("plain.npz", y=numpy.array(["no", "yes"])[labels], X=features)
    scipy.sparse.save_npz("sparse.npz", scipy.sparse.csc_matrix(table))
    lines = [
        f"{label:+} " + " ".join(f"{i + 1}:{value}" for i, value in enumerate(row) if value)
        for label, row in zip(2 * labels - 1, features)
    ]
    pathlib.Path("libsvm.txt").write_bytes("\r\n".join(["\ufeff# made up", *lines]).encode())
    numpy.savez("uneven.npz", X=features, y=labels[:9])
    numpy.save("pickled.npy", numpy.array([[Trap(), 1]] * ROWS))
    numpy.savez("pickled.npz", X=features, y=numpy.array([Trap()] * ROWS))
    with zipfile.ZipFile("book.xlsx", "w") as book:
        book.writestr("[Content_Types].xml", "<Types/>")


write_frames()
write_arrays()
