# Two crowds whose paths are cut while others are still being searched for.
seed: 6
ticks: 60
world:
  size: [160, 120]
  walls: [[50, 0, 2, 50], [50, 58, 2, 50], [90, 30, 40, 3], [110, 60, 1, 60]]
navigation: {path_delay: 3}
groups:
  slim: {count: 500, goal: [[150, 10], [70, 110]], navigate: path, goal_radius: 6}
  wide: {count: 200, goal: [10, 60], navigate: path, clearance: 1, on_arrival: stay}
events:
  - {at: 2, block: [50, 50, 2, 8], every: 20}
  - {at: 12, open: [50, 50, 2, 8], every: 20}
  - {at: 25, group: wide, goal: [140, 100]}
  - {at: 15, group: slim, spawn: 30, area: [0, 0, 30, 30], every: 15}
  - {at: 45, cost: [60, 60, 30, 30], value: 4}
