"""Detectron2: building a model from a config, running it, and fine-tuning it."""
