# shellcheck shell=bash disable=SC2034,SC2154 # variables are shared with scripts/bench
# Sourced by scripts/bench. `bench_pages` makes the page of a large run, and times it in Chromium.

bench_pages() {
    local turn
    need_packages chromium
    need_node_modules
    "$covey" view tests/bench/speed-100k.yaml --out "$scratch/page.html" --quiet
    : >"$scratch/turns"
    for ((turn = 0; turn < repeats; turn++)); do
        echo "$(node tests/web/time-page.js "$scratch/page.html") $(wc -c <"$scratch/page.html")" \
            >>"$scratch/turns"
    done
    echo "The page for speed-100k.yaml, in headless Chromium"
    # shellcheck disable=SC2016 # awk expands these
    {
        report "size, MB" '$4 / 1e6' "< 25"
        report "to open, ms" '$1'
        report "to decode and draw a frame, ms" '$2'
        report "to draw a frame again, ms" '$3'
    }
}
