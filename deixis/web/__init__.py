"""The web app: a thin shell over the assistants, the graphs and the store."""
