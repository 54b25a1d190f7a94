# Far from the origin, with one group that steers by the averages of all.
seed: 3
ticks: 30
world: {size: [100, 100], edges: open}
groups:
  near: {count: 3000, area: [-90000, 70000, 300, 300]}
  wide: {count: 2000, radius: all, flocks_with: [near, wide], separation_radius: 2}
