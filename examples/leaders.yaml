# Ten fish in a school of a hundred prefer to go east. The others cannot tell which ten they are,
# and yet the whole school goes east.
#
#   covey run examples/leaders.yaml --metrics way.csv --measure naive.heading_x --every 50
ticks: 1500
dt: 0.1
world:
  size: [8, 8, 8]
  edges: open

x-fish: &fish
  model: couzin
  flocks_with: [informed, naive]
  orientation_radius: 10

groups:
  informed:
    <<: *fish
    count: 10
    prefer: {direction: [1, 0, 0], weight: 0.5}
  naive:
    <<: *fish
    count: 90
