# speed-100k.yaml a hundred times over.
world: {size: [22360.68, 22360.68]}
groups:
  birds: {count: 10000000}
