/* `covey trace export` writes messages in the Chrome trace format, which Perfetto opens. Each
 * message is a slice on its receiver's track, and an arrow leads to it from the slice that sent it.
 *
 * Each behaviour is shown as a process, and each actor as a thread. Time is virtual: a tick lasts a
 * second, its rounds share that equally, and one track's slices share their round equally. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/cli/common/command.h"
#include "sim/cli/common/number.h"
#include "sim/cli/common/warnings.h"
#include "sim/cli/trace/message_source.h"
#include "sim/cli/trace/messages.h"
#include "sim/cli/trace/trace.h"

#define DEFAULT_LIMIT 100000
#define MICROSECONDS_IN_A_TICK 1e6
#define FIRST_THREAD 1000 /* greater than the number of any process */
#define SLICE_SHARE 0.8   /* the part of its time that a slice fills, to leave gaps */

typedef struct slice {
    covey_postmark mark; /* identifies the message that was being handled */
    covey_id track;
    covey_id sender;
    covey_trigger trigger;
    bool is_placeholder; /* it stands for a cause that is not itself exported */
    size_t text;         /* the offset in `texts` of its name, which its arguments follow */
    size_t names;        /* the offset of its process's name, which its thread's name follows */
    /* The remaining members are filled in when the timeline is written. */
    double start, length;
    size_t thread;
} slice;

typedef struct exporter {
    message_visitor visitor;
    const args *args;
    message_filter filter;
    uint64_t messages, limit;
    bool is_truncated; /* a message was left out because of the limit */

    slice *slices;
    size_t count, capacity;
    covey_json texts; /* JSON values, each followed by a NUL */

    output file;
    covey_json line;
} exporter;

/* ---- Collecting slices ---- */

static exit_status prepare(message_visitor *visitor, covey_runtime *names)
{
    exporter *self = (exporter *)visitor;
    return message_filter_init(&self->filter, self->args, names);
}

static void end_text(covey_json *texts)
{
    covey_buffer_put(&texts->text, 1, 0);
}

static void add_slice(exporter *self, covey_runtime *names, slice next)
{
    covey_json *texts = &self->texts;
    const char *kind = covey_runtime_kind_name(names, next.track);
    next.names = texts->text.size;
    covey_json_string(texts, NULL, kind ? kind : "outside");
    end_text(texts);
    json_write_id(texts, NULL, names, next.track);
    end_text(texts);
    if (covey_reserve(NULL, &self->slices, &self->capacity, self->count + 1, sizeof next))
        self->slices[self->count++] = next;
    else
        texts->text.failed = true;
}

static void add_message(exporter *self, covey_runtime *names, const covey_mail *mail, uint32_t lane)
{
    covey_json *texts = &self->texts;
    char name[2 * COVEY_NAME_ROOM];
    slice receipt = {postmark_of_lane(mail, lane), mail->to[lane], mail->from[lane],
                     mail->triggers[lane], .text = texts->text.size};
    bool is_delivered = mail->outcome == COVEY_MAIL_DELIVERED;
    (void)snprintf(name, sizeof name, "%s%s%s", mail->type->name, is_delivered ? "" : ": ",
                   is_delivered ? "" : outcome_name(mail->outcome));
    covey_json_string(texts, NULL, name);
    end_text(texts);
    covey_json_begin_object(texts, NULL);
    write_message_members(texts, names, mail, lane);
    covey_json_end(texts);
    end_text(texts);
    add_slice(self, names, receipt);

    /* A timer does not say who set it, so it has an arrow only from a slice on its own track. */
    if (receipt.trigger.sort != COVEY_TRIGGER_MESSAGE || receipt.sender == COVEY_CLOCK)
        return;
    slice sending = {receipt.trigger.mark, receipt.sender, .is_placeholder = true,
                     .text = texts->text.size};
    (void)snprintf(name, sizeof name, "sends %s", mail->type->name);
    covey_json_string(texts, NULL, name);
    end_text(texts);
    covey_json_begin_object(texts, NULL);
    covey_json_string(texts, "handling", message_id_format(sending.mark).text);
    covey_json_end(texts);
    end_text(texts);
    add_slice(self, names, sending);
}

static void on_mail(message_visitor *visitor, covey_runtime *names, const covey_mail *mail)
{
    exporter *self = (exporter *)visitor;
    uint16_t lanes[COVEY_MAX_RUN];
    uint32_t count = message_filter_apply(&self->filter, mail, lanes);
    for (uint32_t i = 0; i < count && !self->is_truncated; i++) {
        self->is_truncated = self->messages == self->limit;
        if (!self->is_truncated) {
            add_message(self, names, mail, lanes[i]);
            self->messages++;
        }
    }
}

