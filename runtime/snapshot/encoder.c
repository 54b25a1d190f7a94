/* The encodings that encoder.h describes. */
#include "runtime/snapshot/encoder.h"

void covey_put_name(covey_buffer *out, const char *name)
{
    covey_buffer_put(out, 1, strlen(name));
    covey_buffer_put_bytes(out, name, strlen(name));
}

void covey_put_fields(covey_buffer *out, const covey_layout *layout)
{
    covey_buffer_put(out, 4, layout ? layout->field_count : 0);
    for (uint32_t i = 0; layout && i < layout->field_count; i++) {
        const covey_field *field = &layout->fields[i];
        covey_put_name(out, field->name);
        covey_buffer_put(out, 1, field->type);
        covey_buffer_put(out, 4, field->size / covey_field_width(field->type));
    }
}

static void put_field(covey_buffer *out, covey_reference_writer *put_reference,
                      const covey_field *field, const unsigned char *record)
{
    const unsigned char *member = record + field->offset;
    if (covey_is_reference(field)) {
        for (uint32_t at = 0; at < field->size; at += 8)
            put_reference(out, field->type, covey_element_load(member + at, 8));
        return;
    }
    unsigned char *room = covey_buffer_extend(out, field->size);
    if (room)
        covey_field_span_copy(covey_field_span_of(field), room, 0, member, 0, 1);
}

/* Writes records that have no references, a whole span of fields at a time. */
static void put_plain(covey_buffer *out, const covey_layout *layout, size_t packed_size,
                      const unsigned char *records, size_t count)
{
    unsigned char *room = covey_buffer_extend(out, count * packed_size);
    for (uint32_t i = 0; room && i < layout->field_count;) {
        covey_field_span span = covey_field_span_of(&layout->fields[i++]);
        while (i < layout->field_count && covey_field_span_extend(&span, &layout->fields[i]))
            i++;
        covey_field_span_copy(span, room, packed_size, records + span.offset, layout->size, count);
        room += span.size;
    }
}

void covey_put_records(covey_buffer *out, covey_reference_writer *put_reference,
                       const covey_layout *layout, const void *records, size_t count)
{
    size_t packed_size = 0;
    bool has_references = false;
    for (uint32_t i = 0; i < layout->field_count; i++) {
        packed_size += layout->fields[i].size;
        has_references |= covey_is_reference(&layout->fields[i]);
    }
    if (!has_references) {
        put_plain(out, layout, packed_size, records, count);
        return;
    }
    for (size_t record = 0; record < count; record++)
        for (uint32_t i = 0; i < layout->field_count; i++)
            put_field(out, put_reference, &layout->fields[i],
                      (const unsigned char *)records + record * layout->size);
}

void covey_put_blob(covey_buffer *out, const covey_blob_entry *blob)
{
    size_t size = blob->type->save(blob->object, NULL);
    covey_put_name(out, blob->type->name);
    covey_buffer_put(out, 8, size);
    unsigned char *room = covey_buffer_extend(out, size);
    if (room)
        blob->type->save(blob->object, room);
}

void covey_put_conditions(covey_buffer *out, const covey_network *network)
{
    covey_buffer_put(out, 4, network->latency);
    covey_buffer_put(out, 4, network->jitter);
    unsigned char *loss = covey_buffer_extend(out, sizeof network->loss);
    if (loss)
        covey_pack_double(loss, network->loss);
    covey_buffer_put(out, 4, network->flags);
}
