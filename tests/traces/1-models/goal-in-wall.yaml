ticks: 20
world: {size: [20, 10], edges: wrap, walls: [[10, 0, 1, 8]]}
groups: {p: {count: 6, area: [0, 0, 8, 10], goal: [10.75, 3]}}
