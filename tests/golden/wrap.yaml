# Every default, with enough boids for the work to be shared among threads.
ticks: 40
world: {size: [560.3, 540.7]}
groups:
  birds: {count: 6000}
