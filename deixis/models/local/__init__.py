"""Vision-language models that run in this process, on transformers."""
