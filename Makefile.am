ACLOCAL_AMFLAGS = -I autotools
AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir) -I$(srcdir)/include $(LIBRARY_CFLAGS)
AM_CFLAGS = -std=c11 -pthread -fvisibility=hidden -Wall -Wextra -Wconversion

# ---- The library ----

runtime_sources = \
    runtime/arena.c runtime/arena.h runtime/base.c runtime/blobs.c runtime/blobs.h \
    runtime/calendar.c runtime/calendar.h runtime/clerk.c runtime/clerk.h runtime/collector.c \
    runtime/collector.h runtime/context.c runtime/context.h runtime/crew.c runtime/crew.h \
    runtime/culprit.c runtime/culprit.h runtime/delivery.c runtime/delivery.h runtime/effects.c \
    runtime/effects.h runtime/envelope.c runtime/envelope.h runtime/errands.c runtime/errands.h \
    runtime/exchange.c runtime/exchange.h runtime/group.c runtime/group.h runtime/hash.c \
    runtime/id.h runtime/jobs.c runtime/jobs.h runtime/key.h runtime/lanes.c runtime/lanes.h \
    runtime/layout.c runtime/layout.h runtime/ledger.c runtime/members.c runtime/members.h \
    runtime/pool.c runtime/registry.c runtime/registry.h runtime/runtime.c runtime/runtime.h \
    runtime/send.c runtime/snapshot.h runtime/snapshot_read.c runtime/snapshot_write.c \
    runtime/socket.c runtime/socket.h runtime/sorting.c runtime/sorting.h runtime/table.c \
    runtime/table.h runtime/tick.c runtime/timers.c runtime/timers.h runtime/view.c \
    runtime/wire.c runtime/wire.h runtime/words.c runtime/workers.c runtime/workers.h

actor_sources = \
    actors/angle.c actors/angle.h actors/averages.c actors/averages.h actors/boid.c \
    actors/boid.h actors/census.c actors/census.h actors/changes.c actors/changes.h \
    actors/flock.c actors/flock.h actors/flocking.c actors/flocking.h actors/rules.c \
    actors/rules.h actors/scatter.c actors/search.c actors/search.h actors/space.c actors/space.h actors/tile.c \
    actors/tiling.c actors/tiling.h actors/totals.c actors/totals.h \
    actors/crowd/crowd.c actors/crowd/crowd.h actors/crowd/ground.c actors/crowd/ground.h \
    actors/crowd/journey.c actors/crowd/journey.h actors/crowd/navigator.c \
    actors/crowd/navigator.h \
    actors/flood/alone.c actors/flood/alone.h actors/flood/band.c actors/flood/band.h \
    actors/flood/compass.h actors/flood/coordinator.c actors/flood/coordinator.h \
    actors/flood/draft.c actors/flood/draft.h actors/flood/ebb.c actors/flood/ebb.h \
    actors/flood/field.c actors/flood/field.h actors/flood/flood.c actors/flood/flood.h \
    actors/flood/labour.c actors/flood/labour.h actors/flood/lineage.c actors/flood/lineage.h \
    actors/flood/outlook.c actors/flood/outlook.h actors/flood/plan.c actors/flood/plan.h \
    actors/flood/repair.c actors/flood/repair.h actors/flood/roster.c actors/flood/roster.h \
    actors/flood/roster_blob.c actors/flood/sheet.c actors/flood/sheet.h actors/flood/shift.c \
    actors/flood/shift.h actors/flood/terrain.c actors/flood/terrain.h actors/flood/worker.c \
    actors/flood/worker.h \
    actors/kernel/avx2.h actors/kernel/avx512.h actors/kernel/choice.c actors/kernel/kernel.h \
    actors/kernel/locate.c actors/kernel/look.c actors/kernel/parting.c actors/kernel/scalar.h \
    actors/kernel/steer.c actors/kernel/vector.h \
    actors/map/blob.c actors/map/chunk.c actors/map/chunk.h actors/map/clearance.c \
    actors/map/clearance.h actors/map/draft.c actors/map/draft.h actors/map/keeper.c \
    actors/map/keeper.h actors/map/map.c actors/map/map.h actors/map/regions.c actors/map/sets.h \
    actors/map/version.h \
    actors/path/finder.c actors/path/finder.h actors/path/frontier.c actors/path/frontier.h \
    actors/path/jump.c actors/path/mirror.c actors/path/mirror.h actors/path/partial.c \
    actors/path/partial.h actors/path/paths.c actors/path/paths.h actors/path/plane.h \
    actors/path/quest.c actors/path/quest.h actors/path/retrace.c actors/path/retrace.h \
    actors/path/smooth.c actors/path/smooth.h actors/path/trail.c actors/path/trail.h \
    actors/path/walk.c

