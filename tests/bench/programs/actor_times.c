/* actor_times WORKLOAD THREADS: does the work of actors.erl and actors_caf.cpp, checks the
 * result, and prints "name value unit" as they do. Set-up is not timed, except in spawning.
 *
 * Every callback takes one message, and sends with covey_send. */
#include <covey/covey.h>

#include "bench.h"

#include <string.h>

enum {
    RING = 1000,
    RING_HOPS = 2000000,
    CROWD = 100000,
    FAN_ROUNDS = 10,
    SCATTER_HOPS = 30,
    MILLION = 1000000
};

typedef struct number {
    uint32_t value;
} number;

typedef struct real {
    double value;
} real;

typedef struct triple {
    double x, y, z;
} triple;

static const covey_field number_fields[] = {COVEY_FIELD(number, value, COVEY_U32)};
static const covey_field real_fields[] = {COVEY_FIELD(real, value, COVEY_F64)};
static const covey_field triple_fields[] = {COVEY_FIELD(triple, x, COVEY_F64),
                                            COVEY_FIELD(triple, y, COVEY_F64),
                                            COVEY_FIELD(triple, z, COVEY_F64)};
static const covey_layout number_type = COVEY_LAYOUT("number", number, number_fields);
static const covey_layout real_type = COVEY_LAYOUT("real", real, real_fields);
static const covey_layout triple_type = COVEY_LAYOUT("triple", triple, triple_fields);
static const covey_layout done_type = COVEY_SIGNAL("done");

static covey_runtime *runtime;
static covey_id peers, hub; /* the first of the crowd, and whom it asks */

static void expect(bool holds, const char *problem)
{
    if (holds)
        return;
    (void)fprintf(stderr, "actor_times: %s\n", problem);
    exit(2);
}

static void must(covey_status status)
{
    expect(status == COVEY_OK, covey_runtime_error(runtime)->message);
}

static covey_id add_behaviour(const char *name, const covey_layout *state,
                              const covey_handler *handlers, size_t count)
{
    covey_behaviour behaviour = {sizeof behaviour, name, state, handlers, .handler_count = count};
    covey_id kind;
    must(covey_runtime_register(runtime, &behaviour, NULL, &kind));
    return kind;
}

static uint32_t value_in(const covey_message *message)
{
    return ((const number *)message->data)->value;
}

/* Sends `first` to the first `tokens` peers, and times until each token has been reported done. */
static const covey_letter *timed(const char *name, uint32_t tokens, uint32_t first, uint32_t count,
                                 const char *unit)
{
    stamp_t start = stamp();
    for (uint32_t i = 0; i < tokens; i++)
        must(covey_runtime_send(runtime, peers + i, &number_type, &(number){first}));
    must(covey_runtime_step(runtime, 1));
    size_t finished;
    const covey_letter *letters = covey_runtime_inbox(runtime, &finished);
    report(name, start, count, unit);
    expect(finished == tokens, "not every token finished");
    return letters;
}

/* ---- Ring ---- */

static void pass_on(covey_context *context, void *state, const covey_message *message)
{
    uint32_t left = value_in(message);
    if (left)
        covey_send(context, peers + ((number *)state)->value, &number_type, &(number){left - 1});
    else
        covey_send(context, COVEY_HOST, &done_type, NULL);
}

static void ring(void)
{
    static const covey_handler handlers[] = {{&number_type, .one = pass_on}};
    static number next[RING];
    for (uint32_t i = 0; i < RING; i++)
        next[i].value = (i + 1) % RING;
    must(covey_runtime_spawn(runtime, add_behaviour("link", &number_type, handlers, 1), next, RING,
                             &peers));
    const covey_letter *last = timed("ring", 1, RING_HOPS - 1, RING_HOPS, "ns/hop");
    expect(last->from == peers + (RING_HOPS - 1) % RING, "the token ended in the wrong place");
    expect(covey_runtime_count(runtime, COVEY_MESSAGES) == RING_HOPS + 1, "hops are missing");
}

/* ---- Fan-in ---- */

static void add_up(covey_context *context, void *state, const covey_message *message)
{
    const triple *asked = message->data;
    real *sum = state;
    sum->value += asked->x + asked->y + asked->z;
    covey_send(context, message->from, &real_type, sum);
}

static void start_asking(covey_context *context, void *state, const covey_message *message)
{
    ((number *)state)->value = value_in(message);
    covey_send(context, hub, &triple_type, &(triple){1, 2, 3});
}

static void ask_again(covey_context *context, void *state, const covey_message *message)
{
    (void)message;
    if (--((number *)state)->value)
        covey_send(context, hub, &triple_type, &(triple){1, 2, 3});
    else
        covey_send(context, COVEY_HOST, &done_type, NULL);
}

