"""Turn a sentence-transformers model into files that ONNX Runtime runs in int8."""
