"""T5 in int8: on ONNX Runtime for a CPU, and on CTranslate2 for CUDA."""
