/* Compares two runs' mail. Each tick is first written as text, so that it does not matter how
 * either run numbers its ids and blobs, or where the mail came from. Each message is a line of
 * cells:
 *
 *   ID <TAB> SENDER <TAB> DESCRIPTION <TAB> FIELD <TAB> VALUE ... <NEWLINE>
 *
 * Values are JSON, which never holds a tab or a newline. */
#include <inttypes.h>
#include <string.h>

#include "sim/cli/trace/diff.h"

/* Appends a cell. Control characters are replaced, since a name from a file might hold a tab or a
 * newline. */
static void put_cell(covey_buffer *line, const char *words)
{
    size_t start = line->size;
    covey_buffer_put_bytes(line, words, strlen(words));
    for (size_t i = start; i < line->size; i++)
        if (line->bytes[i] < ' ')
            line->bytes[i] = '?';
    covey_buffer_put(line, 1, '\t');
}

static void transcribe(covey_json *json, covey_runtime *names, const covey_mail *mail)
{
    char from[COVEY_NAME_ROOM], to[COVEY_NAME_ROOM], what[4 * COVEY_NAME_ROOM];
    bool is_delivered = mail->outcome == COVEY_MAIL_DELIVERED;
    for (uint32_t lane = 0; lane < mail->count && !json->text.failed; lane++) {
        covey_runtime_name(names, mail->from[lane], from, sizeof from);
        covey_runtime_name(names, mail->to[lane], to, sizeof to);
        (void)snprintf(what, sizeof what, "%s from %s to %s%s%s", mail->type->name, from, to,
                       is_delivered ? "" : ", ", is_delivered ? "" : outcome_name(mail->outcome));
        put_cell(&json->text, message_id_format(postmark_of_lane(mail, lane)).text);
        put_cell(&json->text, from);
        put_cell(&json->text, what);
        for (uint32_t i = 0; i < mail->type->field_count; i++) {
            put_cell(&json->text, mail->type->fields[i].name);
            json_write_field(json, NULL, names, &mail->type->fields[i],
                             message_in_lane(mail, lane));
            covey_buffer_put(&json->text, 1, '\t');
        }
        covey_buffer_put(&json->text, 1, '\n');
    }
}

/* ---- Reading one run ---- */

static void on_mail(void *user, const covey_mail *mail)
{
    mail_reader *self = user;
    transcribe(&self->transcript, covey_world_runtime(self->world), mail);
}

static bool open_source(mail_reader *self, tick_range ticks)
{
    covey_tap_options options = {sizeof options, on_mail, .user = self};
    covey_tap *tap;
    covey_error *error = &self->error;
    if (!self->always_replays && has_usable_capture(self->trace))
        return covey_capture_open(&self->capture, self->trace, ticks.from, ticks.until, error) ==
                   COVEY_OK &&
               covey_capture_next(self->capture, &self->unread, error) == COVEY_OK;
    if (replay_range(self->args, self->trace, ticks, &self->world, error) != COVEY_OK)
        return false;
    covey_runtime *runtime = covey_world_runtime(self->world);
    if (covey_runtime_add_tap(runtime, &options, &tap) == COVEY_OK)
        return true;
    *error = *covey_runtime_error(runtime);
    return false;
}

/* Transcribes the mail of the next tick. Returns false if that tick cannot be read. */
static bool read_tick(mail_reader *self, uint64_t tick)
{
    covey_status status = COVEY_OK;
    self->transcript.text.size = 0;
    while (status == COVEY_OK && self->unread && self->unread->mark.tick <= tick) {
        transcribe(&self->transcript, covey_capture_names(self->capture), self->unread);
        status = covey_capture_next(self->capture, &self->unread, &self->error);
    }
    if (self->world && (status = covey_world_step(self->world, 1)) != COVEY_OK)
        self->error = *covey_world_error(self->world);
    if (self->transcript.text.failed)
        status = covey_error_set(&self->error, COVEY_ERROR_MEMORY,
                                 "out of memory for the messages of tick %" PRIu64, tick);
    if (self->world && covey_world_tick(self->world) != tick)
        return false;
    return status == COVEY_OK || status == COVEY_ERROR_ACTOR ||
           (status == COVEY_ERROR_DIFFERENCE && self->always_replays);
}