static bool is_done(message_visitor *visitor)
{
    const exporter *self = (exporter *)visitor;
    return self->is_truncated || self->texts.text.failed;
}

/* ---- Laying out ---- */

static int compare_rounds(const slice *a, const slice *b)
{
    covey_postmark left = a->mark, right = b->mark;
    left.index = right.index = 0;
    return compare_postmarks(left, right);
}

/* Orders slices by round, track and postmark. Slices that compare equal are duplicates. */
static int by_position(const void *left, const void *right)
{
    const slice *a = left, *b = right;
    int order = compare_rounds(a, b);
    if (!order && a->track != b->track)
        return a->track < b->track ? -1 : 1;
    return order ? order : compare_postmarks(a->mark, b->mark);
}

/* Sorts duplicates so that the one to keep comes first. A real slice is preferred to a placeholder,
 * and after a rollback the latest is preferred. */
static int by_position_and_priority(const void *left, const void *right)
{
    const slice *a = left, *b = right;
    int order = by_position(a, b);
    if (!order && a->is_placeholder != b->is_placeholder)
        return a->is_placeholder ? 1 : -1;
    return order ? order : (a->text < b->text) - (a->text > b->text);
}

static void remove_duplicates(exporter *self)
{
    size_t kept = 0;
    if (self->count)
        qsort(self->slices, self->count, sizeof(slice), by_position_and_priority);
    for (size_t i = 0; i < self->count; i++)
        if (!kept || by_position(&self->slices[kept - 1], &self->slices[i]) != 0)
            self->slices[kept++] = self->slices[i];
    self->count = kept;
}

static void lay_out_round(slice *slices, size_t count, double start, double length)
{
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && slices[end].track == slices[first].track)
            end++;
        double room = length / (double)(end - first);
        for (size_t i = first; i < end; i++) {
            slices[i].start = start + room * (double)(i - first);
            slices[i].length = room * SLICE_SHARE;
        }
    }
}

static void lay_out_tick(slice *slices, size_t count)
{
    size_t rounds = 1;
    for (size_t i = 1; i < count; i++)
        rounds += compare_rounds(&slices[i - 1], &slices[i]) != 0;
    double length = MICROSECONDS_IN_A_TICK / (double)rounds;
    double start = MICROSECONDS_IN_A_TICK * (double)slices->mark.tick;
    for (size_t first = 0, end = 0, round = 0; first < count; first = end, round++) {
        while (end < count && compare_rounds(&slices[first], &slices[end]) == 0)
            end++;
        lay_out_round(&slices[first], end - first, start + length * (double)round, length);
    }
}

static void lay_out(exporter *self)
{
    remove_duplicates(self);
    for (size_t first = 0, end = 0; first < self->count; first = end) {
        while (end < self->count && self->slices[end].mark.tick == self->slices[first].mark.tick)
            end++;
        lay_out_tick(&self->slices[first], end - first);
    }
}

/* ---- Writing ---- */

/* Opens an event on a slice's track. Perfetto needs thread numbers to be unique across all
 * processes. */
static void begin_event(exporter *self, const char *phase, const slice *owner)
{
    covey_json_begin_object(&self->line, NULL);
    covey_json_string(&self->line, "ph", phase);
    covey_json_whole(&self->line, "pid", (uint32_t)(covey_actor_id(owner->track, 0) >> 32) + 1);
    covey_json_whole(&self->line, "tid", owner->thread);
}

static void end_event(exporter *self)
{
    covey_json_end(&self->line);
    json_lines_write(&self->file, &self->line);
}

static void put_time(exporter *self, const char *key, double microseconds)
{
    covey_buffer_printf(covey_json_value(&self->line, key), "%.3f", microseconds);
}

static void write_name(exporter *self, const slice *owner, const char *what, const char *name)
{
    begin_event(self, "M", owner);
    covey_json_string(&self->line, "name", what);
    covey_json_begin_object(&self->line, "args");
    covey_json_raw(&self->line, "name", name);
    covey_json_end(&self->line);
    end_event(self);
}

static int by_track(const void *left, const void *right)
{
    const slice *a = left, *b = right;
    return (a->track > b->track) - (a->track < b->track);
}

