"""An example of a deixis plugin package."""