static void close_source(mail_reader *self)
{
    covey_capture_close(self->capture);
    covey_world_close(self->world);
    covey_json_clear(&self->transcript);
}

/* ---- Comparing transcripts ---- */

typedef struct cell {
    const char *text;
    int length;
} cell;

/* Returns a cell of a line, which is empty if the line has too few. */
static cell cell_of(const char *line, size_t index)
{
    for (; index && *line && *line != '\n'; line++)
        index -= *line == '\t';
    return (cell){line, (int)strcspn(line, "\t\n")};
}

/* Describes the first pair of lines that differ. Their first `same_cells` cells are equal. */
static void describe_difference(difference *found, const char *const lines[2], size_t same_cells)
{
    const size_t id = 0, sender = 1, what = 2;
    const char *line = *lines[0] ? lines[0] : lines[1];
    bool is_in_value = same_cells > what && same_cells % 2 == 0;
    cell mark = cell_of(line, id), from = cell_of(line, sender), about = cell_of(line, what);
    cell field = is_in_value ? cell_of(line, same_cells - 1) : (cell){"", 0};
    (void)snprintf(found->actor, sizeof found->actor, "%.*s", from.length, from.text);
    (void)snprintf(found->field, sizeof found->field, "%.*s", field.length, field.text);
    (void)snprintf(found->place, sizeof found->place, "message %.*s%s%.*s%s", mark.length,
                   mark.text, is_in_value ? " (" : "", is_in_value ? about.length : 0, about.text,
                   is_in_value ? ")" : "");
    for (int side = 0; side < 2; side++) {
        cell value = cell_of(lines[side], is_in_value ? same_cells : what);
        char words[4 * COVEY_NAME_ROOM];
        (void)snprintf(words, sizeof words, "%.*s", value.length, value.text);
        bool is_there = same_cells > id || lines[side] == line;
        if (is_in_value)
            covey_buffer_put_bytes(&found->values[side].text, value.text, (size_t)value.length);
        else
            covey_json_string(&found->values[side], NULL, is_there ? words : "absent");
    }
}

/* If two lines have different ids, the earlier message is the one that the other run lacks. This
 * replaces the later line with "". */
static void keep_earlier(const char *lines[2])
{
    covey_postmark marks[2];
    for (int side = 0; side < 2; side++) {
        cell mark = cell_of(lines[side], 0);
        message_id id;
        (void)snprintf(id.text, sizeof id.text, "%.*s", mark.length, mark.text);
        if (!message_id_parse(id.text, &marks[side]))
            return;
    }
    lines[compare_postmarks(marks[0], marks[1]) < 0] = "";
}

static bool compare_transcripts(difference *found, const char *first, const char *second)
{
    size_t same = 0, line = 0, same_cells = 0;
    for (; first[same] && first[same] == second[same]; same++) {
        same_cells = first[same] == '\n' ? 0 : same_cells + (first[same] == '\t');
        line = first[same] == '\n' ? same + 1 : line;
    }
    if (first[same] == second[same])
        return false;
    const char *lines[] = {first + line, second + line};
    if (!same_cells)
        keep_earlier(lines);
    describe_difference(found, lines, same_cells);
    return true;
}

exit_status compare_mail(difference *found, mail_reader readers[2], tick_range ticks)
{
    bool can_go_on = ticks.from <= ticks.until && open_source(&readers[0], ticks) &&
                     open_source(&readers[1], ticks);
    for (uint64_t tick = ticks.from; can_go_on && !found->is_found && tick <= ticks.until; tick++) {
        can_go_on = read_tick(&readers[0], tick) && read_tick(&readers[1], tick);
        found->tick = tick;
        found->is_found =
            can_go_on && compare_transcripts(found, covey_json_text(&readers[0].transcript),
                                             covey_json_text(&readers[1].transcript));
    }
    exit_status status = STATUS_DONE;
    for (int side = 0; side < 2; side++) {
        if (status == STATUS_DONE)
            status = check_resources(&readers[side].error);
        if (status == STATUS_DONE &&
            (readers[side].transcript.text.failed || found->values[side].text.failed))
            status = report_error(STATUS_FAILED, "out of memory for comparing the messages");
        close_source(&readers[side]);
    }
    return status;
}
