"""The types that every layer shares, and the plugin registry. Nothing here imports a model."""
