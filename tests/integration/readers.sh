#!/usr/bin/env bash
# Loads what covey writes in pandas, R and ASE, with the build in BUILD_DIR.
set -uo pipefail
cd "$(dirname "$0")/../.." || exit
source scripts/packages.bash
need_packages python3-pandas python3-ase r-base-core
source tests/integration/count.bash

# The boids of start.csv, under a name that needs quoting.
write_tables() {
    echo "{ticks: 4, groups: {'a, \"b\"': {start: start.csv}}}" >s.yaml
    covey 0 run s.yaml --trajectory t.csv.gz --metrics m.csv
    covey 0 sweep s.yaml --vary 'world.size=[400,400],[500,500]' --out runs.csv.gz --summary means.csv
}

test_pandas_reads_every_table() {
    write_tables
    /usr/bin/python3 - <<'END'
import pandas
boids, runs = pandas.read_csv("t.csv.gz"), pandas.read_csv("runs.csv.gz")
assert list(boids.x[boids.tick == 4]) == [14, 100, 2.5] and set(boids.group) == {'a, "b"'}
assert list(pandas.read_csv("m.csv")['a, "b".boids']) == [3] * 5
assert list(runs["world.size"]) == ["[400,400]", "[500,500]"] and list(runs.mean_speed) == [0.75] * 2
assert pandas.read_csv("means.csv").boids_se.isna().all()
END
}

test_r_reads_every_table() {
    write_tables
    Rscript - <<'END'
boids <- read.csv("t.csv.gz")
runs <- read.csv("runs.csv.gz")
stopifnot(identical(boids$x[boids$tick == 4], c(14, 100, 2.5)), boids$group == 'a, "b"',
          identical(read.csv("m.csv")$boids, rep(3L, 5)),
          identical(runs$world.size, c("[400,400]", "[500,500]")), runs$mean_speed == 0.75,
          identical(read.csv("means.csv")$boids_se, c(NA, NA)))
END
}

test_ase_reads_extended_xyz() {
    covey 0 run s.yaml --trajectory flat.xyz
    covey 0 run "$COVEY_SOURCE/examples/study/couzin.yaml" --ticks 2 --trajectory open.xyz.gz
    /usr/bin/python3 - <<'END'
import ase.io
frames = ase.io.read("flat.xyz", ":")
last = frames[-1]
assert [frame.info["tick"] for frame in frames] == [0, 1, 2, 3, 4]
assert last.positions.tolist() == [[14, 20, 0], [100, 198, 0], [2.5, 300, 0]]
assert last.arrays["velo"][1].tolist() == [0, -0.5, 0] and list(last.arrays["id"]) == [0, 1, 2]
assert last.get_velocities().tolist() == [[1, 0, 0], [0, -0.5, 0], [0.75, 0, 0]]
assert list(last.cell.lengths()) == [400, 400, 1] and list(last.pbc) == [True, True, False]
fish = ase.io.read("open.xyz.gz")
assert len(fish) == 100 and not fish.pbc.any() and fish.positions[:, 2].std() > 1
END
}

test_velocities_that_ase_has_set_start_a_run() {
    covey 0 run s.yaml --trajectory t.xyz
    /usr/bin/python3 - <<'END'
import ase.io
atoms = ase.io.read("t.xyz")
atoms.write("same.xyz")
atoms.set_velocities([[0.25, -0.5, 0]] * 3)
atoms.write("stale.xyz")
del atoms.arrays["velo"]
atoms.write("edited.xyz")
elements = ase.Atoms(numbers=range(119))
elements.set_velocities([[0.25, -0.5, 0]] * 119)
elements.write("elements.xyz")
END
    covey 0 run s.yaml --set groups.birds.start=same.xyz --ticks 0 --trajectory t.csv
    same "$(column t.csv vx | xargs)" "1 0 0.75"
    refused "but momenta give 0.25" run s.yaml --set groups.birds.start=stale.xyz
    local file
    for file in edited.xyz elements.xyz; do
        covey 0 run s.yaml --set "groups.birds.start=$file" --ticks 0 --trajectory t.csv
        same "$(tail -n +2 t.csv | cut -d , -f 6- | sort -u)" 0.25,-0.5
    done
}

run_and_count
