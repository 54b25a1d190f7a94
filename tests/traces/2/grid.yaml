ticks: 30
world: {map: grid.csv, open_values: [0, 2], cell_size: 4}
groups: {mice: {count: 8, model: couzin, goal: [2, 10], navigate: path, on_arrival: stay}}
