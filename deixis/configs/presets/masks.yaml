# For `deixis eval choice`: what stands in for an eliminated option.
experiment:
  methods: [poe]
  masks: ["[MASK]", "[N/A]", "[REMOVED]", "", drop]
