# Process of elimination: score the letters, drop the lowest, mask it, predict again.
choose:
  scorer: {use: mcp, debias: none}
  eliminator: lowest
  repredictor: mask
