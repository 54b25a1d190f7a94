/* Counts delivered messages with a tap, for the page's diagram of who sends to whom. */
#include "sim/cli/view/html/traffic.h"

static covey_id kind_or_self(covey_id id)
{
    covey_id kind = covey_kind_of(id);
    return kind ? kind : id;
}

/* Finds a flow, or adds it. Returns NULL if memory runs out. */
static flow *flow_of(flows *flows, flow wanted)
{
    for (flow *known = flows->items; flows->count && known < flows->items + flows->count; known++)
        if (known->from == wanted.from && known->to == wanted.to && known->type == wanted.type)
            return known;
    if (!covey_reserve(NULL, &flows->items, &flows->capacity, flows->count + 1, sizeof wanted))
        return NULL;
    flows->items[flows->count] = wanted;
    return &flows->items[flows->count++];
}

static void count_mail(void *user, const covey_mail *mail)
{
    flows *flows = user;
    flow *latest = NULL;
    for (uint32_t i = 0; mail->outcome == COVEY_MAIL_DELIVERED && i < mail->count; i++) {
        if (mail->from[i] == COVEY_CLOCK)
            continue;
        covey_id from = kind_or_self(mail->from[i]), to = kind_or_self(mail->to[i]);
        if (!latest || latest->from != from || latest->to != to)
            latest = flow_of(flows, (flow){from, to, mail->type, 0});
        if (latest)
            latest->count++;
        else
            flows->has_failed = true;
    }
}

bool flows_init(flows *flows, covey_runtime *runtime)
{
    covey_tap_options options = {.struct_size = sizeof options, .see = count_mail, .user = flows};
    return covey_runtime_add_tap(runtime, &options, &flows->tap) == COVEY_OK;
}

void flows_clear(flows *flows, covey_runtime *runtime)
{
    covey_runtime_remove_tap(runtime, flows->tap);
    covey_release(NULL, flows->items);
}

static void write_kind(covey_json *json, const char *key, const covey_runtime *runtime, covey_id id)
{
    char name[32];
    const char *kind = covey_runtime_kind_name(runtime, id);
    covey_json_string(json, key, kind ? kind : covey_runtime_name(runtime, id, name, sizeof name));
}

void flows_write(const flows *flows, const covey_runtime *runtime, covey_json *json)
{
    covey_json_begin_array(json, NULL);
    for (size_t i = 0; i < flows->count; i++) {
        covey_json_begin_object(json, NULL);
        write_kind(json, "from", runtime, flows->items[i].from);
        write_kind(json, "to", runtime, flows->items[i].to);
        covey_json_string(json, "type", flows->items[i].type->name);
        covey_json_end(json);
    }
    covey_json_end(json);
}
