"""Readers of the files that messengers, social networks and survey tools export."""
