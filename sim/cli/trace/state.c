/* `covey trace state`. */
#include "sim/cli/trace/dump.h"
#include "sim/cli/trace/trace.h"

typedef struct portrait {
    covey_runtime *runtime;
    output file;
    json_text text;
} portrait;

static void begin_line(portrait *self, covey_id id)
{
    json_text_raw(&self->text, "{\"tick\":");
    json_text_whole(&self->text, covey_runtime_tick(self->runtime));
    json_text_key(&self->text, "actor");
    json_text_id(&self->text, self->runtime, id);
}

static void end_line(portrait *self, covey_id id)
{
    covey_blob bulletin = covey_runtime_bulletin(self->runtime, id);
    if (bulletin) {
        json_text_key(&self->text, "bulletin");
        json_text_blob(&self->text, self->runtime, bulletin);
    }
    json_text_raw(&self->text, "}");
    json_lines_write(&self->file, &self->text);
}

static void put_record(portrait *self, const char *key, const covey_layout *layout,
                       const void *record)
{
    static const unsigned char zeros[COVEY_MAX_LAYOUT_SIZE];
    json_text_key(&self->text, key);
    json_text_record(&self->text, self->runtime, layout, record ? record : zeros);
}

static void put_groups(portrait *self, covey_id actor)
{
    const char *comma = "";
    covey_id group;
    json_text_raw(&self->text, ",\"groups\":[");
    for (size_t i = 0; (group = covey_runtime_group_at(self->runtime, i)); i++)
        if (covey_runtime_is_member(self->runtime, group, actor)) {
            json_text_raw(&self->text, comma);
            json_text_id(&self->text, self->runtime, group);
            comma = ",";
        }
    json_text_raw(&self->text, "]");
}

/* A service may still remember an actor that has stopped. */
static void put_ledger_entries(portrait *self, covey_id actor)
{
    covey_id service;
    json_text_raw(&self->text, ",\"ledgers\":{");
    for (size_t i = 0; (service = covey_runtime_kind_at(self->runtime, i)); i++) {
        const void *entry = covey_runtime_ledger_entry(self->runtime, service, actor);
        if (entry)
            put_record(self, covey_runtime_kind_name(self->runtime, service),
                       covey_runtime_layout(self->runtime, service), entry);
    }
    json_text_raw(&self->text, "}");
}

static void print_actor(portrait *self, covey_id actor)
{
    const void *state = covey_runtime_state(self->runtime, actor);
    const covey_layout *annex = covey_runtime_annex_layout(self->runtime, actor);
    bool is_born =
        covey_number_of(actor) < covey_runtime_spawned(self->runtime, covey_kind_of(actor));
    begin_line(self, actor);
    json_text_key(&self->text, "status");
    json_text_string(&self->text, state ? "alive" : is_born ? "stopped" : "unborn");
    if (state)
        put_record(self, "state", covey_runtime_layout(self->runtime, actor), state);
    if (state && annex)
        put_record(self, "annex", annex, covey_runtime_annex(self->runtime, actor));
    put_groups(self, actor);
    put_ledger_entries(self, actor);
    end_line(self, actor);
}

static void print_service(portrait *self, covey_id service)
{
    const covey_layout *layout = covey_runtime_layout(self->runtime, service);
    char name[COVEY_NAME_ROOM];
    begin_line(self, service);
    json_text_raw(&self->text, ",\"status\":\"alive\",\"ledger\":{");
    for (covey_span span = {0}; covey_runtime_view(self->runtime, service, &span);)
        for (size_t i = 0; i < span.count; i++)
            put_record(self, covey_runtime_name(self->runtime, span.first + i, name, sizeof name),
                       layout, (const char *)span.records + i * layout->size);
    json_text_raw(&self->text, "}");
    end_line(self, service);
}

static void print_members(portrait *self, covey_id group)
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
    portrait self = {.runtime = runtime};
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
    return json_lines_close(&self.file, &self.text, status);
}

exit_status perform_trace_state(const args *args)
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
