/* `covey trace state` prints the state of an actor, a service, or each actor of a kind or group, as
 * JSON Lines. */
#include "sim/cli/common/command.h"
#include "sim/cli/trace/messages.h"
#include "sim/cli/trace/trace.h"

typedef struct state_printer {
    covey_runtime *runtime;
    output file;
    covey_json json;
} state_printer;

static void begin_line(state_printer *self, covey_id id, const char *status)
{
    covey_json_begin_object(&self->json, NULL);
    covey_json_whole(&self->json, "tick", covey_runtime_tick(self->runtime));
    json_write_id(&self->json, "actor", self->runtime, id);
    covey_json_string(&self->json, "status", status);
}

static void end_line(state_printer *self, covey_id id)
{
    covey_blob bulletin = covey_runtime_bulletin(self->runtime, id);
    if (bulletin)
        json_write_blob(&self->json, "bulletin", self->runtime, bulletin);
    covey_json_end(&self->json);
    json_lines_write(&self->file, &self->json);
}

static void write_record(state_printer *self, const char *key, const covey_layout *layout,
                         const void *record)
{
    static const unsigned char zeros[COVEY_MAX_LAYOUT_SIZE];
    json_write_record(&self->json, key, self->runtime, layout, record ? record : zeros);
}

static void write_groups(state_printer *self, covey_id actor)
{
    covey_id group;
    covey_json_begin_array(&self->json, "groups");
    for (size_t i = 0; (group = covey_runtime_group_at(self->runtime, i)); i++)
        if (covey_runtime_is_member(self->runtime, group, actor))
            json_write_id(&self->json, NULL, self->runtime, group);
    covey_json_end(&self->json);
}

/* A service may still remember an actor that has stopped. */
static void write_ledger_entries(state_printer *self, covey_id actor)
{
    covey_id service;
    covey_json_begin_object(&self->json, "ledgers");
    for (size_t i = 0; (service = covey_runtime_kind_at(self->runtime, i)); i++) {
        const void *entry = covey_runtime_ledger_entry(self->runtime, service, actor);
        if (entry)
            write_record(self, covey_runtime_kind_name(self->runtime, service),
                         covey_runtime_layout(self->runtime, service), entry);
    }
    covey_json_end(&self->json);
}

static void print_actor(state_printer *self, covey_id actor)
{
    const void *state = covey_runtime_state(self->runtime, actor);
    const covey_layout *annex = covey_runtime_annex_layout(self->runtime, actor);
    bool is_born =
        covey_number_of(actor) < covey_runtime_spawned(self->runtime, covey_kind_of(actor));
    begin_line(self, actor, state ? "alive" : is_born ? "stopped" : "unborn");
    if (state)
        write_record(self, "state", covey_runtime_layout(self->runtime, actor), state);
    if (state && annex)
        write_record(self, "annex", annex, covey_runtime_annex(self->runtime, actor));
    write_groups(self, actor);
    write_ledger_entries(self, actor);
    end_line(self, actor);
}

static void print_service(state_printer *self, covey_id service)
{
    const covey_layout *layout = covey_runtime_layout(self->runtime, service);
    char name[COVEY_NAME_ROOM];
    begin_line(self, service, "alive");
    covey_json_begin_object(&self->json, "ledger");
    for (covey_span span = {0}; covey_runtime_view(self->runtime, service, &span);)
        for (size_t i = 0; i < span.count; i++)
            write_record(self, covey_runtime_name(self->runtime, span.first + i, name, sizeof name),
                         layout, (const char *)span.records + i * layout->size);
    covey_json_end(&self->json);
    end_line(self, service);
}

static void print_members(state_printer *self, covey_id group)
{
    covey_id kind;
    for (size_t k = 0; (kind = covey_runtime_kind_at(self->runtime, k)); k++) {
        bool has_actors = covey_runtime_nature(self->runtime, kind) == COVEY_NATURE_KIND;
        for (covey_span span = {0}; has_actors && covey_runtime_view(self->runtime, kind, &span);)
            for (size_t i = 0; i < span.count; i++)
                if (covey_runtime_is_member(self->runtime, group, span.first + i))
                    print_actor(self, span.first + i);
    }
}

static exit_status print_state(const args *args, covey_runtime *runtime)
{
    state_printer self = {.runtime = runtime};
    covey_id id;
    covey_error error;
    if (covey_runtime_find(runtime, args->actor, &id, &error) != COVEY_OK)
        return report_library_error(&error);
    covey_nature nature = covey_runtime_nature(runtime, id);
    if (nature == COVEY_NATURE_OUTSIDE)
        return report_error(STATUS_BAD_INPUT, "the %s has no state; name an actor, as in boid/0",
                            args->actor);
    exit_status status = json_lines_open(&self.file, args, false);
    if (status != STATUS_DONE)
        return status;
    if (nature == COVEY_NATURE_ACTOR)
        print_actor(&self, id);
    else if (nature == COVEY_NATURE_KIND || nature == COVEY_NATURE_GROUP)
        print_members(&self, id);
    else
        print_service(&self, id);
    return json_lines_close(&self.file, &self.json, status);
}

static exit_status perform_trace_state(const args *args)
{
    covey_trace *trace;
    covey_world *world = NULL;
    if (args->trace && !args->actor)
        return report_error(STATUS_BAD_INPUT, "trace state needs an actor, as in --actor boid/17");
    exit_status status = open_trace_file(args->trace, &trace);
    if (status != STATUS_DONE)
        return status;
    uint64_t tick = args->tick.given ? args->tick.value : covey_trace_facts_of(trace)->last_tick;
    status = open_replay(args, trace, tick, tick, &world);
    if (status == STATUS_DONE)
        status = print_state(args, covey_world_runtime(world));
    covey_world_close(world);
    covey_trace_close(trace);
    return status;
}

/* clang-format off */
const command trace_state_command = {
    .name = "trace state",
    .perform = perform_trace_state,
    .usage = "TRACE --actor NAME [OPTION...]",
    .help = "Print an actor's fields at some tick",
    .operand = &trace_operand,
    .options = OPTIONS(
        OPTION("actor", 0, "NAME", take_string, INTO(actor),
            .help = "whose state, as in boid/17, boid or flock"),
        OPTION("tick", 0, "N", take_whole, INTO(tick), .high = MAX_OPTION_TICKS,
            .help = "after this tick instead of the trace's last"),
        &text_out_option, &plugin_option, &threads_option, &always_json_option,
        COMMON_OPTIONS),
};
/* clang-format on */
