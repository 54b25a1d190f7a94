#!/usr/bin/env bash
# Tests that files give the same results however an editor or a spreadsheet has saved them.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../tap.bash"

# Prints the rows of a trajectory's last tick, without their ticks and numbers.
last_rows() {
    grep "^$(tail -n 1 "$1" | cut -d , -f 1)," "$1" | cut -d , -f 3-
}

test_every_kind_of_trajectory_starts_a_run_with_the_same_bits() {
    echo 'groups: {"a, b": {count: 5}, none: {count: 0}, =c: {count: 4}}' >first.yaml
    local size file
    for size in '[50, 50]' '[50, 50, 50]'; do
        covey 0 run first.yaml --set "world.size=$size" --ticks 5 --trajectory t.csv
        for file in t.csv.gz t.xyz t.xyz.gz; do
            covey 0 run first.yaml --set "world.size=$size" --ticks 5 --trajectory "$file"
        done
        for file in t.csv t.csv.gz t.xyz t.xyz.gz; do
            echo "groups: {\"a, b\": &s {start: $file}, none: *s, =c: *s}" >next.yaml
            covey 0 run next.yaml --set "world.size=$size" --ticks 0 --trajectory again.csv
            same "$(last_rows again.csv | wc -l)" 9
            same "$(last_rows again.csv)" "$(last_rows t.csv)"
        done
    done
}

# saved_as FORM: prints standard input as some editor or system would save it.
saved_as() {
    case $1 in
    marked) printf '\357\273\277' && cat ;;
    utf-16) iconv -f UTF-8 -t UTF-16 ;;
    big-endian) printf '\376\377' && iconv -f UTF-8 -t UTF-16BE ;;
    crlf) sed 's/$/\r/' ;;
    spaced) sed 's/$/  \n/' ;;
    unended) head -c -1 ;;
    gzipped) gzip ;;
    *) cat ;;
    esac
}

# Writes every kind of file, with spaces and accents in the names of the files and of their folder.
write_all_saved_as() {
    mkdir -p 'mes données'
    saved_as "$1" >'mes données/é s.yaml' <<'END'
x-base: &base {radius: 1e1, start: é b.csv}
seed: 100_000
ticks: 2
world: {map: é m.txt}
groups:
  birds: {<<: *base}
END
    printf 'x,y,vx,vy\n0.5,0.5,0.5,0\n' | saved_as "$1" >'mes données/é b.csv'
    printf '..#..\n.....\n' | saved_as "$1" >'mes données/é m.txt'
    printf 'dt\n0.5\n' | saved_as "$1" >'mes données/é c.csv'
    printf 'type octile\nheight 1\nwidth 3\nmap\n...\n' | saved_as "$1" >'mes données/é m.map'
    printf 'version 1\n0\té m.map\t3\t1\t0\t0\t2\t0\t2\n' | saved_as "$1" >'mes données/é 1.scen'
    printf 'type patch\npatches 1\npatch 0\nheight 1\nwidth 1\nmap\n@\n' |
        saved_as "$1" >'mes données/é p.patch'
    printf 'version 2\nheight 2\nwidth 3\npatch é p.patch\ncommands\nP 0 0 1 0\nQ 0 0 0 2 0 4\n' |
        saved_as "$1" >'mes données/é 2.scen'
}

test_every_kind_of_file_may_have_any_encoding_line_ending_and_name() {
    local form clean=''
    for form in clean marked utf-16 big-endian crlf spaced unended gzipped; do
        write_all_saved_as "$form"
        covey 0 sweep 'mes données/é s.yaml' --cases 'mes données/é c.csv' --measure boids --out -
        same "$(column out dt) $(column out seed) $(column out boids)" "0.5 100000 1"
        same "$(cat out)" "${clean:=$(cat out)}"
        covey 0 path --queries 'mes données/é 1.scen' --out -
        same "$(column out length)" 2
        covey 0 path --queries 'mes données/é 2.scen' --out -
        same "$(column out length)" 4
    done
}

test_queries_may_have_been_through_a_spreadsheet_or_have_a_title() {
    printf '..\n..\n' >'m,1.txt'
    local form
    for form in 'version 1;;;;;;;;\n0;m,1.txt;2;2;0;0;1;1;1,41421\n;;;;;;;;\n' \
        'version 1,,,,,,,,\n"0","m,1.txt","2","2","0","0","1","1","1,41421"\n' \
        'Version 3 of my queries\n\nversion 1\t\t\n0\tm,1.txt\t2\t2\t0\t0\t1\t1\t1,41421\n' \
        'version;2;;;;;\nheight;2;;;;;\nwidth;2;;;;;\ncommands;;;;;;\nQ;0;0;0;1;1;1,41421\n'; do
        printf '%b' "$form" >q.scen
        covey 0 path --queries q.scen --json
        same "$(json queries) $(json mismatches)" "1 0"
    done
}

test_a_name_with_a_comma_or_an_equals_sign_goes_in_quotes() {
    echo '{ticks: 1, groups: {"a,b": {count: 2}, "k=7": {count: 3}}}' >s.yaml
    covey 0 run s.yaml --set 'groups."k=7".count=5' --metrics - \
        --measure '"a,b".boids, k=7.boids,"a,b.caught"'
    same "$(head -n 2 out)" $'tick,"a,b.boids","k=7.boids","a,b.caught"\n0,2,5,0'
    covey 0 sweep s.yaml --vary 'groups."k=7".count=1,4' --vary 'groups.a,b.count=6' \
        --measure '"a,b".boids,"k=7".boids' --out -
    same "$(tail -n 2 out | cut -d , -f 1,2,6,7)" $'1,6,6,1\n4,6,6,4'
    covey 0 run s.yaml --trace t.mcap
    covey 0 resume t.mcap --ticks 2 --set 'groups."k=7".max_speed=0.5' --metrics m.csv \
        --measure k=7.mean_speed
    near "$(tail -n 1 m.csv | cut -d , -f 2)" 0.5 1e-6
}

test_cases_may_be_headed_in_capitals() {
    printf 'GROUPS.BIRDS.COUNT\n7\n' >c.csv
    echo '{ticks: 1, groups: {birds: {}}}' >s.yaml
    covey 0 sweep s.yaml --cases c.csv --measure boids --out -
    same "$(column out boids)" 7
}

run_tests
