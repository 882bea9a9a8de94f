"""The `deixis` command."""
