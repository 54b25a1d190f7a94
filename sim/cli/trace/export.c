/* `covey trace export`: each message is a slice on its receiver's track, and an arrow leads to it
 * from the slice that sent it. */
#include <inttypes.h>
#include <stdio.h>

#include "sim/cli/format/number_figure.h"
#include "sim/cli/trace/export_chart.h"
#include "sim/cli/trace/trace_inspect.h"
#include "sim/cli/trace/message_source.h"
#include "sim/cli/trace/trace.h"
#include "sim/cli/warnings.h"

#define USUAL_LIMIT 100000

typedef struct exporter {
    listener listener;
    const request *request;
    sieve sieve;
    uint64_t messages, limit;
    bool is_cut; /* a message was left out for the limit */
    chart chart;
} exporter;

static exit_status prepare(listener *listener, covey_runtime *names)
{
    exporter *self = (exporter *)listener;
    return sieve_set(&self->sieve, self->request, names);
}

static void add_slice(exporter *self, covey_runtime *names, slice next)
{
    json_text *texts = &self->chart.texts;
    const char *kind = covey_runtime_kind_name(names, next.track);
    json_text_bytes(texts, "", 1);
    next.names = texts->size;
    json_text_string(texts, kind ? kind : "outside");
    json_text_bytes(texts, "", 1);
    json_text_id(texts, names, next.track);
    json_text_bytes(texts, "", 1);
    if (covey_reserve(NULL, &self->chart.slices, &self->chart.capacity, self->chart.count + 1,
                      sizeof next))
        self->chart.slices[self->chart.count++] = next;
    else
        texts->has_failed = true;
}

static void add_message(exporter *self, covey_runtime *names, const covey_mail *mail, uint32_t lane)
{
    json_text *texts = &self->chart.texts;
    char name[2 * COVEY_NAME_ROOM];
    slice receipt = {mark_of_lane(mail, lane), mail->to[lane], mail->from[lane],
                     mail->triggers[lane], .text = texts->size};
    bool is_delivered = mail->outcome == COVEY_MAIL_DELIVERED;
    (void)snprintf(name, sizeof name, "%s%s%s", mail->type->name, is_delivered ? "" : ": ",
                   is_delivered ? "" : outcome_name(mail->outcome));
    json_text_string(texts, name);
    json_text_raw(texts, ",\"args\":{");
    put_message(texts, names, mail, lane);
    json_text_raw(texts, "}");
    add_slice(self, names, receipt);

    /* A timer does not say who set it, so it has an arrow only from a slice on its own track. */
    if (receipt.trigger.sort != COVEY_TRIGGER_MESSAGE || receipt.sender == COVEY_CLOCK)
        return;
    slice sending = {receipt.trigger.mark, receipt.sender, .is_stand_in = true,
                     .text = texts->size};
    (void)snprintf(name, sizeof name, "sends %s", mail->type->name);
    json_text_string(texts, name);
    json_text_raw(texts, ",\"args\":{\"handling\":");
    json_text_string(texts, id_of(sending.mark).text);
    json_text_raw(texts, "}");
    add_slice(self, names, sending);
}

static void hear(listener *listener, covey_runtime *names, const covey_mail *mail)
{
    exporter *self = (exporter *)listener;
    uint16_t lanes[COVEY_MAX_RUN];
    uint32_t count = sieve_shake(&self->sieve, mail, lanes);
    for (uint32_t i = 0; i < count && !self->is_cut; i++) {
        self->is_cut = self->messages == self->limit;
        if (!self->is_cut) {
            add_message(self, names, mail, lanes[i]);
            self->messages++;
        }
    }
}

static bool has_had_enough(listener *listener)
{
    const exporter *self = (exporter *)listener;
    return self->is_cut || self->chart.texts.has_failed;
}

static exit_status export_messages(const request *request, const covey_trace *trace, exporter *self)
{
    stretch ticks;
    exit_status status = requested_stretch(request, trace, &ticks);
    if (status == STATUS_DONE)
        status = listen_to(request, trace, ticks, &self->listener);
    if (status == STATUS_DONE && self->chart.texts.has_failed)
        status = complain(STATUS_FAILED, "out of memory; lower --limit");
    if (status != STATUS_DONE)
        return status;
    status = chart_write(&self->chart, request);
    if (status == STATUS_DONE && self->is_cut)
        warning("stopped in tick %" PRIu64
                ", after %s messages; choose fewer with --from, --until, "
                "--actor or --type, or raise --limit",
                self->chart.slices[self->chart.count - 1].mark.tick, grouped(self->messages).text);
    return status;
}

exit_status perform_trace_export(const request *request)
{
    exporter self = {{prepare, hear, has_had_enough, .wants_triggers = true},
                     request,
                     .limit = request->limit.given ? request->limit.value : USUAL_LIMIT};
    covey_trace *trace;
    exit_status status = request_open_trace(request->trace, &trace);
    if (status == STATUS_DONE)
        status = export_messages(request, trace, &self);
    covey_trace_close(trace);
    covey_release(NULL, self.chart.slices);
    json_text_release(&self.chart.texts);
    return status;
}
