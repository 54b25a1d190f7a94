/* `covey trace dump`. */
#include "sim/cli/trace/trace_inspect.h"
#include "sim/cli/trace/dump_lines.h"
#include "sim/cli/trace/message_source.h"
#include "sim/cli/signals.h"
#include "sim/cli/trace/trace.h"

typedef struct dump {
    listener listener;
    const request *request;
    sieve sieve;
    uint64_t lines_left;
    output file;
    bool is_open;
    json_text text;
} dump;

/* The file is opened only now, so that a slip in a name leaves it as it was. */
static exit_status prepare(listener *listener, covey_runtime *names)
{
    dump *self = (dump *)listener;
    exit_status status = names ? sieve_set(&self->sieve, self->request, names) : STATUS_DONE;
    if (status == STATUS_DONE)
        status = lines_open(&self->file, self->request, false);
    self->is_open = status == STATUS_DONE;
    return status;
}

static void hear(listener *listener, covey_runtime *names, const covey_mail *mail)
{
    dump *self = (dump *)listener;
    uint16_t lanes[COVEY_MAX_RUN];
    uint32_t count = self->file.failure ? 0 : sieve_shake(&self->sieve, mail, lanes);
    for (uint32_t i = 0; i < count && self->lines_left; i++, self->lines_left--) {
        json_text_raw(&self->text, "{");
        put_message(&self->text, names, mail, lanes[i]);
        json_text_raw(&self->text, "}");
        lines_write(&self->file, &self->text);
    }
}

static bool has_had_enough(listener *listener)
{
    const dump *self = (dump *)listener;
    return !self->lines_left || self->file.failure || self->text.has_failed || is_interrupted();
}

static exit_status dump_messages(const request *request, const covey_trace *trace)
{
    dump self = {{prepare, hear, .has_had_enough = has_had_enough},
                 request,
                 .lines_left = request->limit.given ? request->limit.value : UINT64_MAX};
    stretch ticks;
    exit_status status = requested_stretch(request, trace, &ticks);
    if (status == STATUS_DONE)
        status = listen_to(request, trace, ticks, &self.listener);
    if (status == STATUS_DONE && !self.is_open)
        status = prepare(&self.listener, NULL);
    if (status == STATUS_DONE && is_interrupted())
        status = complain(STATUS_INTERRUPTED, "interrupted after a whole line");
    return self.is_open ? lines_close(&self.file, &self.text, status) : status;
}

exit_status perform_trace_dump(const request *request)
{
    covey_trace *trace;
    exit_status status = request_open_trace(request->trace, &trace);
    if (status == STATUS_DONE)
        status = (request->why ? tell_why : dump_messages)(request, trace);
    covey_trace_close(trace);
    return status;
}
