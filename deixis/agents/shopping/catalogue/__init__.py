"""A shop's products: reading them from its export, and the index that is kept of them."""
