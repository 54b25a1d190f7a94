ticks: 30
dt: 0.1
world: {size: [8, 8, 8], edges: open}
groups:
  fish: {model: couzin, count: 70, orientation_radius: 2, attraction_radius: 16}
  leaders: {model: couzin, count: 10, zones: overlap, flocks_with: [fish], prefer: {direction: [1, 1, 1]}}
events:
  - {at: 15, set: {groups.fish.noise: 0.5, groups.fish.turn_rate: 400}}
