# Groups that see differently, a stale cache, and a clump too large for 32-bit sums.
seed: 2
ticks: 30
dt: 0.7
world: {size: [500, 300], edges: bounce}
flock: {poll_every: 3}
groups:
  starlings: {count: 3500, field_of_view: 250, flocks_with: [starlings, swifts]}
  swifts: {count: 1000, radius: 12, think_every: 2, max_speed: 2.5}
  gnats: {count: 600, area: [0, 0, 6, 6], radius: 5, separation_radius: 1}
  hawks: {count: 20, radius: 90, flocks_with: [starlings], separation: 0}
