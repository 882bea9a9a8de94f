# Process of elimination that keeps the right option with a stated probability.
extends: poe
choose: {eliminator: conformal}
