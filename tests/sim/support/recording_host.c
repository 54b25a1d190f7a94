#include "tests/sim/support/recording_host.h"

#include <time.h>

typedef struct tinker {
    uint8_t mood;
    uint64_t memory;
    covey_id friend;
    covey_blob keepsake;
} tinker;

static const covey_field tinker_fields[] = {
    COVEY_FIELD(tinker, memory, COVEY_U64), COVEY_FIELD(tinker, mood, COVEY_U8),
    COVEY_FIELD(tinker, friend, COVEY_ID), COVEY_FIELD(tinker, keepsake, COVEY_BLOB)};
static const covey_field gift_fields[] = {
    COVEY_FIELD(gift, value, COVEY_U32), COVEY_FIELD(gift, about, COVEY_ID),
    COVEY_FIELD(gift, words, COVEY_BLOB), COVEY_FIELD(gift, wrapping, COVEY_U8)};
static const covey_layout tinker_state = COVEY_LAYOUT("tinker", tinker, tinker_fields);
const covey_layout gift_type = COVEY_LAYOUT("gift", gift, gift_fields);
static const covey_layout question_type = COVEY_LAYOUT("question", gift, gift_fields);
static const covey_layout prophecy_type = COVEY_LAYOUT("prophecy", gift, gift_fields);
static const covey_layout postcard_type = {"postcard", sizeof(gift), 1, gift_fields};
static const covey_layout work_type = COVEY_SIGNAL("tinker on"), bell_type = COVEY_SIGNAL("bell");

/* ---- The actors ---- */

/* The order in which things are taken in matters, and so does the tick. */
static void take_in(covey_context *context, tinker *self, uint64_t value, covey_blob blob)
{
    size_t count;
    const uint32_t *words = covey_blob_words(covey_blobs_of(context), blob, &count);
    self->memory = self->memory * 1000003 + value + self->mood + covey_tick(context);
    for (size_t i = 0; i < count; i++)
        self->memory = self->memory * 31 + words[i];
}

static void take_gift(covey_context *context, void *state, const covey_message *message)
{
    const workshop *shop = covey_settings(context);
    const gift *given = message->data;
    tinker *self = state;
    if (given->value == POISON && !shop->is_immune)
        covey_fail(context, "was poisoned");
    take_in(context, self, given->value + given->wrapping, given->words);
    self->friend = given->about;
    self->keepsake = given->words;
}

static void take_postcard(covey_context *context, void *state, const covey_message *message)
{
    take_in(context, state, ((const gift *)message->data)->value, 0);
}

static void take_signal(covey_context *context, void *state, const covey_message *message)
{
    take_in(context, state, message->type == &bell_type, 0);
}

/* Tinker 0 never stops. */
static void work(covey_context *context, void *state, const covey_message *message)
{
    workshop *shop = (workshop *)covey_settings(context);
    tinker *self = state;
    bool is_first = covey_number_of(message->to) == 0;
    shop->ticks_run += is_first;
    take_in(context, self, covey_tick(context) == shop->odd_tick,
            covey_bulletin(context, shop->tinkers));
    gift sent = {(uint32_t)self->memory % 1000, message->to, self->keepsake, 1};
    uint32_t choice = covey_random_below(covey_random(context, 0), 24);
    if (choice < 4)
        covey_send_after(context, choice, self->friend, &gift_type, &sent);
    else if (choice < 8)
        covey_send(context, shop->oracle, &question_type, &sent);
    else if (choice == 8)
        covey_send(context, shop->oracle, &covey_cancel_type, NULL);
    else if (choice == 9)
        covey_send(context, shop->club, &gift_type, &sent);
    else if (choice == 10 && is_first)
        covey_spawn(context, shop->tinkers, self);
    else if (choice == 11 && !is_first)
        covey_stop(context);
}

static covey_status prophesy(covey_errand *errand, void *worker, const void *request, void *answer)
{
    (void)worker;
    workshop *shop = (workshop *)covey_errand_settings(errand);
    const gift *asked = request;
    while (shop->oracle_waits && asked->value % 2 && !covey_errand_cancelled(errand))
        (void)nanosleep(&(struct timespec){.tv_nsec = 200000}, NULL);
    uint32_t words[] = {asked->value * 7 + shop->oracle_bias, 3};
    gift *reply = answer;
    *reply = (gift){asked->value + 1, asked->about,
                    covey_blob_of_words(covey_errand_blobs(errand), words, 2), 0};
    shop->questions_answered++;
    return reply->words ? COVEY_OK : COVEY_ERROR_MEMORY;
}

