# A radius beyond the wrapped world's height, circular means, and boids that start on one point.
seed: 4
ticks: 30
world: {size: [900, 13]}
groups:
  shoal: {count: 1500}
  pile: {count: 30, area: [5, 5, 0, 0], min_speed: 0, max_speed: 0}
  drifters: {count: 500, area: [800, 0, 100, 5], radius: all}
