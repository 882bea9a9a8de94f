"""The assistants that people talk to."""
