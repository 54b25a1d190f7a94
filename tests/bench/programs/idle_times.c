/* idle_times SCENARIO THREADS: what a million idle actors add to a tick. It prints JSON.
 *
 * Two runtimes do the same work in turns, and one of them also has the million. In "same_kind" the
 * work is a thousand actors that pass a message on at each tick, and the idle have their behaviour.
 * In "boids" it is the scenario's world. Each figure is the median of the turns' ratios. */
#include <covey/covey.h>

#include "bench.h"

enum {
    BUSY = 1000,
    IDLE = 1000000,
    TURNS = 41,
    TICKS = 50
};

static const covey_field count_field[] = {{"count", COVEY_U32, 0, sizeof(uint32_t)}};
static const covey_layout count_type = COVEY_LAYOUT("count", uint32_t, count_field);
static const covey_layout wake_type = COVEY_SIGNAL("wake");
static const covey_layout nudge_type = COVEY_SIGNAL("nudge");

typedef struct side {
    covey_runtime *runtime;
    covey_world *world; /* or NULL */
} side;

static void must(covey_status status, const covey_error *error)
{
    if (status == COVEY_OK)
        return;
    (void)fprintf(stderr, "idle_times: %s\n", error->message);
    exit(2);
}

static void wake(covey_context *context, void *state, const covey_message *message)
{
    (void)state;
    uint32_t next = (covey_number_of(message->to) + 1) % BUSY;
    covey_send(context, covey_actor_id(covey_kind_of(message->to), next), &nudge_type, NULL);
}

static void count(covey_context *context, void *state, const covey_message *message)
{
    (void)context;
    (void)message;
    ++*(uint32_t *)state;
}

static void add_actors(covey_runtime *runtime, uint32_t busy, uint32_t idle)
{
    static const covey_handler handlers[] = {{&wake_type, .one = wake},
                                             {&nudge_type, .one = count}};
    static const covey_behaviour sleeper = {sizeof sleeper, "sleeper", &count_type, handlers,
                                            .handler_count = COVEY_COUNT(handlers)};
    const covey_error *error = covey_runtime_error(runtime);
    covey_id kind, awake;
    must(covey_runtime_register(runtime, &sleeper, NULL, &kind), error);
    must(covey_runtime_spawn(runtime, kind, NULL, busy + idle, NULL), error);
    if (!busy)
        return;
    must(covey_runtime_group(runtime, "awake", &awake), error);
    for (uint32_t i = 0; i < busy; i++)
        must(covey_runtime_join(runtime, awake, covey_actor_id(kind, i)), error);
    must(covey_runtime_set_timer(runtime, (covey_timer){awake, &wake_type, .every = 1}), error);
}

static side open_side(const char *scenario, uint32_t threads, uint32_t idle)
{
    side made = {0};
    covey_error error;
    if (scenario) {
        covey_options options = {sizeof options, .threads = threads};
        must(covey_world_open(&made.world, scenario, &options, &error), &error);
        made.runtime = covey_world_runtime(made.world);
    } else {
        covey_runtime_options options = {sizeof options, .threads = threads};
        must(covey_runtime_new(&made.runtime, &options, &error), &error);
    }
    add_actors(made.runtime, scenario ? 0 : BUSY, idle);
    return made;
}

/* The pause lets the other side's threads fall asleep. */
static double time_ticks(side timed)
{
    (void)nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
    double began = clock_ns(CLOCK_MONOTONIC);
    if (timed.world)
        must(covey_world_step(timed.world, TICKS), covey_world_error(timed.world));
    else
        must(covey_runtime_step(timed.runtime, TICKS), covey_runtime_error(timed.runtime));
    return clock_ns(CLOCK_MONOTONIC) - began;
}

static double compare(const char *scenario, uint32_t threads)
{
    side sides[] = {open_side(scenario, threads, 0), open_side(scenario, threads, IDLE)};
    double ratios[TURNS];
    for (size_t turn = 0; turn < TURNS; turn++) {
        double without = time_ticks(sides[0]), ratio = time_ticks(sides[1]) / without;
        size_t at = turn;
        for (; at && ratios[at - 1] > ratio; at--)
            ratios[at] = ratios[at - 1];
        ratios[at] = ratio;
    }
    uint64_t messages = covey_runtime_count(sides[0].runtime, COVEY_MESSAGES);
    CHECK(messages >= (uint64_t)BUSY * TICKS * TURNS &&
          messages == covey_runtime_count(sides[1].runtime, COVEY_MESSAGES));
    for (size_t i = 0; i < COVEY_COUNT(sides); i++)
        if (scenario)
            covey_world_close(sides[i].world);
        else
            covey_runtime_destroy(sides[i].runtime);
    return ratios[TURNS / 2];
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return (void)fputs("usage: idle_times SCENARIO THREADS\n", stderr), 2;
    uint32_t threads = (uint32_t)atoi(argv[2]);
    printf("{\"same_kind\": %.3f, ", compare(NULL, threads));
    printf("\"boids\": %.3f}\n", compare(argv[1], threads));
    return 0;
}
