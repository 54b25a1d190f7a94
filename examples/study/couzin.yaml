# Fish swim in open water under Couzin's model. With this orientation radius, they circle an empty
# core.
#
#   covey sweep examples/study/couzin.yaml --cases examples/study/radii.csv --out runs.csv
ticks: 5000
dt: 0.1
world:
  size: [8, 8, 8] # the box in which the fish start
  edges: open
groups:
  fish:
    model: couzin
    count: 100
    repulsion_radius: 1
    orientation_radius: 2
    attraction_radius: 16
    field_of_view: 270
    turn_rate: 40
    speed: 3
    noise: 0.05
