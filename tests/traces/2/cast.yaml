# Its behaviours are those of tests/plugins.
ticks: 30
world: {size: [12, 8], walls: [[5, 0, 1, 6]]}
groups: {birds: {count: 3}}
actors:
  runner: {behaviour: relay, count: 4}
  scout: {behaviour: scout, params: {to: [11, 1]}}
links:
  - {from: runner, to: runner, latency: 1, jitter: 1}
  - {from: scout, to: flock, latency: 2, loss: 0.2}
events:
  - {at: 1, send: {to: runner/0, type: go}}
  - {at: 6, set: {links.1.loss: 0.5, actors.scout.params.from: [2, 2]}}
  - {at: 9, crash: runner/1}
  - {at: 14, partition: scout, until: 20}
