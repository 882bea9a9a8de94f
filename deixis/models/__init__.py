"""Vision-language models, embedders and detectors: the only code that knows an architecture."""
