"""Data set readers, metrics, experiments, training and reports."""
