# For `deixis eval choice`: every method, and every eliminator.
experiment:
  methods: [mcp, default, lm, avg, calibration, channel, poe]
  eliminators: [lowest, below_average, min_k, conformal]
