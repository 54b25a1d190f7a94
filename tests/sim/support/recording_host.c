/* Actors that absorb every input of a host into their state, and helpers for recording and
 * replaying them. */
#include "tests/sim/support/recording_host.h"

#include <time.h>

typedef struct absorber {
    uint8_t mood;
    uint64_t memory;
    covey_id friend;
    covey_blob keepsake;
} absorber;

static const covey_field absorber_fields[] = {
    COVEY_FIELD(absorber, memory, COVEY_U64), COVEY_FIELD(absorber, mood, COVEY_U8),
    COVEY_FIELD(absorber, friend, COVEY_ID), COVEY_FIELD(absorber, keepsake, COVEY_BLOB)};
static const covey_field payload_fields[] = {
    COVEY_FIELD(payload, value, COVEY_U32), COVEY_FIELD(payload, about, COVEY_ID),
    COVEY_FIELD(payload, words, COVEY_BLOB), COVEY_FIELD(payload, wrapping, COVEY_U8)};
static const covey_layout absorber_state = COVEY_LAYOUT("tinker", absorber, absorber_fields);
const covey_layout payload_type = COVEY_LAYOUT("gift", payload, payload_fields);
static const covey_layout question_type = COVEY_LAYOUT("question", payload, payload_fields);
static const covey_layout answer_type = COVEY_LAYOUT("prophecy", payload, payload_fields);
static const covey_layout post_type = {"postcard", sizeof(payload), 1, payload_fields};
static const covey_layout work_type = COVEY_SIGNAL("tinker on"), signal_type = COVEY_SIGNAL("bell");

/* ---- The actors ---- */

/* Mixes a value and a blob into the state, so that both their order and the tick matter. */
static void absorb(covey_context *context, absorber *self, uint64_t value, covey_blob blob)
{
    size_t count;
    const uint32_t *words = covey_blob_words(covey_blobs_of(context), blob, &count);
    self->memory = self->memory * 1000003 + value + self->mood + covey_tick(context);
    for (size_t i = 0; i < count; i++)
        self->memory = self->memory * 31 + words[i];
}

static void on_payload(covey_context *context, void *state, const covey_message *message)
{
    const absorber_fixture *fixture = covey_settings(context);
    const payload *given = message->data;
    absorber *self = state;
    if (given->value == POISON && !fixture->is_immune)
        covey_fail(context, "was poisoned");
    absorb(context, self, given->value + given->wrapping, given->words);
    self->friend = given->about;
    self->keepsake = given->words;
}

static void on_post(covey_context *context, void *state, const covey_message *message)
{
    absorb(context, state, ((const payload *)message->data)->value, 0);
}

static void on_signal(covey_context *context, void *state, const covey_message *message)
{
    absorb(context, state, message->type == &signal_type, 0);
}

/* Acts at random once a tick. Actor 0 never stops. */
static void work(covey_context *context, void *state, const covey_message *message)
{
    absorber_fixture *fixture = (absorber_fixture *)covey_settings(context);
    absorber *self = state;
    bool is_first = covey_number_of(message->to) == 0;
    fixture->ticks_run += is_first;
    absorb(context, self, covey_tick(context) == fixture->odd_tick,
           covey_bulletin(context, fixture->absorbers));
    payload sent = {(uint32_t)self->memory % 1000, message->to, self->keepsake, 1};
    uint32_t choice = covey_random_below(covey_random(context, 0), 24);
    if (choice < 4)
        covey_send_after(context, choice, self->friend, &payload_type, &sent);
    else if (choice < 8)
        covey_send(context, fixture->pool, &question_type, &sent);
    else if (choice == 8)
        covey_send(context, fixture->pool, &covey_cancel_type, NULL);
    else if (choice == 9)
        covey_send(context, fixture->group, &payload_type, &sent);
    else if (choice == 10 && is_first)
        covey_spawn(context, fixture->absorbers, self);
    else if (choice == 11 && !is_first)
        covey_stop(context);
}

static covey_status answer_question(covey_errand *errand, void *worker, const void *request,
                                    void *answer)
{
    (void)worker;
    absorber_fixture *fixture = (absorber_fixture *)covey_errand_settings(errand);
    const payload *asked = request;
    while (fixture->pool_waits && asked->value % 2 && !covey_errand_cancelled(errand))
        (void)nanosleep(&(struct timespec){.tv_nsec = 200000}, NULL);
    uint32_t words[] = {asked->value * 7 + fixture->pool_bias, 3};
    payload *reply = answer;
    *reply = (payload){asked->value + 1, asked->about,
                       covey_blob_of_words(covey_errand_blobs(errand), words, 2), 0};
    fixture->questions_answered++;
    return reply->words ? COVEY_OK : COVEY_ERROR_MEMORY;
}

