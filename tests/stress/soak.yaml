# The world of scripts/soak. Its host, soak_host.c, limits the groups and adds the mayflies.
world:
  size: [96, 64]
  walls: [[44, 0, 2, 20], [44, 26, 2, 14], [44, 46, 2, 18]]
  gates: {door: [45, 20, 45, 26]}
navigation: {cells_per_tick: 2000}
network: {latency: 1, jitter: 2, loss: 0.02}
groups:
  walkers: {count: 100, area: [0, 0, 30, 64], goal: [90, 10], radius: 4, separation_radius: 1.5}
  scouts:
    {count: 20, area: [0, 0, 30, 64], goal: [[90, 55], [70, 5]], navigate: path, radius: 4,
     separation_radius: 1.5}
  moths: {count: 80, radius: 4, nearest: 7, separation_radius: 1, flee: {bats: {radius: 5}}}
  bats:
    {model: couzin, count: 6, speed: 1.3, attraction_radius: 8, chase: {moths: {radius: 20}},
     catch: {moths: {radius: 1.5, cooldown: 3}}}
  mayflies: {model: vicsek, count: 0, speed: 0.5, noise: 1}
events:
  - {at: 1, group: walkers, spawn: 1, every: 1}
  - {at: 2, group: scouts, spawn: 1, every: 4}
  - {at: 3, group: moths, spawn: 2, every: 3}
  - {at: 30, block: [44, 20, 2, 6], every: 50}
  - {at: 50, open: [44, 20, 2, 6], every: 50}
  - {at: 100, group: walkers, goal: [90, 40], every: 200}
  - {at: 200, group: walkers, goal: [90, 10], every: 200}
  - {at: 60, set: {network.loss: 0.2}, every: 100}
  - {at: 70, set: {network.loss: 0.02}, every: 100}
  - {at: 11, crash: flock, every: 100}
  - {at: 37, crash: flood, every: 200}
  - {at: 41, crash: paths, every: 200}
  - {at: 83, crash: scouts, every: 200}
