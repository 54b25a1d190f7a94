ticks: 30
stop_when: {metric: boids, at_most: 0}
world: {size: [20, 16, 12], edges: open}
network: {latency: 1, jitter: 2, loss: 0.1}
flock: {forget_after: 5}
groups:
  moths:
    {count: 14, radius: all, nearest: 3, field_of_view: 300, separation_radius: 2, cohesion: 0.02,
     alignment: 0.1, separation: 0.4, max_force: 0.3, min_speed: 0.2, max_speed: 0.9,
     flee: {bats: {weight: 0.4, radius: 8}}, prefer: {direction: [1, 0, 1], weight: 0.1}}
  bats:
    {model: couzin, count: 4, speed: 1.3, noise: 0.1, repulsion_radius: 0.5, orientation_radius: 3,
     attraction_radius: 9, zones: overlap, turn_rate: 60, chase: {moths: {weight: 2, radius: all}},
     catch: {moths: {radius: 3, cooldown: 6}}}
  midges: {model: vicsek, count: 6, speed: 0.3, noise: 1, radius: 5, flocks_with: [midges, moths]}
events:
  - {at: 12, partition: boid/0-3, until: 20}
  - {at: 14, set: {network.loss: 0.3}}
