# A school of fish swims in open water, in three dimensions, under Couzin's model. While the zone of
# orientation is narrow, the school circles an empty core. At tick 2000 the zone widens, and the
# fish all swim off in one direction.
#
#   covey run examples/school.yaml --trajectory school.xyz --every 10
ticks: 3000
dt: 0.1
world:
  size: [8, 8, 8]
  edges: open

groups:
  fish:
    model: couzin
    count: 100
    orientation_radius: 2
    attraction_radius: 16

events:
  - {at: 2000, set: {groups.fish.orientation_radius: 10}}