covey_status equip_workshop(covey_world *world, void *user, covey_error *error)
{
    static const covey_handler handlers[] = {
        {&gift_type, .one = take_gift},         {&prophecy_type, .one = take_gift},
        {&postcard_type, .one = take_postcard}, {&work_type, .one = work},
        {&bell_type, .one = take_signal},       {&covey_started_type, .one = take_signal}};
    static const covey_behaviour behaviour = {sizeof behaviour, "tinker", &tinker_state, handlers,
                                              .handler_count = COVEY_COUNT(handlers)};
    static const covey_behaviour decoy = {sizeof decoy, .name = "decoy"};
    static const covey_pool_options oracle = {sizeof oracle,  "oracle", &question_type,
                                              &prophecy_type, 2,        .work = prophesy};
    workshop *shop = user;
    covey_runtime *runtime = covey_world_runtime(world);
    covey_id unused;
    covey_status status;
    if ((shop->has_decoy && ((status = covey_runtime_register(runtime, &decoy, NULL, &unused)) ||
                             (status = covey_runtime_group(runtime, "decoys", &unused)))) ||
        (status = covey_runtime_register(runtime, &behaviour, shop, &shop->tinkers)) ||
        (status = covey_runtime_add_pool(runtime, &oracle, shop, &shop->oracle)) ||
        (status = covey_runtime_group(runtime, "club", &shop->club)))
        return covey_error_set(error, status, "%s", covey_runtime_error(runtime)->message);
    return COVEY_OK;
}

covey_world *open_workshop(workshop *shop, const char *scenario, const covey_options *options)
{
    covey_world *world;
    MUST_DO(covey_world_open_text(&world, scenario, strlen(scenario), "s.yaml", options, &error));
    MUST_DO(equip_workshop(world, shop, &error));
    covey_runtime *runtime = covey_world_runtime(world);
    MUST(runtime, covey_runtime_spawn(runtime, shop->tinkers, NULL, 5, NULL));
    MUST(runtime, covey_runtime_set_timer(
                      runtime, (covey_timer){shop->tinkers, &work_type, .phase = 1, .every = 1}));
    return world;
}

/* ---- The host ---- */

void give(covey_world *world, const workshop *shop, uint32_t value)
{
    covey_runtime *runtime = covey_world_runtime(world);
    MUST(runtime, covey_runtime_send(runtime, covey_actor_id(shop->tinkers, 0), &gift_type,
                                     &(gift){.value = value}));
}

static covey_blob some_blob(covey_runtime *runtime, const workshop *shop, uint64_t *seed)
{
    uint32_t words[] = {draw_below(seed, 1000), 2, 3}, choice = draw_below(seed, 4);
    if (choice == 0)
        return covey_runtime_bulletin(runtime, shop->tinkers);
    return choice == 1 ? 0 : covey_blob_of_words(covey_runtime_blobs(runtime), words, choice);
}

void meddle(covey_world *world, const workshop *shop, uint64_t *seed)
{
    covey_runtime *runtime = covey_world_runtime(world);
    uint32_t number = draw_below(seed, (uint32_t)covey_runtime_spawned(runtime, shop->tinkers));
    covey_id one = covey_actor_id(shop->tinkers, number);
    covey_id targets[] = {one, one, shop->club, shop->tinkers, COVEY_NOBODY};
    covey_id target = targets[draw_below(seed, 4)], about = targets[draw_below(seed, 5)];
    covey_blob blob = some_blob(runtime, shop, seed);
    uint32_t value = draw_below(seed, 1000), act = draw_below(seed, 10);
    tinker states[] = {{1, value, about, blob}, {2, 7, one, 0}};
    covey_timer timer = {target, &bell_type, value % 4, value % 3, value % 5};
    bool is_alive = covey_runtime_state(runtime, one);
    covey_status status = COVEY_OK;
    if (act == 0)
        status = covey_runtime_spawn(runtime, shop->tinkers, value % 3 ? states : NULL, 2, NULL);
    else if (act < 3)
        status = covey_runtime_send(runtime, target, &gift_type,
                                    value % 8 ? &(gift){value, about, blob, 9} : NULL);
    else if (act == 3)
        status = covey_runtime_post(runtime, target, &postcard_type, &(gift){.value = value}, NULL);
    else if (act == 4)
        status = covey_runtime_set_timer(runtime, timer);
    else if (act == 5)
        covey_runtime_cancel_timer(runtime, target, &bell_type);
    else if (act < 9 && is_alive)
        status = (act < 8 ? covey_runtime_join : covey_runtime_leave)(runtime, shop->club, one);
    else
        status = covey_runtime_publish(runtime, shop->tinkers, blob);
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

covey_world *replay_from(const covey_trace *trace, uint64_t from, workshop *shop, uint32_t threads)
{
    covey_options options = {sizeof options, .threads = threads};
    covey_replay_options replay = {sizeof replay, &options, shop ? equip_workshop : NULL, shop};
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
