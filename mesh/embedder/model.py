"""A model on torch, which is how one runs that can't be converted."""

import contextlib
from collections.abc import Callable, Sequence

import torch
from sentence_transformers import SentenceTransformer

from mesh.embedder.machine import return_freed_memory, thread_count
from mesh.embedder.originals import Downloading, identity_of, load
from recall.encoder import Vectors


class Model:
    """A `recall.encoder.Encoder`."""

    def __init__(self, name: str, downloading: Downloading = contextlib.nullcontext) -> None:
        model = load(SentenceTransformer, name, downloading)
        self.identity = identity_of(name, model)
        self._model = model.eval()
        if has_fast_bfloat16():
            model.to(torch.bfloat16)
        else:
            _widen(model)
        self.encode_queries(["The first call sets up the tokenizer, which must not be a race."])
        return_freed_memory()

    def encode_queries(self, texts: Sequence[str]) -> Vectors:
        torch.set_num_threads(thread_count())
        return _unit(self._model.encode_query(list(texts), convert_to_tensor=True))

    def encode_passages(self, texts: Sequence[str]) -> Vectors:
        torch.set_num_threads(thread_count())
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
    """Say whether the processor has bf16 instructions.

    Without these instructions bf16 is emulated, and several times slower than fp32.
    """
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
    """Pack a layer's weights in fp16, since a short text's time goes to reading them."""
    bias = None if layer.bias is None else layer.bias.detach().float()
    packed = torch.ops.quantized.linear_prepack_fp16(layer.weight.detach().float(), bias)
    layer.weight.data = torch.empty(0)
    layer.forward = lambda input: torch.ops.quantized.linear_dynamic_fp16(input, packed)  # type: ignore[method-assign]


def _unit(embeddings: torch.Tensor) -> Vectors:
    vectors: Vectors = torch.nn.functional.normalize(embeddings.float()).numpy()
    return vectors
