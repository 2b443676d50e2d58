"""Word vectors from a corpus alone: a truncated SVD of its words' positive mutual information."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import svds

Vectors = NDArray[np.float32]
Integers = NDArray[np.int64]

DIMENSIONS = 64
WINDOW = 5
FITTED = f"ppmi-svd-{DIMENSIONS}"

_SMOOTHING = 0.75  # of the contexts' counts, or rare ones would seem to tell the most
_NO_LENGTH = 1e-6


def fitted_vectors(ids: Integers, owners: Integers, size: int) -> Vectors:
    """[size, DIMENSIONS], from tokens' `ids` and the text that owns each. A lone word gets 0."""
    together = sparse.csr_array((size, size))
    for gap in range(1, WINDOW + 1):
        is_near = owners[gap:] == owners[:-gap]
        places = ids[:-gap][is_near], ids[gap:][is_near]
        together += sparse.coo_array((np.ones(len(places[0])), places), (size, size)).tocsr()
    pairs = (together + together.T).tocoo()
    vectors = np.zeros((size, DIMENSIONS), np.float32)
    if not pairs.nnz:
        return vectors
    totals = pairs.sum(axis=1)
    contexts = totals**_SMOOTHING / (totals**_SMOOTHING).sum()
    pairs.data = np.log(pairs.data / totals[pairs.row] / contexts[pairs.col]).clip(min=0)
    information = pairs.tocsr()
    information.eliminate_zeros()
    if size > 4 * DIMENSIONS and information.nnz:
        start = np.random.default_rng(0).normal(size=size)
        left, strengths, _ = svds(information, DIMENSIONS, v0=start, tol=1e-3)
    else:
        left, strengths, _ = np.linalg.svd(information.toarray())
    found = (left * np.sqrt(strengths))[:, :DIMENSIONS]
    vectors[:, : found.shape[1]] = unit_rows(found)
    return vectors


def unit_rows(vectors: Vectors) -> Vectors:
    """A row of no length stays 0."""
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(vectors * (lengths > _NO_LENGTH) / lengths.clip(min=_NO_LENGTH))
