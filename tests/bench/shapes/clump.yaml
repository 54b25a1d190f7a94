# All the boids are in one spot, and too slow to leave it. Two points in a square are within a tenth
# of its side of each other with a chance of 0.0288, so each has 576 neighbours.
world: {size: [2236.068, 2236.068]}
groups:
  birds: {count: 20000, area: [1000, 1000, 100, 100], min_speed: 0, max_speed: 0.01}
