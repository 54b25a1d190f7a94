#!/usr/bin/env bash
# Tests maps and start files as other programs write them, and files that were cut short or padded.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../tap.bash"

inputs=$COVEY_SOURCE/tests/inputs

# ---- Maps ----

# reaches COUNT MAP X,Y [OPTION...]: checks that COUNT cells can be reached from that cell.
reaches() {
    covey 0 field "$2" --goal "$3" --json "${@:4}"
    same "$(json reached)" "$1"
}

# finds_path true|false MAP [OPTION...]: checks whether a path joins the two rooms of the robot's
# map.
finds_path() {
    covey 0 path "$2" --from 6,10 --to 22,10 --json "${@:3}"
    same "$(json found)" "$1"
}

# Writes w.yaml, in which one boid starts at X,Y in a world with these keys.
write_world() {
    printf 'x,y,vx,vy\n%s,0,0\n' "$1" >one.csv
    echo "{ticks: 1, world: {$2}, groups: {birds: {start: one.csv}}}" >w.yaml
}

test_a_robots_unknown_space_is_a_wall_unless_the_threshold_is_lowered() {
    cp "$inputs/robot-map.pgm" .
    finds_path false robot-map.pgm
    finds_path false robot-map.pgm --open-above 205
    finds_path true robot-map.pgm --open-above 204.5
    write_world 0.5,0.5 'map: robot-map.pgm'
    refused "starts in a wall" run w.yaml
    covey 0 check w.yaml --set world.open_above=127
    has out "open_above: 127"
    printf 'version 1\n0 robot-map.pgm 30 20 0 0 29 0 29\n' >q.scen
    covey 0 path --queries q.scen --open-above 127 --json
    same "$(json queries) $(json mismatches)" "1 0"
}

test_a_ros_map_names_its_image_and_gives_the_size_of_a_cell() {
    mkdir maps
    cp "$inputs/robot-map.pgm" maps
    printf '%s\n' 'image: robot-map.pgm' 'resolution: 0.050000' 'origin: [-1.0, -2.0, 0.0]' \
        'negate: 0' 'occupied_thresh: 0.65' 'free_thresh: 0.196' >maps/map.yaml
    finds_path false maps/map.yaml
    finds_path true maps/map.yaml --open-above 100
    write_world 0.325,0.525 'map: maps/map.yaml'
    covey 0 check w.yaml
    has out "cell_size: 0.05"
    has out "size: [1.5, 1]"
    mv out filled.yaml
    same_hash "$(hash_of w.yaml)" filled.yaml
    write_world 13,21 'map: maps/map.yaml, cell_size: 2'
    covey 0 check w.yaml
    has out "size: [60, 40]"
    refused "robot-map.pgm" field maps/map.yaml --goal 6,10 --out maps/robot-map.pgm
}

test_a_trace_holds_a_ros_maps_image() {
    cp "$inputs/robot-map.pgm" .
    printf 'image: robot-map.pgm\nresolution: 2\n' >map.yaml
    write_world 13,21 'map: map.yaml'
    local hash
    hash=$(hash_of w.yaml --trace t.mcap)
    rm robot-map.pgm map.yaml
    covey 0 replay t.mcap --json
    same "$(json hash)" "$hash"
}

# The pixels get darker from left to right, so the cells reached from one end are exactly the open
# ones.
test_a_ros_maps_thresholds_negate_and_mode_decide_what_is_free() {
    echo 'P2 9 1 255 255 206 205 204 128 50 49 19 0' >row.pgm
    local count goal keys
    while read -r count goal keys; do
        echo "{image: row.pgm, resolution: 1, $keys}" >map.yaml
        reaches "$count" map.yaml "$goal"
    done <<'END'
2 0,0 negate: false
3 0,0 free_thresh: 0.2
5 0,0 free_thresh: 0.5, mode: scale
3 0,0 free_thresh: 0.9, occupied_thresh: 0.199
3 8,0 negate: 1
4 8,0 negate: true, free_thresh: 0.2
2 8,0 mode: raw
END
}

