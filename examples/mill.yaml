# A school of fish starts as two rings, which are read from a file, and keeps circling its centre.
# The metric angular_momentum stays near 1, and polarisation stays near 0.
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
