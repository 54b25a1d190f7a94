ticks: 30
world: {size: [12, 7]}
flock: {poll_every: 2}
groups:
  near: {model: vicsek, count: 200, speed: 0.2, noise: 2, flocks_with: [near, far]}
  far: {model: vicsek, count: 30, radius: all, noise: 6, prefer: {direction: [1, -2], weight: 0.3}}
  few: {model: vicsek, count: 50, radius: 3, nearest: 4, field_of_view: 200, goal: [6, 3], goal_radius: 0}
