# The flock of speed-100k.yaml in an open world, far from where that began and flying on.
world: {size: [2236.068, 2236.068], edges: open}
groups:
  birds:
    count: 100000
    area: [1000000, -1000000, 2236.068, 2236.068]
    prefer: {direction: [1, 0], weight: 0.01}
