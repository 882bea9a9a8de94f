"""The object describer: from a picture to the objects in it."""
