"""One module for each task of `deixis eval`."""
