# Add harmless words to a text, with the model under `generator`.
graph: perturb
