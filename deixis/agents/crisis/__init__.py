"""The assistant for a relief desk."""
