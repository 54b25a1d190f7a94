# 900 people leave an office floor by the nearest of three exits. At tick 60 a fire closes the east
# end of the corridor, and those who were heading for it turn back. They all follow one shared
# distance field.
#
#   covey run examples/evacuation.yaml --metrics - --every 50
ticks: 600
world:
  map: evacuation.txt
  cell_size: 3
groups:
  people:
    count: 900
    goal: [[1.5, 61.5], [238.5, 61.5], [111, 121.5]]  # the west, east and lobby exits
    goal_radius: 4
    radius: 6
    separation_radius: 2.5
    separation: 1.5
    max_force: 0.3
    min_speed: 0
events:
  - {at: 60, block: [76, 18, 3, 5]}
