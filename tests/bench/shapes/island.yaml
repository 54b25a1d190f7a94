# The flock of speed-100k.yaml, in a world with 200,000 times the area.
world: {size: [1000000, 1000000]}
groups:
  birds: {count: 100000, area: [500000, 500000, 2236.068, 2236.068]}
