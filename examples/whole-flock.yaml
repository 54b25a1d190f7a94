# In open space, each boid steers by the average position and velocity of all the others. The flock
# refreshes those averages only every fifth tick, so they are up to four ticks old. Watch the
# metrics cache_age and polarisation.
#
#   covey run examples/whole-flock.yaml --metrics -
ticks: 300
world:
  size: [200, 200]
  edges: open
flock:
  poll_every: 5
groups:
  swarm:
    count: 10000
    radius: all
    cohesion: 0.0002
    alignment: 0.1
    separation: 0
    min_speed: 1.5
    max_speed: 2
