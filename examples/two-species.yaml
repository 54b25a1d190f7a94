# Slow rooks and quick jackdaws fly between four walls. Jackdaws follow rooks as well as their own
# kind, while rooks follow only rooks. Every bird keeps its distance from every other.
#
#   covey run examples/two-species.yaml --trajectory birds.csv --every 10
ticks: 1500
world:
  size: [400, 250]
  edges: bounce

x-crow: &crow
  radius: 14
  field_of_view: 300
  separation_radius: 3

groups:
  rooks:
    <<: *crow
    count: 900
    area: [0, 0, 150, 250]
    max_speed: 0.8
  jackdaws:
    <<: *crow
    count: 400
    area: [250, 0, 150, 250]
    flocks_with: [jackdaws, rooks]
    min_speed: 0.7
    max_speed: 1.4
