# covey 0.1.0 made the tables and records beside this file. They are never made again.
#   covey sweep flocks.yaml --vary flock.poll_every=1,3 --seeds 2 --measure boids,polarisation --out flocks.csv
#   covey sweep flocks.yaml --cases walls-cases.csv --measure boids,polarisation --out walls.csv
ticks: 60
world: {size: [40, 40], gates: {g: [1, 1, 20, 20]}}
supervision: {max_restarts: 3}
cluster_distance: 3
stop_when: {metric: boids, at_most: 2, from: 3}
groups:
  prey: {count: 30, nearest: 5, prefer: {direction: [1, 0]}, flee: {hunters: {}}}
  hunters: {count: 10, model: couzin, chase: {prey: {}}, catch: {prey: {}}}
  particles: {count: 20, model: vicsek, noise: 1}
