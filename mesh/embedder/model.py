"""A sentence-transformers model, loaded to be small in memory and quick on this processor."""

import contextlib
import ctypes
import hashlib
import os
import sys
from collections.abc import Callable, Sequence

import torch
from sentence_transformers import SentenceTransformer

from recall.encoder import Vectors

_MOST_TOKENS = 512


class Model:
    """A `recall.encoder.Encoder`."""

    def __init__(
        self,
        name: str,
        downloading: Callable[[], contextlib.AbstractContextManager[None]] = contextlib.nullcontext,
    ) -> None:
        try:
            # Otherwise each start asks the hub whether the model has changed.
            model = SentenceTransformer(name, device="cpu", local_files_only=True)
        except Exception:
            # An interrupted download fails in another way for each file that it lacks.
            if os.path.isdir(name):
                raise
            with downloading():
                model = SentenceTransformer(name, device="cpu")
        model.max_seq_length = min(model.max_seq_length or _MOST_TOKENS, _MOST_TOKENS)
        self.identity = f"{name} {_fingerprint(model)}"
        self._model = model.eval()
        if has_fast_bfloat16():
            model.to(torch.bfloat16)
        else:
            _widen(model)
        _return_freed_memory()

    def encode_queries(self, texts: Sequence[str]) -> Vectors:
        return _unit(self._model.encode_query(list(texts), convert_to_tensor=True))

    def encode_passages(self, texts: Sequence[str]) -> Vectors:
        # A processor gains nothing from a batch of long texts, and pays for its padding.
        return _unit(self._model.encode_document(list(texts), batch_size=1, convert_to_tensor=True))

    def between_layers(self, call: Callable[[], object]) -> None:
        """Have ``call`` run often during an encoding, in the thread that encodes."""

        def hook(*_: object) -> None:
            call()

        for module in self._model.modules():
            if isinstance(module, torch.nn.Linear):
                module.register_forward_pre_hook(hook)


def has_fast_bfloat16() -> bool:
    """Without these instructions bf16 is emulated, and several times slower than fp32."""
    capabilities = torch.cpu.get_capabilities()
    return bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))


def _widen(model: torch.nn.Module) -> None:
    """Compute in fp32, but leave the vocabulary, most of the weights, as it is stored."""
    can_pack = "fbgemm" in torch.backends.quantized.supported_engines
    for module in model.modules():
        if type(module) is torch.nn.Embedding:
            module.register_forward_hook(lambda _module, _input, rows: rows.float())
        elif type(module) is torch.nn.Linear and can_pack:
            _pack(module)
        else:
            for tensor in (*module.parameters(recurse=False), *module.buffers(recurse=False)):
                if tensor.is_floating_point():
                    tensor.data = tensor.data.float()


def _pack(layer: torch.nn.Linear) -> None:
    """A short text's time goes to reading the weights, so lay them out once, in half the bytes."""
    bias = None if layer.bias is None else layer.bias.detach().float()
    packed = torch.ops.quantized.linear_prepack_fp16(layer.weight.detach().float(), bias)
    layer.weight.data = torch.empty(0)
    layer.forward = lambda input: torch.ops.quantized.linear_dynamic_fp16(input, packed)  # type: ignore[method-assign]


def _fingerprint(model: torch.nn.Module) -> str:
    """A name or a folder can come to hold other weights."""
    samples = [weights.detach().flatten()[:8].float().tolist() for weights in model.parameters()]
    return hashlib.sha256(repr(samples).encode()).hexdigest()[:12]


def _unit(embeddings: torch.Tensor) -> Vectors:
    vectors: Vectors = torch.nn.functional.normalize(embeddings.float()).numpy()
    return vectors


def _return_freed_memory() -> None:
    """Parsing a large vocabulary leaves glibc holding some 150 MB that nothing uses."""
    if sys.platform == "linux":
        with contextlib.suppress(AttributeError):
            ctypes.CDLL(None).malloc_trim(0)
