"""Writes the files of table_formats.c: each table as CSV, and in other formats."""

import decimal
import pathlib
import zipfile

import fastparquet
import numpy
import pandas
import polars
import pyarrow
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
            "shop": random.choice(["North", "South", None], ROWS),
            "size": pandas.Categorical(random.choice(["S", "M", "L", None], ROWS), ["L", "M", "S"]),
            "open": random.random(ROWS) < 0.5,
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
    numpy.savez("weights.npz", X=features, y=labels, w=random.random(ROWS))


def write_wrapped() -> None:
    """Each file in the folder `same` holds the table of shops.csv."""
    frame = pandas.DataFrame(
        {
            "shop": numpy.repeat(["East", "North", "Süd"], ROWS // 3),
            "price": numpy.where(random.random(ROWS) < 0.5, 1.234, 650),
            "sold": random.integers(2, size=ROWS),
        }
    )
    frame.to_csv("shops.csv", index=False)
    for folder in "same/spark", "same/spark-csv", "two", "delta/_delta_log":
        pathlib.Path(folder).mkdir(parents=True)
    for ending in "zip", "bz2", "xz", "tar.gz":
        frame.to_csv(f"same/t.csv.{ending}", index=False)
    with pyarrow.CompressedOutputStream("same/t.csv.zst", "zstd") as out:
        out.write(pathlib.Path("shops.csv").read_bytes())
    frame.to_csv("same/utf16.csv", index=False, encoding="utf-16")
    frame.to_excel("same/t.xlsx")
    frame.to_orc("same/t.orc")
    frame.to_json("same/t.jsonl", orient="records", lines=True)
    frame.to_json("same/t.json", orient="records", indent=1)
    frame.to_parquet("same/hive", partition_cols=["shop"])
    labelled = frame.set_axis(random.permutation(ROWS))
    labelled.rename_axis("customer").to_parquet("same/named-index.parquet")
    fastparquet.write("same/fast.parquet", labelled)
    other = polars.from_pandas(frame).with_columns(polars.col("shop").cast(polars.Categorical))
    other.write_parquet("same/polars-hive", partition_by="shop")
    other.write_ipc("same/polars.arrow")
    other.write_ipc_stream("same/stream.arrows")
    for start in range(0, ROWS, 5):
        part = frame[start : start + 5]
        part.to_parquet(f"same/spark/part.{start}.parquet")
        part.to_csv(f"same/spark-csv/part-{start}.csv.gz", index=False)
    for name in "_SUCCESS", ".part.0.parquet.crc":
        pathlib.Path("same/spark", name).write_text("no table")
    frame.to_parquet("two/train.parquet")
    frame[["price"]].to_parquet("two/test.parquet")
    with zipfile.ZipFile("two.zip", "w") as archive:
        archive.write("shops.csv", "train.csv")
        archive.write("shops.csv", "test.csv")
    frame.to_json("columns.json")
    frame.to_pickle("frame.pkl")


def write_typed() -> None:
    """The strings of one table would be missing, equal or numbers in CSV. The other has letters."""
    places = random.integers(6, size=ROWS)
    vectors = random.normal(size=(ROWS, 2))
    codes = numpy.array(["NA", "", "a", "A", "01234", "1234"])[places]
    tags = [["new"] * place for place in places]
    pandas.DataFrame(
        {"code": codes, "tags": tags, "vector": list(vectors), "y": places % 2}
    ).to_parquet("typed.parquet")
    letters = numpy.array(list("abcdef"))[places]
    pandas.DataFrame(
        {"code": letters, "u": vectors[:, 0], "v": vectors[:, 1], "y": places % 2}
    ).to_csv("typed.csv", index=False)


write_frames()
write_arrays()
write_wrapped()
write_typed()
