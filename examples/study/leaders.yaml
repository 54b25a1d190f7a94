# A school in which a few fish would rather go east. None can tell who they are.
#
#   covey sweep examples/study/leaders.yaml --cases examples/study/schools.csv --out runs.csv
ticks: 2500
dt: 0.2
world:
  size: [8, 8] # where they start
  edges: open
groups:
  naive: &fish
    model: couzin
    zones: overlap
    count: 95
    flocks_with: [naive, informed]
    repulsion_radius: 1
    attraction_radius: 6
    field_of_view: 360
    turn_rate: 115
    speed: 1
    noise: 0.01
  informed:
    <<: *fish
    count: 5
    prefer: {direction: [1, 0], weight: 0.5}