sim_sources = \
    sim/conventions.c sim/conventions.h sim/describe.c sim/options.c sim/options.h \
    sim/timeline.c sim/timeline.h sim/world.c sim/world.h \
    sim/atlas/atlas.c sim/atlas/atlas.h sim/atlas/client.c sim/atlas/client.h sim/atlas/search.c \
    sim/map/chart.c sim/map/chart.h sim/map/format.h sim/map/lines.c sim/map/lines.h \
    sim/map/live_queries.c sim/map/moving_ai.c sim/map/patches.c sim/map/patches.h sim/map/pgm.c \
    sim/map/plain_text.c sim/map/png.c sim/map/queries.c sim/map/queries.h sim/map/read.c \
    sim/map/read.h sim/map/rows.c sim/map/rows.h sim/map/static_queries.c \
    sim/metrics/counts.c sim/metrics/metrics.c sim/metrics/metrics.h sim/metrics/motion.c \
    sim/metrics/staleness.c \
    sim/scenario/changes.c sim/scenario/changes.h sim/scenario/csv.c sim/scenario/csv.h \
    sim/scenario/events.c sim/scenario/events.h sim/scenario/goals.c sim/scenario/goals.h \
    sim/scenario/groups.c sim/scenario/groups.h sim/scenario/keys.c sim/scenario/keys.h \
    sim/scenario/notation.c sim/scenario/notation.h sim/scenario/number.c sim/scenario/number.h \
    sim/scenario/override.c sim/scenario/override.h sim/scenario/parse.c sim/scenario/parse.h \
    sim/scenario/phrase.c sim/scenario/phrase.h sim/scenario/reader.c sim/scenario/reader.h \
    sim/scenario/rules.c sim/scenario/rules.h sim/scenario/scenario.c sim/scenario/scenario.h \
    sim/scenario/schedule.c sim/scenario/schedule.h sim/scenario/section.c \
    sim/scenario/section.h sim/scenario/source.c sim/scenario/source.h sim/scenario/start.c \
    sim/scenario/start.h sim/scenario/store.c sim/scenario/store.h sim/scenario/suggestion.c \
    sim/scenario/suggestion.h sim/scenario/terrain.c sim/scenario/terrain.h sim/scenario/tree.c \
    sim/scenario/tree.h sim/scenario/unicode.c sim/scenario/unicode.h sim/scenario/values.c \
    sim/scenario/values.h sim/scenario/writer.c sim/scenario/writer.h

lib_LTLIBRARIES = libcovey.la
libcovey_la_SOURCES = $(runtime_sources) $(actor_sources) $(sim_sources)
libcovey_la_LIBADD = $(noinst_LTLIBRARIES) $(LIBRARY_LIBS) -lm
libcovey_la_LDFLAGS = -version-info 0:0:0 -no-undefined
pkginclude_HEADERS = \
    include/covey/actor.h include/covey/atlas.h include/covey/base.h include/covey/blob.h \
    include/covey/covey.h include/covey/flock.h include/covey/flood.h include/covey/map.h \
    include/covey/path.h include/covey/pool.h include/covey/runtime.h include/covey/service.h
pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = covey.pc

# The kernels are built again for each instruction set, and one is chosen at run time.
if X86_KERNELS
AM_CPPFLAGS += -DCOVEY_X86_KERNELS
noinst_LTLIBRARIES = libavx2.la libavx512.la
libavx2_la_SOURCES = actors/kernel/locate.c actors/kernel/look.c actors/kernel/steer.c
libavx2_la_CFLAGS = $(AM_CFLAGS) -mavx2 -DCOVEY_KERNEL_AVX2
libavx512_la_SOURCES = $(libavx2_la_SOURCES)
libavx512_la_CFLAGS = $(AM_CFLAGS) -mavx512f -DCOVEY_KERNEL_AVX512
endif

# ---- The command ----

# It carries the library within it, so that it runs from the build folder as it is.
bin_PROGRAMS = covey
covey_SOURCES = \
    sim/command/check.c sim/command/clock.h sim/command/commands.c sim/command/commands.h \
    sim/command/decimal.c sim/command/decimal.h sim/command/exit.c sim/command/exit.h \
    sim/command/field.c sim/command/figure.c sim/command/figure.h sim/command/interrupt.c \
    sim/command/interrupt.h sim/command/main.c sim/command/output.c sim/command/output.h \
    sim/command/pace.c sim/command/pace.h sim/command/path.c sim/command/progress.c \
    sim/command/progress.h sim/command/queries.c sim/command/recording.c sim/command/recording.h \
    sim/command/request.c sim/command/request.h sim/command/run.c sim/command/stepper.c \
    sim/command/stepper.h sim/command/summary.c sim/command/summary.h sim/command/survey.c \
    sim/command/survey.h sim/command/tables.c sim/command/tables.h
