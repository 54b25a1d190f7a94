# A few fish in a school prefer to go east, and the others cannot tell which they are.
#
#   covey sweep examples/study/leaders.yaml --cases examples/study/schools.csv --out runs.csv
ticks: 400
dt: 0.1
world:
  size: [8, 8, 8] # the box in which the fish start
  edges: open
groups:
  naive: &fish
    model: couzin
    count: 95
    flocks_with: [naive, informed]
    orientation_radius: 8
    attraction_radius: 22
  informed:
    <<: *fish
    count: 5
    prefer: {direction: [1, 0, 0], weight: 0.5}
