ticks: 20
world: {size: [70, 50, 9]}
groups:
  birds: {count: 230, radius: 6, field_of_view: 300}
  pile: {count: 6, area: [5, 5, 5, 0, 0, 0], min_speed: 0, max_speed: 0, radius: all}
  ranked: {count: 30, radius: all, nearest: 3, goal: [60, 40, 2]}
  motes: {model: vicsek, count: 60, radius: 5, speed: 1, noise: 1}
events:
  - {at: 3, set: {groups.pile.max_speed: 1}}
  - {at: 5, group: birds, spawn: 20, area: [0, 0, 0, 9, 9, 9]}
