/* Filters messages, names them by id, and writes them as lines of JSON. */
#include "sim/cli/trace/messages.h"

#include <errno.h>
#include <string.h>

#include "runtime/base/decimal.h"

/* ---- Filtering ---- */

exit_status message_filter_init(message_filter *filter, const args *args,
                                const covey_runtime *names)
{
    const covey_layout *type;
    covey_error error;
    *filter = (message_filter){.type = args->type};
    if ((args->type && covey_runtime_find_type(names, args->type, &type, &error)) ||
        (args->actor && covey_runtime_find(names, args->actor, &filter->actor, &error)))
        return report_library_error(&error);
    if (covey_runtime_nature(names, filter->actor) == COVEY_NATURE_GROUP)
        return report_error(STATUS_BAD_INPUT,
                            "%s is a group, whose mail shows as its members'; give --actor one of "
                            "those, or a behaviour",
                            args->actor);
    return STATUS_DONE;
}

uint32_t message_filter_apply(const message_filter *filter, const covey_mail *mail,
                              uint16_t lanes[COVEY_MAX_RUN])
{
    const covey_id actor = filter->actor;
    const bool is_kind = actor == covey_kind_of(covey_actor_id(actor, 0));
    uint32_t count = 0;
    if (filter->type && strcmp(filter->type, mail->type->name) != 0)
        return 0;
    for (uint32_t lane = 0; lane < mail->count; lane++) {
        covey_id from = mail->from[lane], to = mail->to[lane];
        lanes[count] = (uint16_t)lane;
        count += !actor || from == actor || to == actor ||
                 (is_kind && (covey_kind_of(from) == actor || covey_kind_of(to) == actor));
    }
    return count;
}

/* ---- Ids ---- */

message_id message_id_format(covey_postmark mark)
{
    const uint64_t parts[] = {mark.tick, mark.phase, mark.round, mark.index};
    message_id id;
    char *end = id.text;
    for (size_t i = 0; i < COVEY_COUNT(parts); i++) {
        end = covey_decimal_whole(end, parts[i]);
        *end++ = '.';
    }
    end[-1] = '\0';
    return id;
}

bool message_id_parse(const char *text, covey_postmark *mark)
{
    const size_t max_digits = 18;
    uint64_t parts[4] = {0};
    for (size_t i = 0; i < COVEY_COUNT(parts); i++, text++) {
        size_t digits = strspn(text, "0123456789");
        if (!digits || digits > max_digits || text[digits] != (i < 3 ? '.' : '\0'))
            return false;
        while (digits--)
            parts[i] = parts[i] * 10 + (uint64_t)(*text++ - '0');
    }
    *mark = (covey_postmark){parts[0], (uint32_t)parts[1], parts[2], parts[3]};
    return parts[1] < COVEY_PHASES;
}

int compare_postmarks(covey_postmark a, covey_postmark b)
{
    const uint64_t left[] = {a.tick, a.phase, a.round, a.index};
    const uint64_t right[] = {b.tick, b.phase, b.round, b.index};
    for (size_t i = 0; i < COVEY_COUNT(left); i++)
        if (left[i] != right[i])
            return left[i] < right[i] ? -1 : 1;
    return 0;
}

/* ---- One message ---- */

covey_postmark postmark_of_lane(const covey_mail *mail, uint32_t lane)
{
    covey_postmark mark = mail->mark;
    mark.index += lane;
    return mark;
}

const void *message_in_lane(const covey_mail *mail, uint32_t lane)
{
    return (const char *)mail->messages + (size_t)lane * mail->type->size;
}

const char *outcome_name(covey_outcome outcome)
{
    static const char *const names[] = {[COVEY_MAIL_DELIVERED] = "delivered",
                                        [COVEY_MAIL_DEAD] = "dead",
                                        [COVEY_MAIL_UNHANDLED] = "unhandled",
                                        [COVEY_MAIL_LOST] = "lost"};
    return names[outcome];
}

void write_message_members(covey_json *json, covey_runtime *names, const covey_mail *mail,
                           uint32_t lane)
{
    covey_json_string(json, "id", message_id_format(postmark_of_lane(mail, lane)).text);
    covey_json_whole(json, "tick", mail->mark.tick);
    covey_json_whole(json, "phase", mail->mark.phase);
    covey_json_whole(json, "round", mail->mark.round);
    json_write_id(json, "from", names, mail->from[lane]);
    json_write_id(json, "to", names, mail->to[lane]);
    covey_json_string(json, "type", mail->type->name);
    covey_json_string(json, "outcome", outcome_name(mail->outcome));
    json_write_record(json, "fields", names, mail->type, message_in_lane(mail, lane));
}

/* ---- JSON Lines ---- */

exit_status json_lines_open(output *file, const args *args, bool must_be_complete)
{
    *file = (output){.option = args->out ? "--out" : "JSON",
                     .path = args->out ? args->out : "-",
                     .must_be_complete = must_be_complete};
    return outputs_open(file, 1, (input_files){.args = args}, NULL);
}

void json_lines_write(output *file, covey_json *json)
{
    output_begin_row(file);
    char *room = output_reserve(file, json->text.size + 1);
    if (room && json->text.size && !json->text.failed)
        output_end_row(file, mempcpy(room, json->text.bytes, json->text.size));
    json->text.size = 0;
}

exit_status json_lines_close(output *file, covey_json *json, exit_status status)
{
    /* A reader such as `head` closes the pipe when it has had enough, which needs no error
     * message. */
    output_flush(file);
    bool reader_has_left = file->is_standard && file->failure == EPIPE;
    file->failure = reader_has_left ? 0 : file->failure;
    if (reader_has_left)
        status = status == STATUS_DONE ? STATUS_FAILED : status;
    else if (json->text.failed && !file->failure)
        file->failure = ENOMEM;
    covey_json_clear(json);
    return outputs_close(file, 1, status);
}
