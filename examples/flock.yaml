# Twenty thousand starlings fly in a world whose edges wrap around. They start in disorder and
# gather into flocks.
#
#   covey run examples/flock.yaml --metrics order.csv --every 10
ticks: 3000
world:
  size: [1000, 1000]
groups:
  starlings:
    count: 20000
