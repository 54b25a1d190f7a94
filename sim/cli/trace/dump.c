/* `covey trace dump` prints a trace's messages as JSON Lines. */
#include "sim/cli/common/command.h"
#include "sim/cli/common/signals.h"
#include "sim/cli/trace/message_source.h"
#include "sim/cli/trace/messages.h"
#include "sim/cli/trace/trace.h"

typedef struct dump {
    message_visitor visitor;
    const args *args;
    message_filter filter;
    uint64_t lines_left;
    output file;
    bool is_open;
    covey_json json;
} dump;

/* Opens the file only after the names have been checked, so that a mistyped name leaves it as it
 * was. */
static exit_status prepare(message_visitor *visitor, covey_runtime *names)
{
    dump *self = (dump *)visitor;
    exit_status status =
        names ? message_filter_init(&self->filter, self->args, names) : STATUS_DONE;
    if (status == STATUS_DONE)
        status = json_lines_open(&self->file, self->args, false);
    self->is_open = status == STATUS_DONE;
    return status;
}

static void on_mail(message_visitor *visitor, covey_runtime *names, const covey_mail *mail)
{
    dump *self = (dump *)visitor;
    uint16_t lanes[COVEY_MAX_RUN];
    uint32_t count = self->file.failure ? 0 : message_filter_apply(&self->filter, mail, lanes);
    for (uint32_t i = 0; i < count && self->lines_left; i++, self->lines_left--) {
        covey_json_begin_object(&self->json, NULL);
        write_message_members(&self->json, names, mail, lanes[i]);
        covey_json_end(&self->json);
        json_lines_write(&self->file, &self->json);
    }
}

static bool is_done(message_visitor *visitor)
{
    const dump *self = (dump *)visitor;
    return !self->lines_left || self->file.failure || self->json.text.failed || is_interrupted();
}

static exit_status dump_messages(const args *args, covey_trace *trace)
{
    dump self = {{prepare, on_mail, .is_done = is_done},
                 args,
                 .lines_left = args->limit.given ? args->limit.value : UINT64_MAX};
    tick_range ticks;
    exit_status status = requested_tick_range(args, trace, &ticks);
    if (status == STATUS_DONE)
        status = visit_messages(args, trace, ticks, &self.visitor);
    if (status == STATUS_DONE && !self.is_open)
        status = prepare(&self.visitor, NULL);
    if (status == STATUS_DONE && is_interrupted())
        status = report_error(STATUS_INTERRUPTED, "interrupted after a whole line");
    return self.is_open ? json_lines_close(&self.file, &self.json, status) : status;
}

static exit_status perform_trace_dump(const args *args)
{
    return with_trace(args, args->why ? print_causes : dump_messages);
}

/* clang-format off */
const command trace_dump_command = {
    .name = "trace dump",
    .perform = perform_trace_dump,
    .usage = "TRACE [OPTION...]",
    .help = "Print messages as JSON Lines, or the causes of one",
    .operand = &trace_operand,
    .options = OPTIONS(
        &from_tick_option, &until_tick_option, &filter_actor_option, &filter_type_option,
        OPTION("why", 0, "ID", take_string, INTO(why),
            .help = "the message with this id, then its cause, and so on"),
        OPTION("limit", 0, "N", take_whole, INTO(limit), .low = 1, .high = MAX_OPTION_TICKS,
            .help = "stop after N messages (default: none; with --why, 1000)"),
        &text_out_option, &plugin_option, &threads_option, &always_json_option,
        COMMON_OPTIONS),
};
/* clang-format on */
