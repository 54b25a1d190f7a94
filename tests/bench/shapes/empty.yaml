# A huge world, in which hardly any boid has a neighbour.
world: {size: [1000000, 1000000]}
groups:
  birds: {count: 100000}
