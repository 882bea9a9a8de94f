"""Reading a shopper's message by rule, for models that cannot call tools."""
