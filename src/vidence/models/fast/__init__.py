"""The CPU path: the default encoders as ONNX Runtime graphs, built once from the maker's weights.

They start in about a second, since torch is never imported, and run in int8 at twice float32's speed.
Other architectures, and every model on a GPU, run through transformers.
"""
