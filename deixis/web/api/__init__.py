"""The JSON API under /v1, which programs, the pages and the widget all use."""
