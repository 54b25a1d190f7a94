#!/usr/bin/env bash
# Tests what walls stop: boids, their senses and their hunting.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../tap.bash"

# Writes s.yaml: two boids that fly south side by side, two units apart, with a wall between them.
write_neighbours() {
    printf 'x,y,vx,vy\n19.5,10,0,1\n21.5,10,0,1\n' >two.csv
    printf '%s\n' 'ticks: 30' 'world: {size: [40, 100], walls: [[20, 0, 1, 100]]}' \
        'groups: {a: {start: two.csv}}' >s.yaml
}

# Writes s.yaml: wolves and sheep on the two sides of a sealed wall that is thinner than the radius
# of a catch.
write_pens() {
    printf '%s\n' 'ticks: 500' 'world: {size: [40, 20], cell_size: 0.5, walls: [[40, 0, 1, 40]]}' \
        'groups:' '  sheep: {count: 50, area: [21, 0, 19, 20]}' \
        '  wolves: {count: 2, area: [0, 0, 19, 20], chase: {sheep: {}}, catch: {sheep: {}}}' >s.yaml
}

# Prints the x and y of each boid in the last tick of t.csv.
last_positions() {
    awk -F , 'NR > 1 { rows[$1] = rows[$1] " " $4 "," $5; last = $1 } END { print rows[last] }' t.csv
}

test_a_new_wall_pushes_nobody_across_a_sealed_one() {
    printf '%s\n' 'ticks: 200' 'world: {size: [40, 20], walls: [[20, 0, 1, 20]]}' \
        'groups: {p: {count: 100, area: [0, 0, 19, 20], goal: [35, 10]}}' \
        'events: [{at: 50, block: [14, 4, 6, 12]}]' >s.yaml
    covey 0 run s.yaml --trajectory t.csv --json
    same "$(column t.csv x | awk '$1 >= 20' | wc -l)" 0
    same "$(json boids) $(json arrived)" "100 0"
}

# Cell (21, 9) is two away through the old wall, and cell (19, 4) is five away on foot.
test_a_covered_boid_goes_to_the_nearest_cell_on_foot() {
    printf 'x,y,vx,vy\n19.5,9.5,0,0\n' >one.csv
    printf '%s\n' 'ticks: 1' 'world: {size: [40, 20], walls: [[20, 0, 1, 19]]}' \
        'groups: {p: {start: one.csv}}' 'events: [{at: 1, block: [10, 5, 10, 12]}]' >s.yaml
    covey 0 run s.yaml --trajectory t.csv
    same "$(last_positions)" " 19.5,4.5"
}

test_a_boid_with_no_way_out_from_under_a_wall_is_removed_with_a_warning() {
    printf '%s\n' 'ticks: 5' 'world: {size: [40, 20], walls: [[20, 0, 1, 20]]}' \
        'groups: {west: {count: 7, area: [0, 0, 19, 20]}, east: {count: 3, area: [22, 0, 9, 9]}}' \
        'events: [{at: 3, block: [0, 0, 20, 20]}]' >s.yaml
    covey 0 run s.yaml --json
    same "$(json boids) $(json arrived)" "3 0"
    has err "at tick 3, 7 boids of group 'west' had a wall built on them"
}

test_boids_of_any_model_do_not_feel_each_other_through_a_wall() {
    local keys
    write_neighbours
    for keys in 'model: boids' 'nearest: 1' 'field_of_view: 300' \
        'model: couzin, speed: 1, noise: 0, repulsion_radius: 3' 'model: couzin, speed: 1, noise: 0,
         orientation_radius: 1.5' 'flee: {a: {}}' 'chase: {a: {}}'; do
        covey 0 run s.yaml --set "groups.a={start: two.csv, $keys}" --trajectory t.csv
        same "$keys:$(last_positions)" "$keys: 19.5,40 21.5,40"
    done
}

# The pair is pushed apart as it would be with no wall, and never comes back to it.
test_transparent_walls_let_boids_feel_each_other() {
    write_neighbours
    covey 0 run s.yaml --set 'world.walls=[]' --ticks 10 --trajectory open.csv
    covey 0 run s.yaml --set world.transparent_walls=true --ticks 10 --trajectory t.csv
    cmp open.csv t.csv
    lacks t.csv "10,0,a,19.5,"
}

test_a_radius_of_all_sees_through_walls() {
    local keys
    write_neighbours
    for keys in 'radius: all' 'radius: all, nearest: 1' 'chase: {a: {radius: all, weight: 0.01}}'; do
        covey 0 run s.yaml --set "groups.a={start: two.csv, $keys}" --ticks 2 --trajectory t.csv
        same "$keys $(column t.csv vx | tail -n 2 | awk '{ printf "%d", ($1 > 0) }')" "$keys 10"
    done
}

test_no_prey_is_caught_through_a_sealed_wall() {
    write_pens
    covey 0 run s.yaml --json
    same "$(json boids)" 52
    covey 0 run s.yaml --json --set groups.wolves.chase.sheep.radius=all
    same "$(json boids)" 52
    covey 0 run s.yaml --json --set world.transparent_walls=true
    (($(json boids) < 30))
}

# The nearer sheep is behind the wall, and the other is in plain sight.
test_a_predator_catches_the_nearest_prey_that_it_can_see() {
    printf 'x,y,vx,vy\n21.2,5,0,0\n17,5,0,0\n' >sheep.csv
    printf 'x,y,vx,vy\n19.8,5,0,0\n' >wolf.csv
    printf '%s\n' 'ticks: 2' 'world: {size: [40, 20], walls: [[20, 0, 1, 20]]}' 'groups:' \
        '  sheep: {start: sheep.csv, separation: 0}' \
        '  wolf: {start: wolf.csv, max_force: 0, chase: {sheep: {radius: all}},' \
        '         catch: {sheep: {radius: 4}}}' >s.yaml
    covey 0 run s.yaml --trajectory t.csv
    same "$(column t.csv id | tail -n 2 | xargs)" "0 2"
}

test_edges_that_are_not_walls_are_refused_beside_a_map() {
    printf '..\n..\n' >map.txt
    refused "world.edges is 'wrap', but world.walls" run s.yaml --set 'world={edges: wrap, walls: []}'
    refused "world.edges is 'open', but world.map" run s.yaml --set 'world={edges: open, map: map.txt}'
    refused "world.edges is 'wrap', but a block, open or cost in events" run s.yaml \
        --set world.edges=wrap --set 'events=[{at: 9999, block: [1, 1, 1, 1]}]'
    has err "set edges to bounce"
    covey 0 run s.yaml --set 'world={edges: bounce, walls: []}'
}

run_tests
