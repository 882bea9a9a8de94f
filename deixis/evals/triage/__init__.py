"""Measuring and training triage on CrisisMMD."""
