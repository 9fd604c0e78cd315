"""NumPy's arrays and SciPy's sparse matrices as parts. Neither is ever copied whole."""

from __future__ import annotations

from treeprobe_part import CHUNK, NAN, Part, is_a, loaded
from treeprobe_scalars import TEXT, hashes_of, seconds_of_array

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from treeprobe_part import Foreign

PLAIN_KINDS = "biufcmMSUT"  # of dtype
LARGEST_DENSE = 2**24  # a sparse matrix with more cells is read by its nonzeros alone
BAND = 2**20  # nonzeros that are sorted at a time


def pieces_of(array: Foreign) -> Iterator[Foreign]:
    """Flat, in C order, however the array lies in memory."""
    if array.size <= CHUNK:
        yield array.reshape(-1)
        return
    rows = CHUNK * len(array) // array.size
    for start in range(0, len(array), rows or 1):
        yield from pieces_of(array[start : start + rows] if rows else array[start])


def as_chunk(piece: Foreign) -> Foreign:
    kind = piece.dtype.kind
    if kind in "SUT":
        return hashes_of(piece.tolist())
    if kind in "mM":
        return seconds_of_array(piece)
    if kind == "c":
        return loaded("numpy").stack([piece.real, piece.imag], axis=1).reshape(-1)
    if is_a(type(piece), "numpy", "MaskedArray"):
        return piece.astype("float64").filled(NAN)
    return piece


def without_subclass(array: Foreign) -> Foreign:
    return array if is_a(type(array), "numpy", "MaskedArray") else loaded("numpy").asarray(array)


def part_of_array(path: str, array: Foreign) -> Part:
    array, dtype = without_subclass(array), array.dtype
    shape = [*array.shape, 2] if dtype.kind == "c" else array.shape
    kind, name = ("texts", TEXT) if dtype.kind in "SUT" else ("numbers", dtype.name)
    return Part(path, kind, name, shape, lambda: map(as_chunk, pieces_of(array)))


def band_of_triples(matrix: Foreign, start: int, end: int) -> Foreign:
    """The coordinate format cannot be sliced."""
    numpy = loaded("numpy")
    found = [numpy.zeros(0, "intp")]
    for first in range(0, len(matrix.data), BAND):
        rows = matrix.row[first : first + BAND]
        found.append(first + numpy.flatnonzero((rows >= start) & (rows < end)))
    chosen = numpy.concatenate(found)
    triples = matrix.data[chosen], (matrix.row[chosen] - start, matrix.col[chosen])
    return loaded("scipy.sparse").csr_matrix(triples, shape=(end - start, matrix.shape[1]))


def bands_of(matrix: Foreign) -> Iterator[tuple[int, Foreign]]:
    """Each is the number of a row, and a CSR copy of some rows from there on."""
    if matrix.format not in ("csr", "csc", "lil"):
        matrix = matrix.tocoo(copy=False)
    rows = matrix.shape[0]
    step = max(1, rows * BAND // max(matrix.nnz, BAND))
    for start in range(0, rows, step):
        end = min(start + step, rows)
        band = band_of_triples(matrix, start, end) if matrix.format == "coo" else matrix[start:end]
        band = band.tocsr(copy=True)
        band.sum_duplicates()
        band.eliminate_zeros()
        yield start, band


def dense_chunks(matrix: Foreign) -> Iterator[Foreign]:
    step = max(1, BAND // max(matrix.shape[1], 1))
    for _, band in bands_of(matrix):
        for start in range(0, band.shape[0], step):
            yield from map(as_chunk, pieces_of(band[start : start + step].toarray()))


def nonzero_chunks(matrix: Foreign) -> Iterator[tuple[Foreign, Foreign]]:
    for start, band in bands_of(matrix):
        triples = band.tocoo(copy=False)
        yield (start + triples.row.astype("int64")) * matrix.shape[1] + triples.col, triples.data


def part_of_sparse(path: str, matrix: Foreign) -> Part:
    shape = [*matrix.shape, 2] if matrix.dtype.kind == "c" else matrix.shape
    if len(matrix.shape) != 2:
        matrix = matrix.reshape((matrix.shape[0], -1))
    part = Part(path, "numbers", matrix.dtype.name, shape, lambda: dense_chunks(matrix))
    if part.count > LARGEST_DENSE and matrix.dtype.kind != "c":
        part.is_sparse, part.chunks = True, lambda: nonzero_chunks(matrix)
    return part
