# Two swarms race from opposite corners to the middle of a maze. The ants all follow one distance
# field that is flooded from the goal, while each beetle requests a path of its own.
#
#   covey run examples/maze.yaml --trajectory maze.csv --every 5
ticks: 1500
world:
  map: maze.txt
  cell_size: 3

x-runner: &runner
  count: 150
  goal: [115.5, 61.5]
  goal_radius: 6
  radius: 6
  separation_radius: 2.5

groups:
  ants:
    <<: *runner
    area: [0, 0, 36, 36]
    navigate: field
  beetles:
    <<: *runner
    area: [195, 87, 36, 36]
    navigate: path
