"""Reading a config and building the parts that it names."""
