"""The graphs that langgraph.json serves. DEIXIS_CONFIG may name a config to lay over them all."""

import os

import deixis
from deixis.core.picture import refuse_paths

refuse_paths()
choose, resolve, triage, perturb = (
    deixis.load(name, config=os.environ.get("DEIXIS_CONFIG"))
    for name in ("choose", "resolve", "triage", "perturb")
)
