"""LangGraph state machines. These files hold wiring; the logic is in `deixis.tools`."""
