"""A converted model on ONNX Runtime. Any number of threads may run it at once."""

import os
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from mesh.embedder.converted import NETWORK, TOKENIZER, VOCABULARY
from mesh.embedder.machine import return_freed_memory
from recall.encoder import Vectors


class Network:
    def __init__(self, folder: Path) -> None:
        # Unless this is set by then, importing the library starts its reports to Microsoft.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime  # type: ignore[import-untyped]

        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        return_freed_memory()

        options = onnxruntime.SessionOptions()
        # Threads that share a run meet after each step, so one busy core would hold up them all.
        options.intra_op_num_threads = 1
        # Both would keep for good what the longest text needed.
        options.enable_cpu_mem_arena = False
        options.enable_mem_pattern = False
        self._session = onnxruntime.InferenceSession(
            folder / NETWORK, options, providers=["CPUExecutionProvider"]
        )
        self._has_segments = any(given.name == "segments" for given in self._session.get_inputs())

        # The open file outlives a deleted cache.
        self._vocabulary = (folder / VOCABULARY).open("rb")
        np.lib.format.read_magic(self._vocabulary)
        self._shape = np.lib.format.read_array_header_1_0(self._vocabulary)[0]
        self._offset = self._vocabulary.tell()
        return_freed_memory()

    def run(self, text: str, pair: str | None = None) -> Vectors:
        encoding = self._tokenizer.encode(text, pair)
        inputs = {"tokens": self._rows(encoding.ids)[None]}
        if self._has_segments:
            inputs["segments"] = np.array(encoding.type_ids)
        result: Vectors = self._session.run(None, inputs)[0].ravel()
        return result

    def _rows(self, ids: list[int]) -> Vectors:
        """Read these tokens' rows from the vocabulary file.

        The vocabulary is most of the model. Mapped for good, it would all become resident.
        """
        table = np.memmap(self._vocabulary, np.float16, "r", self._offset, self._shape)
        return np.asarray(table[ids], np.float32)
