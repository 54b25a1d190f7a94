# A school in which a few fish would rather go east. None can tell who they are.
#
#   covey sweep examples/study/leaders.yaml --cases examples/study/schools.csv --out runs.csv
ticks: 400
dt: 0.1
world:
  size: [8, 8, 8] # where they start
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