covey_status register_absorbers(covey_world *world, void *user, covey_error *error)
{
    static const covey_handler handlers[] = {
        {&payload_type, .one = on_payload}, {&answer_type, .one = on_payload},
        {&post_type, .one = on_post},       {&work_type, .one = work},
        {&signal_type, .one = on_signal},   {&covey_started_type, .one = on_signal}};
    static const covey_behaviour behaviour = {sizeof behaviour, "tinker", &absorber_state, handlers,
                                              .handler_count = COVEY_COUNT(handlers)};
    static const covey_behaviour decoy = {sizeof decoy, .name = "decoy"};
    static const covey_pool_options pool = {sizeof pool,  "oracle", &question_type,
                                            &answer_type, 2,        .work = answer_question};
    absorber_fixture *fixture = user;
    covey_runtime *runtime = covey_world_runtime(world);
    covey_id unused;
    covey_status status;
    if ((fixture->has_decoy && ((status = covey_runtime_register(runtime, &decoy, NULL, &unused)) ||
                                (status = covey_runtime_group(runtime, "decoys", &unused)))) ||
        (status = covey_runtime_register(runtime, &behaviour, fixture, &fixture->absorbers)) ||
        (status = covey_runtime_add_pool(runtime, &pool, fixture, &fixture->pool)) ||
        (status = covey_runtime_group(runtime, "club", &fixture->group)))
        return covey_error_set(error, status, "%s", covey_runtime_error(runtime)->message);
    return COVEY_OK;
}

covey_world *open_absorber_world(absorber_fixture *fixture, const char *scenario,
                                 const covey_options *options)
{
    covey_world *world;
    MUST_DO(covey_world_open_text(&world, scenario, strlen(scenario), "s.yaml", options, &error));
    MUST_DO(register_absorbers(world, fixture, &error));
    covey_runtime *runtime = covey_world_runtime(world);
    MUST(runtime, covey_runtime_spawn(runtime, fixture->absorbers, NULL, 5, NULL));
    MUST(runtime, covey_runtime_set_timer(runtime, (covey_timer){fixture->absorbers, &work_type,
                                                                 .phase = 1, .every = 1}));
    return world;
}

/* ---- The host ---- */

void send_payload(covey_world *world, const absorber_fixture *fixture, uint32_t value)
{
    covey_runtime *runtime = covey_world_runtime(world);
    MUST(runtime, covey_runtime_send(runtime, covey_actor_id(fixture->absorbers, 0), &payload_type,
                                     &(payload){.value = value}));
}

static covey_blob some_blob(covey_runtime *runtime, const absorber_fixture *fixture, uint64_t *seed)
{
    uint32_t words[] = {draw_below(seed, 1000), 2, 3}, choice = draw_below(seed, 4);
    if (choice == 0)
        return covey_runtime_bulletin(runtime, fixture->absorbers);
    return choice == 1 ? 0 : covey_blob_of_words(covey_runtime_blobs(runtime), words, choice);
}

void give_random_input(covey_world *world, const absorber_fixture *fixture, uint64_t *seed)
{
    covey_runtime *runtime = covey_world_runtime(world);
    uint32_t number =
        draw_below(seed, (uint32_t)covey_runtime_spawned(runtime, fixture->absorbers));
    covey_id one = covey_actor_id(fixture->absorbers, number);
    covey_id targets[] = {one, one, fixture->group, fixture->absorbers, COVEY_NOBODY};
    covey_id target = targets[draw_below(seed, 4)], about = targets[draw_below(seed, 5)];
    covey_blob blob = some_blob(runtime, fixture, seed);
    uint32_t value = draw_below(seed, 1000), act = draw_below(seed, 10);
    absorber states[] = {{1, value, about, blob}, {2, 7, one, 0}};
    covey_timer timer = {target, &signal_type, value % 4, value % 3, value % 5};
    bool is_alive = covey_runtime_state(runtime, one);
    covey_status status = COVEY_OK;
    if (act == 0)
        status =
            covey_runtime_spawn(runtime, fixture->absorbers, value % 3 ? states : NULL, 2, NULL);
    else if (act < 3)
        status = covey_runtime_send(runtime, target, &payload_type,
                                    value % 8 ? &(payload){value, about, blob, 9} : NULL);
    else if (act == 3)
        status = covey_runtime_post(runtime, target, &post_type, &(payload){.value = value}, NULL);
    else if (act == 4)
        status = covey_runtime_set_timer(runtime, timer);
    else if (act == 5)
        covey_runtime_cancel_timer(runtime, target, &signal_type);
    else if (act < 9 && is_alive)
        status = (act < 8 ? covey_runtime_join : covey_runtime_leave)(runtime, fixture->group, one);
    else
        status = covey_runtime_publish(runtime, fixture->absorbers, blob);
    MUST(runtime, status);
}

/* ---- Traces ---- */

void record(covey_world *world, const char *path, uint64_t snapshot_every)
{
    covey_record_options options = {sizeof options, .snapshot_every = snapshot_every};
    MUST_DO(covey_world_record(world, path, &options, &error));
}

covey_trace *open_trace(const char *path)
{
    covey_trace *trace;
    MUST_DO(covey_trace_open(&trace, path, NULL, &error));
    return trace;
}

covey_world *replay_from(const covey_trace *trace, uint64_t from, absorber_fixture *fixture,
                         uint32_t threads)
{
    covey_options options = {sizeof options, .threads = threads};
    covey_replay_options replay = {sizeof replay, &options, fixture ? register_absorbers : NULL,
                                   fixture};
    covey_world *world;
    MUST_DO(covey_world_replay(&world, trace, from, COVEY_TRACE_END, &replay, &error));
    return world;
}

uint64_t finish_replay(covey_world *world)
{
    while (!covey_world_replay_has_ended(world))
        ck_assert_msg(covey_world_step(world, 1000) == COVEY_OK, "%s",
                      covey_world_error(world)->message);
    uint64_t hash = covey_world_hash(world);
    covey_world_close(world);
    return hash;
}
