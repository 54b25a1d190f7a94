seed: 3
ticks: 30
dt: 1.5
stop_when: {metric: arrived, at_least: 100, from: 5}
cluster_distance: 3
world:
  map: town.txt
  cell_size: 2
  walls: [[20, 0, 1, 3]]
  gates: {door: [21, 8, 21, 14]}
flock: {poll_every: 2}
navigation: {path_delay: 3, cells_per_tick: 70, replans_per_tick: 1}
supervision: {strategy: one_for_one, max_restarts: 50, period: 20}
groups:
  walkers: {start: town.csv, goal: [[44, 20], [30, 3]], navigate: path, goal_radius: 3, seek: 2}
  carts: {count: 8, area: [10, 8, 10, 6], goal: [28, 11], clearance: 1, on_arrival: stay, think_every: 2}
events:
  - {at: 3, block: [12, 4, 1, 2], every: 10, until: 20}
  - {at: 7, open: [12, 4, 1, 2], every: 10}
  - {at: 6, cost: [13, 5, 3, 3], value: 5}
  - {at: 14, group: carts, goal: [36, 12]}
  - {at: 16, group: carts, goal: [40, 12]}
  - {at: 5, group: walkers, spawn: 2, area: [0, 0, 6, 6], every: 5}
  - {at: 9, set: {dt: 1, flock.poll_every: 1, groups.carts.max_speed: 1.5}}
  - {at: 10, send: {to: boid/1, type: place, fields: {x: 18, y: 11, vx: 1}}}
  - {at: 11, crash: flock}
  - {at: 12, crash: flood}
  - {at: 13, crash: paths}
  - {at: 13, crash: boid/0}
