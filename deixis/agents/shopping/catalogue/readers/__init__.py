"""A reader for each system that exports products."""
