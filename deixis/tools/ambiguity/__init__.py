"""Whether a request, by its wording, leaves open which object it is about."""
