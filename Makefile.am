ACLOCAL_AMFLAGS = -I autotools
AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir) -I$(srcdir)/include $(LIBRARY_CFLAGS)
AM_CFLAGS = -std=c11 -pthread -fvisibility=hidden -Wall -Wextra -Wconversion

# ---- The library ----

runtime_sources = \
    runtime/arena.c runtime/arena.h runtime/base.c runtime/calendar.c runtime/calendar.h \
    runtime/clerk.c runtime/clerk.h runtime/context.c runtime/context.h runtime/crew.c \
    runtime/crew.h runtime/culprit.c runtime/culprit.h runtime/delivery.c runtime/delivery.h \
    runtime/effects.c runtime/effects.h runtime/envelope.c runtime/envelope.h runtime/exchange.c \
    runtime/exchange.h runtime/group.c runtime/group.h runtime/hash.c runtime/id.h \
    runtime/jobs.c runtime/jobs.h runtime/key.h runtime/lanes.c runtime/lanes.h runtime/layout.c \
    runtime/layout.h runtime/ledger.c runtime/members.c runtime/members.h runtime/registry.c \
    runtime/registry.h runtime/runtime.c runtime/runtime.h runtime/send.c runtime/snapshot.h \
    runtime/snapshot_read.c runtime/snapshot_write.c runtime/sorting.c runtime/sorting.h \
    runtime/table.c runtime/table.h runtime/tick.c runtime/timers.c runtime/timers.h \
    runtime/view.c runtime/wire.c runtime/wire.h

actor_sources = actors/kernel/locate.c \
    actors/angle.c actors/angle.h actors/averages.c actors/averages.h actors/boid.c \
    actors/boid.h actors/census.c actors/census.h actors/flock.c actors/flock.h \
    actors/flocking.c actors/flocking.h actors/kernel/avx2.h actors/kernel/avx512.h \
    actors/kernel/choice.c actors/kernel/kernel.h actors/kernel/look.c actors/kernel/parting.c \
    actors/kernel/scalar.h actors/kernel/steer.c actors/kernel/vector.h actors/rules.c \
    actors/rules.h actors/search.c actors/search.h actors/space.c actors/space.h actors/tile.c \
    actors/tiling.c actors/tiling.h actors/totals.c actors/totals.h

include sim/Sources.am

lib_LTLIBRARIES = libcovey.la
libcovey_la_SOURCES = $(runtime_sources) $(actor_sources) $(sim_sources)
libcovey_la_LIBADD = $(noinst_LTLIBRARIES) $(LIBRARY_LIBS) -lm
libcovey_la_LDFLAGS = -version-info 0:0:0 -no-undefined
pkginclude_HEADERS = \
    include/covey/actor.h include/covey/base.h include/covey/covey.h include/covey/flock.h \
    include/covey/runtime.h include/covey/service.h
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
covey_SOURCES = $(command_sources)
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
    $(harness_sources) tests/runtime/fault.c tests/runtime/life.c tests/runtime/main.c \
    tests/runtime/order.c tests/runtime/puppet.c tests/runtime/puppet.h tests/runtime/rabble.c \
    tests/runtime/rabble.h tests/runtime/service.c tests/runtime/state.c \
    tests/runtime/subjects.h tests/runtime/time.c tests/runtime/wire.c tests/runtime/workload.c
tests_runtime_test_runtime_CFLAGS = $(test_cflags)
tests_runtime_test_runtime_LDADD = $(test_libs)
tests_runtime_test_runtime_LDFLAGS = -static \
    -Wl,--wrap=zmq_bind,--wrap=zmq_msg_send,--wrap=zmq_msg_recv

tests_actors_test_actors_SOURCES = \
    $(harness_sources) tests/actors/aviary.c tests/actors/aviary.h tests/actors/bit.c \
    tests/actors/case.c tests/actors/flock.c tests/actors/geometry.c tests/actors/main.c \
    tests/actors/model.c tests/actors/subjects.h tests/actors/twin.c tests/actors/twin.h
tests_actors_test_actors_CFLAGS = $(test_cflags)
tests_actors_test_actors_LDADD = $(test_libs)
tests_actors_test_actors_LDFLAGS = -static

tests_sim_test_sim_SOURCES = $(sim_test_sources)
tests_sim_test_sim_CFLAGS = $(test_cflags)
tests_sim_test_sim_LDADD = $(test_libs)
tests_sim_test_sim_LDFLAGS = -static

TESTS = $(check_PROGRAMS) $(command_tests)
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(srcdir)/autotools/tap-driver.sh
AM_TESTS_ENVIRONMENT = export COVEY='$(abs_builddir)/covey' COVEY_SOURCE='$(abs_srcdir)';

EXTRA_DIST = $(command_tests) $(sim_extra_dist)
