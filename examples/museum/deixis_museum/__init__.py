"""A museum guide for deixis."""
