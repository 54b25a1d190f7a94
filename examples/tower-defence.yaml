# Waves of creeps cross a field and go round a bog, while the player builds walls to lengthen their
# route. Building a wall never pauses the game, because the creeps follow the old distance field
# until it has been repaired. Ogres are too wide for the gap in the second wall, so they go round
# its end.
#
#   covey run examples/tower-defence.yaml --realtime 60
ticks: 1500
world:
  map: tower-defence.txt
  cell_size: 3

x-attacker: &attacker
  count: 0
  area: [0, 42, 15, 12]
  goal: [211.5, 48]
  goal_radius: 6
  separation_radius: 3

groups:
  creeps:
    <<: *attacker
    max_speed: 1.2
  ogres:
    <<: *attacker
    navigate: path
    clearance: 1
    min_speed: 0.3
    max_speed: 0.8

events:
  - {at: 1, group: creeps, spawn: 30, every: 60, until: 900}
  - {at: 30, group: ogres, spawn: 4, every: 180, until: 750}

  # Three walls turn the route into a zigzag.
  - {at: 150, block: [18, 1, 2, 24]}
  - {at: 300, block: [30, 7, 2, 10]}
  - {at: 300, block: [30, 19, 2, 12]}
  - {at: 450, block: [49, 1, 2, 24]}

  # A gate in the last wall is open for 60 ticks in every 240.
  - {at: 600, open: [49, 13, 2, 5], every: 240}
  - {at: 660, block: [49, 13, 2, 5], every: 240}

  # Tar makes the gap costly to cross, and then the creeps get faster.
  - {at: 700, cost: [27, 16, 8, 4], value: 9}
  - {at: 800, set: {groups.creeps.max_speed: 1.6, groups.creeps.max_force: 0.35}}
