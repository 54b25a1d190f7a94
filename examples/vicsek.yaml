# In Vicsek's model, each particle takes the mean heading of those around it, plus some noise. The
# particles line up with each other until tick 1000, when an event raises the noise and they fall
# back into disorder.
#
#   covey run examples/vicsek.yaml --metrics order.csv --every 20
ticks: 1500
world:
  size: [16, 16]

groups:
  particles:
    model: vicsek
    count: 1000
    radius: 1
    speed: 0.1
    noise: 0.8

events:
  - {at: 1000, set: {groups.particles.noise: 5.5}}