test_a_wrong_ros_map_is_told_its_line() {
    echo 'P2 1 1 1 1' >m.pgm
    local text complaint
    while IFS='|' read -r text complaint; do
        printf '%b' "$text" >map.yaml
        refused "$complaint" field map.yaml --goal 0,0
    done <<'END'
image: m.pgm\n|map.yaml:1:1: this ROS map has no resolution
resolution: 1\n|map.yaml:1:1: this ROS map has no image
image: m.pgm\nresolution: 0\n|map.yaml:2:13: resolution must be a number
image: m.pgm\nresolution: 1\nfree_thresh: 25\n|map.yaml:3:14: free_thresh must be a number from 0 to 1
image: m.pgm\nresolution: 1\nnegate: maybe\n|map.yaml:3:9: negate must be
image: m.pgm\nresolution: 1\nmode: binary\n|map.yaml:3:7: mode must be
image: gone.pgm\nresolution: 1\n|map.yaml:1:8: cannot read gone.pgm
image: map.yaml\nresolution: 1\n|must be a PNG or a PGM
END
}

test_a_warehouses_delivery_points_are_open_ground() {
    reaches 6 "$inputs/warehouse.map" 1,0
}

test_a_grid_of_numbers_is_read_once_its_open_values_are_named() {
    cp "$inputs/zero-is-open.csv" .
    refused "zero-is-open.csv:1:1: this is a grid of numbers, with 0 and 1" \
        field zero-is-open.csv --goal 0,0
    has err "open_values: [0]"
    has err "--open-values 0"
    reaches 9 zero-is-open.csv 0,0 --open-values 0
    reaches 3 zero-is-open.csv 0,1 --open-values 1
    covey 0 path zero-is-open.csv --from 0,0 --to 0,2 --neighbours 4 --open-values 0 --json
    same "$(json length)" 8
    write_world 0.5,1.5 'map: zero-is-open.csv, open_values: 0'
    refused "starts in a wall" run w.yaml
    covey 0 check w.yaml --set 'world.open_values=[1, -1]'
    has out "open_values: [1, -1]"
}

test_a_tiled_layer_has_minus_one_for_empty_and_may_have_flipped_tiles() {
    # Tile 17 is flipped from left to right in the second row, and from top to bottom in the third.
    printf '%s\n' -1,-1,17 240,3,-2147483631 240,3,1073741841 >layer.csv
    refused "with -1, 3, 17 and 240" field layer.csv --goal 0,0
    reaches 2 layer.csv 0,0 --open-values -1
    reaches 5 layer.csv 0,0 --open-values -1,17
}

test_a_key_or_an_option_that_does_not_suit_the_map_is_refused() {
    refused "is for an image, but this is a Moving AI map" \
        field "$inputs/warehouse.map" --goal 0,0 --open-above 9
    refused "is for a grid of numbers, but this is a PGM" \
        field "$inputs/robot-map.pgm" --goal 6,10 --open-values 254
    refused "this grid has 0 and 1" field "$inputs/zero-is-open.csv" --goal 0,0 --open-values 2
    refused "from 0 to 255, not '256'" field m --goal 0,0 --open-above 256
    refused "not '0,'" field m --goal 0,0 --open-values 0,
    refused "the world has no map" run s.yaml --set world.open_above=9
    refused "the world has no map" run s.yaml --set world.open_values=0
}

test_a_png_is_refused_for_a_wrong_transparency_but_not_for_a_chunk_that_is_unused() {
    refused "transparency is damaged" field "$inputs/long-transparency.png" --goal 3,0
    reaches 3 "$inputs/bad-text-checksum.png" 0,0
}

test_a_pgm_with_two_images_gives_its_first() {
    printf 'P5 3 1 255\n\377\377\0P5 3 1 255\n\377\377\377' >raw.pgm
    printf 'P2 3 1 1\n1 1 0\nP2 3 1 1\n1 1 1\n' >plain.pgm
    reaches 2 raw.pgm 0,0
    reaches 2 plain.pgm 0,0
}

# ---- Start files ----

# starts_as FILE ROW...: the boids that the file gives, as x,y,vx,vy.
starts_as() {
    echo "groups: {a: {start: '$1'}}" >next.yaml
    covey 0 run next.yaml --ticks 0 --trajectory -
    same "$(tail -n +2 out | cut -d , -f 4- | xargs)" "${*:2}"
}

test_tracking_data_gives_its_last_frame() {
    local heading
    for heading in frame FR step t 'Time (s)'; do
        sed "1s/frame/$heading/" "$inputs/tracking.csv" >t.csv
        starts_as t.csv 12,20,1,0 15,20,1,0 18,20,1,0 21,20,1,0 24,20,1,0
    done
    cut -d , -f 2- "$inputs/tracking.csv" >t.csv
    refused "t.csv:7:1: the id '0' is repeated" run next.yaml
}

