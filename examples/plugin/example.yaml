scorer: {use: pixels, side: 16}
graph: {eliminator: lowest}
tools:
  - {use: delivery, days: 2}
