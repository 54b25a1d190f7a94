# A school that starts as two rings, read from a file, and goes on circling its centre.
# angular_momentum stays near 1 and polarisation near 0.
#
#   covey run examples/mill.yaml --metrics - --every 50
ticks: 600
world:
  size: [100, 100]
  edges: open
groups:
  fish:
    start: mill.csv
    radius: all
    cohesion: 0.002
    alignment: 0
    separation_radius: 2
    min_speed: 0.8
