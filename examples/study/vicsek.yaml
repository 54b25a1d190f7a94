# In Vicsek's model, each particle takes the mean heading of those within its radius, and then turns
# by a random angle.
#
#   covey sweep examples/study/vicsek.yaml --vary groups.particles.noise=0:6:0.5 --out runs.csv
ticks: 2000
world:
  size: [10, 10]
groups:
  particles:
    model: vicsek
    count: 400
    radius: 1
    speed: 0.03
    noise: 2