static void fan(void)
{
    static const covey_handler of_hub[] = {{&triple_type, .one = add_up}};
    static const covey_handler of_client[] = {{&number_type, .one = start_asking},
                                              {&real_type, .one = ask_again}};
    must(covey_runtime_spawn(runtime, add_behaviour("hub", &real_type, of_hub, 1), NULL, 1, &hub));
    must(covey_runtime_spawn(runtime, add_behaviour("client", &number_type, of_client, 2), NULL,
                             CROWD, &peers));
    timed("fan", CROWD, FAN_ROUNDS, 2 * CROWD * FAN_ROUNDS, "ns/msg");
    const real *sum = covey_runtime_state(runtime, hub);
    expect(sum->value == 6.0 * CROWD * FAN_ROUNDS, "the hub's sum is wrong");
}

/* ---- Scatter ---- */

static void fling(covey_context *context, void *state, const covey_message *message)
{
    number *seed = state;
    uint32_t left = value_in(message);
    if (!left) {
        covey_send(context, COVEY_HOST, &done_type, NULL);
        return;
    }
    seed->value = minstd(seed->value);
    covey_send(context, peers + seed->value % CROWD, &number_type, &(number){left - 1});
}

/* Tokens that are at one actor are alike, so the order in which they move does not matter. */
static void scatter_in_a_loop(number *seeds)
{
    static uint32_t places[CROWD];
    for (uint32_t token = 0; token < CROWD; token++)
        places[token] = token;
    for (uint32_t hop = 1; hop < SCATTER_HOPS; hop++) {
        for (uint32_t token = 0; token < CROWD; token++) {
            number *seed = &seeds[places[token]];
            seed->value = minstd(seed->value);
            places[token] = seed->value % CROWD;
        }
    }
}

static void scatter(void)
{
    static const covey_handler handlers[] = {{&number_type, .one = fling}};
    static number seeds[CROWD];
    for (uint32_t i = 0; i < CROWD; i++)
        seeds[i].value = i + 1;
    must(covey_runtime_spawn(runtime, add_behaviour("peer", &number_type, handlers, 1), seeds,
                             CROWD, &peers));
    timed("scatter", CROWD, SCATTER_HOPS - 1, CROWD * SCATTER_HOPS, "ns/msg");
    scatter_in_a_loop(seeds);
    for (uint32_t i = 0; i < CROWD; i++)
        expect(((const number *)covey_runtime_state(runtime, peers + i))->value == seeds[i].value,
               "an actor has had the wrong number of tokens");
}

/* ---- Spawning, and the cost of the idle ---- */

static void count_calls(covey_context *context, void *state, const covey_message *message)
{
    (void)context;
    (void)message;
    ((number *)state)->value++;
}

static const covey_handler of_idler[] = {{&done_type, .one = count_calls}};

static void breed(covey_context *context, void *state, const covey_message *message)
{
    (void)state;
    for (uint32_t i = 0; i < value_in(message); i++)
        covey_spawn(context, peers, &(number){i});
}

/* One at a time: by an actor, as in actors.erl, or by the host, as in actors_caf.cpp. */
static void spawn_a_million(bool by_actor)
{
    static const covey_handler of_parent[] = {{&number_type, .one = breed}};
    covey_id parent;
    must(covey_runtime_spawn(runtime, add_behaviour("parent", NULL, of_parent, 1), NULL, 1,
                             &parent));
    peers = add_behaviour("idler", &number_type, of_idler, 1);
    double before = rss_bytes();
    stamp_t start = stamp();
    if (by_actor)
        must(covey_runtime_send(runtime, parent, &number_type, &(number){MILLION}));
    for (uint32_t i = 0; !by_actor && i < MILLION; i++)
        must(covey_runtime_spawn(runtime, peers, &(number){i}, 1, NULL));
    must(covey_runtime_step(runtime, 1));
    report("spawn", start, MILLION, "ns/spawn");
    printf("spawn_rss %.1f bytes/actor\n", (rss_bytes() - before) / MILLION);
    for (uint32_t i = 0; i < MILLION; i++) {
        const number *state = covey_runtime_state(runtime, covey_actor_id(peers, i));
        expect(state && state->value == i, "a child is missing, or has the wrong state");
    }
}

static void spawn(void)
{
    spawn_a_million(true);
}

static void spawn_by_host(void)
{
    spawn_a_million(false);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } workloads[] = {{"ring", ring},
                     {"fan", fan},
                     {"scatter", scatter},
                     {"spawn", spawn},
                     {"spawn_by_host", spawn_by_host}};
    size_t chosen = 0;
    expect(argc == 3, "usage: actor_times WORKLOAD THREADS");
    while (strcmp(workloads[chosen].name, argv[1]) != 0)
        expect(++chosen < COVEY_COUNT(workloads), "there is no such workload");
    covey_error error;
    covey_runtime_options options = {sizeof options, .threads = (uint32_t)atoi(argv[2])};
    expect(covey_runtime_new(&runtime, &options, &error) == COVEY_OK, error.message);
    workloads[chosen].run();
    covey_teamwork teamwork;
    covey_stats_of_threads(runtime, &teamwork);
    printf("serial_share %.4f\n", teamwork.serial_share);
    covey_runtime_destroy(runtime);
    return 0;
}
