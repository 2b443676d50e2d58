"""Running built graphs on ONNX Runtime."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from otherwords.batching import in_chunks
from otherwords.engine.cache import damaged_entry
from otherwords.engine.hardware import Hardware
from otherwords.engine.runtimes import load_onnxruntime

MASKED = np.float32(-1e9)

_EMBEDDINGS_FILE = "embeddings.npy"
_BATCH_TOKENS = 512
# Each row is padded to a multiple of this, whatever its neighbours, so they cannot move its result.
_LENGTH_STEP = 4


def open_session(path: Path, hardware: Hardware) -> Any:
    onnxruntime = load_onnxruntime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = hardware.thread_count
    options.log_severity_level = 4
    # Idle threads must leave the cores to the other graphs.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    try:
        return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # the runtime's errors share no narrower base
        raise damaged_entry(path.parent, error) from None


def save_embeddings(table: np.ndarray, folder: Path) -> None:
    """Outside the graph, so that only the rows that a run uses are ever read into memory."""
    np.save(folder / _EMBEDDINGS_FILE, table.astype(np.float16))


def open_embeddings(built: Path) -> np.ndarray:
    try:
        return np.asarray(np.load(built / _EMBEDDINGS_FILE, mmap_mode="r", allow_pickle=False))
    except (OSError, ValueError, EOFError) as error:
        raise damaged_entry(built, error) from None


def padded_batches(
    rows: Sequence[Sequence[int]], embeddings: np.ndarray
) -> Iterator[tuple[list[int], dict[str, np.ndarray]]]:
    """The numbers of rows of a like length, with their `words` and `padding`."""
    lengths = [rounded_up(len(row), _LENGTH_STEP) for row in rows]
    order = sorted(range(len(rows)), key=lengths.__getitem__)
    for length, alike in groupby(order, key=lengths.__getitem__):
        for batch in in_chunks(alike, max(_BATCH_TOKENS // length, 1)):
            ids = np.array([[*rows[i], *[0] * (length - len(rows[i]))] for i in batch])
            padding = padding_mask([len(rows[i]) for i in batch], length)
            yield batch, {"words": embeddings[ids].astype(np.float32), "padding": padding}


def padding_mask(lengths: Sequence[int], longest: int) -> np.ndarray:
    """[rows, 1, 1, longest], to be added to attention's scores."""
    return np.asarray(MASKED * (np.arange(longest) >= np.array(lengths)[:, None, None, None]))


def rounded_up(count: int, step: int) -> int:
    return count + -count % step