/* Numbers the threads, and names them and their processes. */
static void write_tracks(exporter *self)
{
    size_t thread = FIRST_THREAD;
    qsort(self->slices, self->count, sizeof(slice), by_track);
    for (size_t i = 0; i < self->count; i++) {
        slice *next = &self->slices[i];
        const char *process = (const char *)self->texts.text.bytes + next->names;
        bool is_new = !i || next[-1].track != next->track;
        next->thread = thread += is_new;
        if (!i || covey_actor_id(next[-1].track, 0) != covey_actor_id(next->track, 0))
            write_name(self, next, "process_name", process);
        if (is_new)
            write_name(self, next, "thread_name", process + strlen(process) + 1);
    }
    qsort(self->slices, self->count, sizeof(slice), by_position);
}

static void write_arrow_end(exporter *self, const char *phase, const slice *owner, size_t number)
{
    begin_event(self, phase, owner);
    put_time(self, "ts", owner->start + owner->length / 2);
    covey_json_string(&self->line, "cat", "mail");
    covey_json_string(&self->line, "name", "mail");
    covey_json_string(&self->line, "bp", "e");
    covey_json_whole(&self->line, "id", number);
    end_event(self);
}

static void write_slice(exporter *self, size_t index)
{
    const slice *next = &self->slices[index], *source = NULL;
    begin_event(self, "X", next);
    put_time(self, "ts", next->start);
    put_time(self, "dur", next->length);
    const char *name = (const char *)self->texts.text.bytes + next->text;
    covey_json_string(&self->line, "cat", "mail");
    covey_json_raw(&self->line, "name", name);
    covey_json_raw(&self->line, "args", name + strlen(name) + 1);
    end_event(self);

    slice wanted = {next->trigger.mark,
                    .track = next->sender == COVEY_CLOCK ? next->track : next->sender};
    if (next->trigger.sort == COVEY_TRIGGER_MESSAGE)
        source = bsearch(&wanted, self->slices, self->count, sizeof wanted, by_position);
    if (source) {
        write_arrow_end(self, "s", source, index + 1);
        write_arrow_end(self, "f", next, index + 1);
    }
}

/* Writes the timeline to --out, and leaves its slices in order of time. */
static exit_status write_timeline(exporter *self)
{
    lay_out(self);
    exit_status status = json_lines_open(&self->file, self->args, true);
    if (status != STATUS_DONE)
        return status;
    covey_json_begin_object(&self->line, NULL);
    covey_json_begin_array(&self->line, "traceEvents");
    json_lines_write(&self->file, &self->line);
    if (self->count)
        write_tracks(self);
    for (size_t i = 0; i < self->count; i++)
        write_slice(self, i);
    covey_json_end(&self->line);
    covey_json_end(&self->line);
    json_lines_write(&self->file, &self->line);
    return json_lines_close(&self->file, &self->line, status);
}

/* ---- The command ---- */

static exit_status export_messages(const args *args, covey_trace *trace)
{
    exporter self = {{prepare, on_mail, is_done, .wants_triggers = true},
                     args,
                     .limit = args->limit.given ? args->limit.value : DEFAULT_LIMIT};
    tick_range ticks;
    exit_status status = requested_tick_range(args, trace, &ticks);
    if (status == STATUS_DONE)
        status = visit_messages(args, trace, ticks, &self.visitor);
    if (status == STATUS_DONE && self.texts.text.failed)
        status = report_error(STATUS_FAILED, "out of memory; lower --limit");
    if (status == STATUS_DONE)
        status = write_timeline(&self);
    if (status == STATUS_DONE && self.is_truncated)
        warning("stopped in tick %" PRIu64
                ", after %s messages; choose fewer with --from, --until, "
                "--actor or --type, or raise --limit",
                self.slices[self.count - 1].mark.tick, format_grouped(self.messages).text);
    covey_release(NULL, self.slices);
    covey_json_clear(&self.texts);
    return status;
}

static exit_status perform_trace_export(const args *args)
{
    return with_trace(args, export_messages);
}

/* clang-format off */
const command trace_export_command = {
    .name = "trace export",
    .perform = perform_trace_export,
    .usage = "TRACE [OPTION...]",
    .help = "Write messages as Chrome trace JSON, for Perfetto",
    .operand = &trace_operand,
    .options = OPTIONS(
        &from_tick_option, &until_tick_option, &filter_actor_option, &filter_type_option,
        OPTION("limit", 0, "N", take_whole, INTO(limit), .low = 1, .high = MAX_OPTION_TICKS,
            .help = "stop after N messages (default: 100000)"),
        &text_out_option, &plugin_option, &threads_option, &always_json_option,
        COMMON_OPTIONS),
};
/* clang-format on */