test_a_trajectory_that_was_cut_short_is_refused_with_the_line_to_cut_it_at() {
    echo 'groups: {a: {count: 20000}}' >first.yaml
    echo 'groups: {a: {start: cut.csv}}' >next.yaml
    covey 0 run first.yaml --ticks 1 --trajectory t.csv
    head -n $((1 + 20000 + 15360)) t.csv >cut.csv
    refused "cut.csv:20002:1: this trajectory seems truncated" run next.yaml
    head -c -5 t.csv >cut.csv
    refused "ends in the middle of a line" run next.yaml
    head -n 20001 t.csv >cut.csv
    covey 0 run next.yaml --ticks 0 --metrics m.csv
    same "$(final m.csv boids)" 20000
    head -n 15361 t.csv >cut.csv.partial
    refused "has only tick 0" run next.yaml --set groups.a.start=cut.csv.partial
}

test_a_trajectory_whose_boids_are_leaving_starts_a_run_at_any_tick() {
    echo '{world: {size: [40, 40]}, groups: {a: {count: 60, goal: [20, 20]}}}' >first.yaml
    echo '{world: {size: [40, 40]}, groups: {a: {start: part.csv}}}' >next.yaml
    covey 0 run first.yaml --ticks 40 --trajectory t.csv --metrics m.csv
    local tick boids counts=()
    while IFS=, read -r tick boids; do
        ((boids > 0)) || break
        awk -F , -v tick="$tick" 'NR == 1 || $1 <= tick' t.csv >part.csv
        covey 0 run next.yaml --ticks 0 --metrics again.csv
        same "$(final again.csv boids)" "$boids"
        counts[boids]=1
    done < <(paste -d , <(column m.csv tick) <(column m.csv boids))
    ((${#counts[@]} > 5))
}

test_ases_momenta_are_velocities_and_must_agree_with_velo() {
    starts_as "$inputs/momenta-only.xyz" 1,2,1,0 3,4,0,1
    sed -E 's/(Properties=)([^ ]*)/\1"\2"/' "$inputs/momenta-only.xyz" >quoted.xyz
    starts_as quoted.xyz 1,2,1,0 3,4,0,1
    refused "velo gives vx as 0.71885943, but momenta give 0.25" \
        run next.yaml --set "groups.a.start=$inputs/edited-velocities.xyz"
    sed 's/:velo:/:old:/' "$inputs/edited-velocities.xyz" >mended.xyz
    covey 0 run next.yaml --set groups.a.start=mended.xyz --ticks 0 --trajectory t.csv
    same "$(column t.csv vx | xargs)" "0.25 0.25 0.25"
}

# ---- Any file ----

test_a_gzip_file_may_be_padded_with_zeros_but_not_with_anything_else() {
    local hash
    hash=$(hash_of s.yaml)
    {
        head -n 2 start.csv | gzip && head -c 3 /dev/zero
        tail -n +3 start.csv | gzip && head -c 512 /dev/zero
    } >padded.gz
    same_hash "$hash" s.yaml --set groups.birds.start=padded.gz
    echo more >>padded.gz
    refused "this gzip file is damaged" run s.yaml --set groups.birds.start=padded.gz
}

test_json_may_escape_a_character_as_a_surrogate_pair() {
    local bird=$'\360\237\220\246' pair='\ud83d\uDC26'
    echo "{\"groups\": {\"a$pair$pair\": {\"count\": 1}}}" >s.json
    covey 0 run s.json --ticks 0 --trajectory t.csv \
        --set "groups.a$bird$bird.flocks_with=\"a$pair$bird\""
    same "$(column t.csv group | tr -d '"')" "a$bird$bird"
    # Outside double quotes, a backslash starts no escape.
    echo "groups: {'a$pair': {count: 1}, b$pair: {count: 1}, \"c$pair\": {count: 1}}" >s.yaml
    covey 0 run s.yaml --ticks 0 --trajectory t.csv
    same "$(column t.csv group | tr -d '"')" "a$pair"$'\n'"b$pair"$'\n'"c$bird"
    echo "{\"groups\": {\"$pair\": {\"cuont\": 1}}}" >s.json
    refused "s.json:1:30: unknown key" run s.json
    printf '%s\n' '{"groups": {"\ud83d": {}}}' >s.json
    refused "both halves" run s.json
}

run_tests
