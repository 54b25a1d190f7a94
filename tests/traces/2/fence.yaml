ticks: 30
world: {map: fence.pgm, open_above: 150, transparent_walls: true}
groups:
  west: {count: 4, area: [0, 0, 3, 4], goal: [7, 1], flocks_with: [west, east]}
  east: {count: 4, area: [4, 0, 4, 4], model: vicsek, goal: [3.75, 2.5], goal_radius: 0.1}
events: [{at: 20, block: [0, 0, 3, 4]}]
