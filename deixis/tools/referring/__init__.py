"""Working out which objects a phrase means, with no trained head."""
