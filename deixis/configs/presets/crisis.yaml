# The crisis assistant.
agent: crisis
