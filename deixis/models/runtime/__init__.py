"""Triage's two encoders on ONNX Runtime, which starts in a fraction of PyTorch's time."""