covey_CFLAGS = $(AM_CFLAGS) $(CZMQ_CFLAGS)
covey_LDADD = libcovey.la $(CZMQ_LIBS)
covey_LDFLAGS = -static

# ---- Tests, which all speak TAP ----

test_cflags = -std=c11 -pthread -Wall -Wextra $(CHECK_CFLAGS)
harness_sources = tests/harness.c tests/harness.h
test_libs = libcovey.la $(CHECK_LIBS)

if HAVE_CHECK
check_PROGRAMS = tests/runtime/test-runtime tests/actors/test-actors tests/sim/test-sim
else
check-local:
	@echo "The C tests need Check: install it, and run configure again." >&2; exit 1
endif

tests_runtime_test_runtime_SOURCES = \
    tests/runtime/blob.c tests/runtime/fault.c tests/runtime/life.c tests/runtime/main.c \
    tests/runtime/order.c tests/runtime/pool.c tests/runtime/puppet.c tests/runtime/puppet.h \
    tests/runtime/rabble.c tests/runtime/rabble.h tests/runtime/service.c tests/runtime/state.c \
    tests/runtime/subjects.h tests/runtime/time.c tests/runtime/wire.c tests/runtime/workload.c \
    $(harness_sources)
tests_runtime_test_runtime_CFLAGS = $(test_cflags)
tests_runtime_test_runtime_LDADD = $(test_libs)
tests_runtime_test_runtime_LDFLAGS = -static \
    -Wl,--wrap=zmq_bind,--wrap=zmq_msg_send,--wrap=zmq_msg_recv

tests_actors_test_actors_SOURCES = \
    tests/actors/aviary.c tests/actors/aviary.h tests/actors/bit.c tests/actors/case.c \
    tests/actors/flock.c tests/actors/geometry.c tests/actors/journey.c tests/actors/main.c \
    tests/actors/model.c tests/actors/subjects.h tests/actors/twin.c tests/actors/twin.h \
    tests/actors/flood/basin.c tests/actors/flood/basin.h tests/actors/flood/exactness.c \
    tests/actors/flood/flood.c tests/actors/flood/ground.c tests/actors/flood/ground.h \
    tests/actors/flood/recovery.c tests/actors/flood/timing.c \
    tests/actors/map/atlas.c tests/actors/map/clearance.c tests/actors/map/format.c \
    tests/actors/map/keeper.c tests/actors/map/map.c tests/actors/map/subjects.h \
    tests/actors/path/case.c tests/actors/path/parts.h tests/actors/path/path.c \
    tests/actors/path/plain.c tests/actors/path/plain.h tests/actors/path/pool.c \
    tests/actors/path/property.c tests/actors/path/worker.c \
    $(harness_sources)
tests_actors_test_actors_CFLAGS = $(test_cflags)
tests_actors_test_actors_LDADD = $(test_libs)
tests_actors_test_actors_LDFLAGS = -static

tests_sim_test_sim_SOURCES = \
    tests/sim/crowd.c tests/sim/decimal.c tests/sim/event.c tests/sim/fixture.c \
    tests/sim/fixture.h tests/sim/ground.c tests/sim/ground.h tests/sim/host.c tests/sim/main.c \
    tests/sim/metric.c tests/sim/override.c tests/sim/pace.c tests/sim/plan.c \
    tests/sim/refusal.c tests/sim/scenario.c tests/sim/start.c tests/sim/suites.h \
    tests/sim/wall.c tests/sim/world.c \
    $(harness_sources) sim/command/decimal.c sim/command/pace.c
tests_sim_test_sim_CFLAGS = $(test_cflags)
tests_sim_test_sim_LDADD = $(test_libs)
tests_sim_test_sim_LDFLAGS = -static

command_tests = \
    tests/command/check.sh tests/command/crowds.sh tests/command/examples.sh \
    tests/command/field.sh tests/command/golden.sh tests/command/outputs.sh \
    tests/command/path.sh tests/command/queries.sh tests/command/run.sh \
    tests/command/terminal.sh tests/command/usage.sh

TESTS = $(check_PROGRAMS) $(command_tests)
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(srcdir)/autotools/tap-driver.sh
AM_TESTS_ENVIRONMENT = export COVEY='$(abs_builddir)/covey' COVEY_SOURCE='$(abs_srcdir)';

# Built by scripts/bench.
EXTRA_PROGRAMS = tests/bench/flood_times
tests_bench_flood_times_SOURCES = tests/bench/flood_times.c
tests_bench_flood_times_LDADD = libcovey.la
tests_bench_flood_times_LDFLAGS = -static

EXTRA_DIST = \
    $(command_tests) tests/command/tap.bash tests/bench tests/golden docs examples scripts
