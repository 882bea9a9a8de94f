# No head that was trained on non-commercial data. Lay it over a job with --config zero-shot.
classifier: zero_shot
describer: {head: null}
coreference: words
