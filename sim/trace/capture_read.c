/* Turns the records of the messages' channel back into mail. */
#include <covey/capture.h>

#include "sim/trace/capture_write_format.h"
#include "sim/trace/capture_read_legend.h"
#include "sim/trace/reader.h"

struct covey_capture {
    covey_walk walk;
    covey_legend legend;
    covey_mail mail;
    covey_id from[COVEY_MAX_RUN], to[COVEY_MAX_RUN];
    unsigned char *messages;
    size_t capacity;
};

covey_status covey_capture_open(covey_capture **capture, const covey_trace *trace, uint64_t from,
                                uint64_t until, covey_error *error)
{
    if (!capture || !trace)
        return covey_error_set(error, COVEY_ERROR_ARGUMENT,
                               "reading messages needs a trace, and a place for the capture");
    *capture = NULL;
    const covey_trace_facts *facts = &trace->facts;
    if (!facts->has_messages)
        return covey_error_set(error, COVEY_ERROR_ARGUMENT,
                               "%s has no captured messages; replay it with a tap instead",
                               facts->path);
    covey_capture *made = covey_allocate_zeroed(&trace->store.allocator, 1, sizeof *made);
    if (!made)
        return covey_error_set(error, COVEY_ERROR_MEMORY, "out of memory");
    made->legend.store.allocator = trace->store.allocator;
    /* A recording that was cut short may have part of one more tick. */
    uint64_t last = facts->last_tick + (facts->failure != NULL);
    covey_status status = covey_walk_open(&made->walk, trace, COVEY_TRACK_BIT(COVEY_TRACK_MESSAGES),
                                          from, until < last ? until : last, error);
    if (status == COVEY_OK)
        *capture = made;
    else
        covey_capture_close(made);
    return status;
}

void covey_capture_close(covey_capture *capture)
{
    if (!capture)
        return;
    const covey_allocator allocator = capture->legend.store.allocator;
    covey_walk_close(&capture->walk);
    covey_legend_release(&capture->legend);
    covey_release(&allocator, capture->messages);
    covey_release(&allocator, capture);
}

covey_runtime *covey_capture_names(const covey_capture *capture)
{
    return capture->legend.runtime;
}

static bool take_ids(covey_mcap_span *span, covey_id *ids, uint32_t count)
{
    uint64_t form = covey_mcap_take(span, 1);
    for (uint32_t i = 0; i < count; i++)
        ids[i] = i == 0 || form == COVEY_IDS_LISTED ? covey_mcap_take(span, sizeof *ids)
                                                    : ids[i - 1] + (form == COVEY_IDS_CONSECUTIVE);
    return form <= COVEY_IDS_LISTED;
}

static covey_status take_planes(covey_capture *capture, covey_mcap_span *span,
                                const covey_field *field)
{
    const size_t count = capture->mail.count, stride = capture->mail.type->size;
    uint32_t width = covey_field_width(field->type);
    const unsigned char *flags = covey_mcap_take_bytes(span, (field->size + 7) / 8).at;
    for (uint32_t plane = 0; !span->overrun && plane < field->size; plane++) {
        size_t varies = flags[plane / 8] >> plane % 8 & 1;
        const unsigned char *in = covey_mcap_take_bytes(span, varies ? count : 1).at;
        unsigned char *out = capture->messages + covey_plane_offset(field, width, plane);
        for (size_t lane = 0; !span->overrun && lane < count; lane++)
            out[lane * stride] = in[lane * varies];
    }
    return span->overrun ? COVEY_ERROR_INPUT : COVEY_OK;
}

static covey_status take_blobs(covey_capture *capture, covey_mcap_span *span,
                               const covey_field *field)
{
    covey_status status = COVEY_OK;
    for (size_t lane = 0; lane < capture->mail.count; lane++) {
        unsigned char *out = capture->messages + lane * capture->mail.type->size + field->offset;
        for (size_t at = 0; status == COVEY_OK && at < field->size; at += sizeof(covey_blob)) {
            covey_blob blob = 0;
            status = covey_legend_take_blob(&capture->legend, span, &blob);
            memcpy(out + at, &blob, sizeof blob);
        }
    }
    return status;
}

static covey_status take_messages(covey_capture *capture, covey_mcap_span *span)
{
    const covey_layout *type = capture->mail.type;
    /* A step of the empty runtime frees the blobs of earlier mail. */
    covey_status status = covey_runtime_step(capture->legend.runtime, 1);
    if (!covey_reserve(&capture->legend.store.allocator, &capture->messages, &capture->capacity,
                       (size_t)capture->mail.count * type->size + 1, 1))
        return COVEY_ERROR_MEMORY;
    capture->mail.messages = capture->messages;
    for (uint32_t i = 0; status == COVEY_OK && i < type->field_count; i++)
        status = (type->fields[i].type == COVEY_BLOB ? take_blobs : take_planes)(capture, span,
                                                                                 &type->fields[i]);
    return status == COVEY_OK && (span->size || span->overrun) ? COVEY_ERROR_INPUT : status;
}

static covey_status take_mail(covey_capture *capture, covey_mcap_span *span, uint64_t tick)
{
    covey_mail *mail = &capture->mail;
    *mail = (covey_mail){.mark.tick = tick, .from = capture->from, .to = capture->to};
    mail->mark.phase = (uint32_t)covey_mcap_take(span, 1);
    mail->mark.round = covey_mcap_take(span, 8);
    mail->mark.index = covey_mcap_take(span, 8);
    uint64_t outcome = covey_mcap_take(span, 1);
    uint64_t type = covey_mcap_take(span, 4);
    mail->count = (uint32_t)covey_mcap_take(span, 2);
    if (mail->mark.phase >= COVEY_PHASES || outcome > COVEY_MAIL_LOST ||
        type >= capture->legend.type_count || !mail->count || mail->count > COVEY_MAX_RUN ||
        !take_ids(span, capture->from, mail->count) || !take_ids(span, capture->to, mail->count))
        return COVEY_ERROR_INPUT;
    mail->outcome = (covey_outcome)outcome;
    mail->type = &capture->legend.types[type];
    return take_messages(capture, span);
}

covey_status covey_capture_next(covey_capture *capture, const covey_mail **mail, covey_error *error)
{
    *mail = NULL;
    for (;;) {
        covey_record record;
        covey_status status = covey_walk_next(&capture->walk, &record, error);
        if (status != COVEY_OK || record.track == COVEY_TRACKS)
            return status;
        covey_mcap_span span = {record.data, .size = record.size};
        uint64_t sort = covey_mcap_take(&span, 1);
        if (sort == COVEY_CAPTURED_MAIL)
            status = take_mail(capture, &span, record.tick);
        else if (sort == COVEY_CAPTURED_LEGEND && span.size)
            status = covey_legend_read(&capture->legend, span);
        else
            status = COVEY_ERROR_INPUT;
        if (status == COVEY_ERROR_MEMORY)
            return covey_error_set(error, status, "out of memory");
        if (status != COVEY_OK)
            return covey_trace_refuse(capture->walk.trace, COVEY_TRACK_MESSAGES, error);
        if (sort == COVEY_CAPTURED_MAIL) {
            *mail = &capture->mail;
            return COVEY_OK;
        }
    }
}
