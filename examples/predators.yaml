# Each starling steers by its seven nearest neighbours, and flees from any hawk that comes close.
# The hawks are faster but turn more slowly, and they rest for 40 ticks after each catch.
#
#   covey run examples/predators.yaml --metrics hunt.csv --every 50
ticks: 1500
world:
  size: [300, 200]

groups:
  starlings:
    count: 1200
    radius: 20
    nearest: 7
    alignment: 0.15
    flee: {hawks: {weight: 0.5, radius: 20}}
  hawks:
    count: 3
    flocks_with: []
    max_force: 0.08
    max_speed: 1.4
    separation: 0
    chase: {starlings: {weight: 1, radius: 60}}
    catch: {starlings: {radius: 1.5, cooldown: 40}}
