# Two crowds on fields that take three ticks to flood, with every kind of event.
seed: 5
ticks: 60
world:
  size: [300, 210]
  cell_size: 1.5
  walls: [[60, 0, 2, 60], [60, 66, 2, 74], [120, 30, 40, 3], [140, 70, 1, 70]]
navigation: {cells_per_tick: 10000}
groups:
  slim: {count: 2500, goal: [[290, 20], [100, 200]], goal_radius: 12}
  wide: {count: 800, goal: [20, 100], clearance: 2, on_arrival: stay, max_speed: 2.5}
events:
  - {at: 5, block: [60, 60, 2, 6], every: 14}
  - {at: 12, open: [60, 60, 2, 6], every: 14}
  - {at: 9, cost: [80, 80, 30, 40], value: 6}
  - {at: 20, group: wide, goal: [250, 180]}
  - {at: 10, group: slim, spawn: 100, area: [70, 0, 40, 60], every: 15, until: 45}
  - {at: 35, set: {dt: 0.75, groups.slim.seek: 0.4}}
