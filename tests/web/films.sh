#!/usr/bin/env bash
# Pictures and films, as ffmpeg reads them back.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../command/tap.bash"

# probe FILE: its width, height and number of frames.
probe() {
    ffprobe -v error -count_frames -show_entries stream=width,height,nb_read_frames -of csv=p=0 \
        "file:$1"
}

# pixel FILE X Y [FRAME]: its colour, in hexadecimal.
pixel() {
    ffmpeg -v error -i "file:$1" -vf "select=eq(n\,${4:-0}),format=rgb24,crop=1:1:$2:$3" \
        -frames:v 1 -f rawvideo - | od -An -tx1 | tr -d ' '
}

# The world fills 96% of a picture, so at 500 pixels its point (x, y) is at 10 + 4.8 x, 10 + 4.8 y.
write_flier() {
    printf 'x,y,vx,vy\n25,50,1,0\n' >start.csv
    printf 'ticks: 50\nworld: {size: [100, 100]}\ngroups: {a: {start: start.csv}}\n' >s.yaml
}

test_a_picture_has_the_boid_where_it_is_at_that_tick() {
    write_flier
    covey 0 view s.yaml --out a.png --size 500x500 --tick 25
    same "$(probe a.png)" 500,500,1
    same "$(pixel a.png 250 250) $(pixel a.png 370 250)" "0072b2 f8f7f3"
    covey 0 view s.yaml --out a.png --size 500x500 --theme dark --colour heading
    same "$(pixel a.png 250 250) $(pixel a.png 370 250)" "0a0d13 ffa21f"
}

test_a_gif_follows_the_boid_frame_by_frame() {
    write_flier
    covey 0 view s.yaml --out a.gif --size 500x500 --every 25
    same "$(probe a.gif)" 500,500,3
    same "$(pixel a.gif 130 250 0) $(pixel a.gif 250 250 1) $(pixel a.gif 250 250 2)" \
        "0072b2 0072b2 f8f7f3"
}

test_an_mp4_has_a_frame_for_each_tick_under_any_name() {
    write_flier
    # shellcheck disable=SC2016 # no shell is to expand it
    local name='http:/-y $(touch hit); `touch hit` %d.mp4'
    mkdir http:
    covey 0 view s.yaml --out "$name" --size 64x48 --from 10 --until 30
    same "$(probe "$name")" 64,48,21
    same "$(find . -name hit -o -name '.covey-*')" ""
}

test_a_field_and_a_path_are_drawn_on_their_map() {
    printf '.#...\n.#.#.\n...#.\n' >m.txt
    covey 0 field m.txt --goal 0,0 --out f.png --size 500x300
    same "$(pixel f.png 150 50)" 3b4352
    # Yellow is near and purple far, each with a tenth of the ground showing through.
    same "$(pixel f.png 20 20) $(pixel f.png 480 280)" "fce93a 561a64"
    covey 0 path m.txt --from 0,0 --to 4,2 --out p.png --size 500x300
    same "$(pixel p.png 58 54) $(pixel p.png 150 246) $(pixel p.png 150 210)" \
        "0072b2 d55e00 f8f7f3"
}

run_tests
