# For `deixis eval choice`: solved examples, with their own pictures.
experiment:
  methods: [mcp, poe]
  shots: [0, 1, 3]
  seeds: [0, 1, 2]
