/* Actors that fail, stop, monitor and link on command. */
#include "tests/runtime/support/failing_actors.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct instruction {
    covey_id other;
    uint32_t verb;
} instruction;

static const covey_field instruction_fields[] = {COVEY_FIELD(instruction, other, COVEY_ID),
                                                 COVEY_FIELD(instruction, verb, COVEY_U32)};
const covey_layout instruction_type = COVEY_LAYOUT("instruction", instruction, instruction_fields);

static const covey_field failing_fields[] = {COVEY_FIELD(failing_actor, value, COVEY_U64),
                                             COVEY_FIELD(failing_actor, starts, COVEY_U32),
                                             COVEY_FIELD(failing_actor, fails_at_start, COVEY_U32),
                                             COVEY_FIELD(failing_actor, starter, COVEY_ID),
                                             COVEY_FIELD(failing_actor, downs, COVEY_U32),
                                             COVEY_FIELD(failing_actor, exits, COVEY_U32),
                                             COVEY_FIELD(failing_actor, cause, COVEY_U32),
                                             COVEY_FIELD(failing_actor, restarted, COVEY_U32),
                                             COVEY_FIELD(failing_actor, about, COVEY_ID),
                                             COVEY_FIELD(failing_actor, by, COVEY_ID),
                                             COVEY_FIELD(failing_actor, value_then, COVEY_U64)};
static const covey_layout failing_state = COVEY_LAYOUT("hand", failing_actor, failing_fields);
static const covey_field annex_fields[] = {{"counted", COVEY_U64, 0, sizeof(uint64_t)}};
static const covey_layout failing_annex = COVEY_LAYOUT("annex", uint64_t, annex_fields);

static void on_instruction(covey_context *context, void *state, const covey_message *message)
{
    static void (*const link_calls[])(covey_context *, covey_id) = {[MONITOR] = covey_monitor,
                                                                    [DEMONITOR] = covey_demonitor,
                                                                    [LINK] = covey_link_to,
                                                                    [UNLINK] = covey_unlink};
    const failing_actors *all = covey_settings(context);
    const instruction *order = message->data;
    failing_actor *self = state;
    switch (order->verb) {
    case COUNT:
        self->value++;
        ++*(uint64_t *)covey_annex(context);
        break;
    case FAIL:
        covey_fail(context, "broke at %" PRIu64, self->value);
        break;
    case STOP:
        covey_stop(context);
        break;
    case SEND_COUNT:
        covey_send(context, order->other, &instruction_type, &(instruction){.verb = COUNT});
        break;
    case CRASH:
        covey_send(context, order->other, &covey_crash_type, NULL);
        break;
    case SPAWN_FAILING:
        covey_spawn(context, all->plain_kind, &(failing_actor){.fails_at_start = 1});
        break;
    default:
        link_calls[order->verb](context, order->other);
    }
}

static void start(covey_context *context, void *state, const covey_message *message)
{
    failing_actor *self = state;
    self->starts++;
    self->starter = message->from;
    self->value_then = self->value;
    if (self->fails_at_start)
        covey_fail(context, "could not start");
}

static void monitor_child(covey_context *context, void *state, const covey_message *message)
{
    (void)state;
    covey_monitor(context, message->from);
}

static void on_down_or_exit(covey_context *context, void *state, const covey_message *message)
{
    (void)context;
    const covey_down *news = message->data;
    failing_actor *self = state;
    ++*(message->type == &covey_down_type ? &self->downs : &self->exits);
    self->cause = news->cause;
    self->restarted = news->restarted;
    self->about = message->from;
    self->by = news->by;
    self->value_then = self->value;
}

static void write_log(void *user, covey_log_level level, const char *line)
{
    failing_actors *all = user;
    size_t used = strlen(all->log);
    (void)snprintf(all->log + used, sizeof all->log - used, "%d %s\n", level, line);
}

void failing_actors_init(failing_actors *all, uint32_t threads)
{
    static const covey_handler handlers[] = {
        {&instruction_type, .one = on_instruction},  {&covey_started_type, .one = start},
        {&covey_spawned_type, .one = monitor_child}, {&covey_down_type, .one = on_down_or_exit},
        {&covey_exit_type, .one = on_down_or_exit},
    };
    covey_behaviour behaviour = {
        sizeof behaviour,       "hand", &failing_state, handlers, COVEY_COUNT(handlers) - 1,
        .annex = &failing_annex};
    covey_runtime_options options = {sizeof options, .threads = threads, .share_above = 1,
                                     .log = {write_log, all}};
    *all = (failing_actors){0};
    ck_assert_int_eq(covey_runtime_new(&all->runtime, &options, NULL), COVEY_OK);
    MUST(all->runtime, covey_runtime_register(all->runtime, &behaviour, all, &all->plain_kind));
    behaviour.name = "warden";
    behaviour.handler_count++;
    MUST(all->runtime, covey_runtime_register(all->runtime, &behaviour, all, &all->trapping_kind));
    MUST(all->runtime, covey_runtime_spawn(all->runtime, all->plain_kind, NULL, 1000, NULL));
    MUST(all->runtime, covey_runtime_spawn(all->runtime, all->trapping_kind, NULL, 1000, NULL));
    pass_tick(all);
}

covey_id plain_id(const failing_actors *all, uint32_t number)
{
    return covey_actor_id(all->plain_kind, number);
}

covey_id trapping_id(const failing_actors *all, uint32_t number)
{
    return covey_actor_id(all->trapping_kind, number);
}

const failing_actor *state_of(const failing_actors *all, covey_id id)
{
    return covey_runtime_state(all->runtime, id);
}

void instruct(const failing_actors *all, covey_id who, verb verb, covey_id other)
{
    MUST(all->runtime,
         covey_runtime_send(all->runtime, who, &instruction_type, &(instruction){other, verb}));
}

void pass_tick(const failing_actors *all)
{
    MUST(all->runtime, covey_runtime_step(all->runtime, 1));
}

void fail_tick(const failing_actors *all, const char *error)
{
    ck_assert_int_eq(covey_runtime_step(all->runtime, 1), COVEY_ERROR_ACTOR);
    ck_assert_str_eq(covey_runtime_error(all->runtime)->message, error);
}

void instruct_and_step(const failing_actors *all, covey_id who, verb verb, covey_id other)
{
    instruct(all, who, verb, other);
    pass_tick(all);
}

covey_id add_supervisor(const failing_actors *all, covey_supervisor supervisor,
                        const covey_child *children, size_t count)
{
    supervisor.struct_size = sizeof supervisor;
    supervisor.children = children;
    supervisor.child_count = count;
    supervisor.child_size = sizeof *children;
    covey_id id;
    MUST(all->runtime, covey_runtime_add_supervisor(all->runtime, &supervisor, &id));
    return id;
}
