/* Usage: soak SCENARIO SECONDS PERCENT-OF-A-CORE THREADS
 *
 * Runs a long game in two worlds at once, and fails unless memory stays flat. One world is often
 * rolled back. The other never is, since a restore rebuilds the runtime's tables and would hide
 * their growth. The worlds have different numbers of threads, and must keep the same hash. */
#include "tests/stress/soak_host.h"

#include <dirent.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define QUARTER 5
#define PERIODS (4 * QUARTER)
#define TICKS_A_TURN 50
#define TICKS_ROLLED_BACK 5

typedef enum measurement {
    STEADY,
    ROLLED_BACK,
    RESIDENT,
    DESCRIPTORS,
    MEASUREMENTS
} measurement;

/* The slack allows for arrays that keep the capacity of their busiest tick, and for malloc's own
 * overhead. */
static const struct {
    const char *name;
    double slack;
} measurements[MEASUREMENTS] = {[STEADY] = {"steady KiB", 256},
                                [ROLLED_BACK] = {"rolled-back KiB", 256},
                                [RESIDENT] = {"resident KiB", 1024},
                                [DESCRIPTORS] = {"descriptors", 2}};

typedef struct soak {
    soak_host steady, rolled_back;
    double began, seconds, share;
    double means[PERIODS][MEASUREMENTS];
} soak;

static double seconds_of(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static double resident_kib(void)
{
    char line[256] = "", *resident = line;
    FILE *file = fopen("/proc/self/statm", "r");
    if (file && fgets(line, sizeof line, file))
        (void)strtod(line, &resident);
    if (file)
        (void)fclose(file);
    return strtod(resident, NULL) * (double)sysconf(_SC_PAGESIZE) / 1024;
}

static double descriptors(void)
{
    double count = 0;
    DIR *folder = opendir("/proc/self/fd");
    while (folder && readdir(folder))
        count++;
    if (folder)
        closedir(folder);
    return count;
}

static void take_turn(soak *self)
{
    soak_host_run(&self->steady, TICKS_A_TURN);
    soak_host_run_and_roll_back(&self->rolled_back, TICKS_ROLLED_BACK);
    soak_host_run(&self->rolled_back, TICKS_A_TURN);
    if (covey_world_hash(self->steady.world) != covey_world_hash(self->rolled_back.world)) {
        printf("The worlds differ at tick %" PRIu64 ".\n", covey_world_tick(self->steady.world));
        exit(1);
    }
    double ahead = seconds_of(CLOCK_PROCESS_CPUTIME_ID) / self->share -
                   (seconds_of(CLOCK_MONOTONIC) - self->began);
    if (ahead > 0)
        usleep((useconds_t)(ahead * 1e6));
}

static void run_period(soak *self, int period)
{
    double *means = self->means[period], turns = 0;
    do {
        take_turn(self);
        turns++;
        means[STEADY] += (double)self->steady.bytes / 1024;
        means[ROLLED_BACK] += (double)self->rolled_back.bytes / 1024;
        means[RESIDENT] += resident_kib();
        means[DESCRIPTORS] += descriptors();
    } while (seconds_of(CLOCK_MONOTONIC) < self->began + self->seconds * (period + 1) / PERIODS);

    const covey_world *world = self->steady.world;
    printf("%10" PRIu64 " %12" PRIu64, covey_world_tick(world),
           covey_runtime_spawned(covey_world_runtime(world), covey_world_boids(world)));
    for (measurement which = 0; which < MEASUREMENTS; which++)
        printf(" %16.0f", means[which] /= turns);
    printf("\n");
    (void)fflush(stdout);
}

/* The first half warms up. The last quarter must be no higher than the third. */
static bool is_flat(const soak *self)
{
    bool flat = true;
    for (measurement which = 0; which < MEASUREMENTS; which++) {
        double growth = 0;
        for (int period = 3 * QUARTER; period < PERIODS; period++)
            growth += (self->means[period][which] - self->means[period - QUARTER][which]) / QUARTER;
        printf("%s: %+.0f, where %.0f is allowed\n", measurements[which].name, growth,
               measurements[which].slack);
        flat = flat && growth <= measurements[which].slack && self->means[0][which] > 0;
    }
    return flat;
}

/* A soak in which something never happened has not tested it. */
static bool was_eventful(const uint64_t *events)
{
    printf("%" PRIu64 " arrivals, %" PRIu64 " catches, %" PRIu64 " paths, %" PRIu64 " restarts\n",
           events[COVEY_EVENT_ARRIVED], events[COVEY_EVENT_CAUGHT], events[COVEY_EVENT_PATH],
           events[COVEY_EVENT_RESTARTED]);
    return events[COVEY_EVENT_ARRIVED] && events[COVEY_EVENT_CAUGHT] && events[COVEY_EVENT_PATH] &&
           events[COVEY_EVENT_RESTARTED];
}

int main(int count, char **arguments)
{
    static soak self;
    if (count != 5) {
        (void)fprintf(stderr, "Usage: soak SCENARIO SECONDS PERCENT-OF-A-CORE THREADS\n");
        return 2;
    }
    self.seconds = strtod(arguments[2], NULL);
    self.share = strtod(arguments[3], NULL) / 100;
    soak_host_init(&self.steady, arguments[1], (uint32_t)strtoul(arguments[4], NULL, 10));
    soak_host_init(&self.rolled_back, arguments[1], 2);

    printf("%10s %12s", "ticks", "boids ever");
    for (measurement which = 0; which < MEASUREMENTS; which++)
        printf(" %16s", measurements[which].name);
    printf("\n");
    self.began = seconds_of(CLOCK_MONOTONIC);
    for (int period = 0; period < PERIODS; period++)
        run_period(&self, period);
    soak_host_clear(&self.steady);
    soak_host_clear(&self.rolled_back);

    bool eventful = was_eventful(self.steady.events), flat = is_flat(&self);
    size_t leaked = self.steady.bytes + self.rolled_back.bytes;
    printf("%zu bytes were never freed.\nMemory %s.\n", leaked, flat ? "was flat" : "GREW");
    return !eventful || !flat || leaked;
}
