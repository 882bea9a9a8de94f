"""One step each: scorers, elimination, re-prediction, describers, perturbations."""
