ticks: 30
world: {size: [60, 40], edges: bounce}
groups:
  moths: {count: 200, nearest: 7, flee: {bats: {weight: 0.4, radius: 8}, owls: {radius: 3}}}
  bats:
    {model: couzin, count: 12, speed: 1.3, chase: {moths: {weight: 2, radius: all}},
     catch: {moths: {radius: 1.5, cooldown: 4}}}
  owls: {count: 3, max_speed: 2, chase: {bats: {}}, catch: {bats: {radius: 2}, moths: {cooldown: 9}}}
