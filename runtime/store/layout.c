/* Layouts describe the fields of a state or a message. This file checks them and finds their
 * fields. */
#include "runtime/store/layout.h"

bool covey_name_is_valid(const char *name)
{
    return name && *name && strnlen(name, COVEY_MAX_NAME + 1) <= COVEY_MAX_NAME;
}

uint32_t covey_field_width(covey_field_type type)
{
    static const uint8_t widths[] = {
        [COVEY_U8] = 1,  [COVEY_I8] = 1,   [COVEY_U16] = 2,  [COVEY_I16] = 2, [COVEY_U32] = 4,
        [COVEY_I32] = 4, [COVEY_U64] = 8,  [COVEY_I64] = 8,  [COVEY_F32] = 4, [COVEY_F64] = 8,
        [COVEY_ID] = 8,  [COVEY_BLOB] = 8, [COVEY_TEXT] = 1,
    };
    return (size_t)type < COVEY_COUNT(widths) ? widths[type] : 0;
}

const covey_field *covey_field_called(const covey_layout *layout, const char *name)
{
    for (uint32_t i = 0; i < layout->field_count; i++)
        if (strcmp(layout->fields[i].name, name) == 0)
            return &layout->fields[i];
    return NULL;
}

bool covey_layout_holds_blobs(const covey_layout *layout)
{
    for (uint32_t i = 0; i < layout->field_count; i++)
        if (layout->fields[i].type == COVEY_BLOB)
            return true;
    return false;
}

/* Returns what is wrong with a field, or NULL. */
static const char *problem_with(const covey_layout *layout, const covey_field *field)
{
    uint32_t width = covey_field_width(field->type);
    if (!covey_name_is_valid(field->name))
        return "needs a name of 1 to 255 bytes";
    if (!width || !field->size || field->size % width)
        return "has a type that does not suit its size";
    if (field->offset > layout->size || field->size > layout->size - field->offset)
        return "lies outside the struct";
    for (const covey_field *other = layout->fields; other < field; other++) {
        if (strcmp(other->name, field->name) == 0)
            return "has the name of an earlier one";
        if (other->offset < field->offset + field->size &&
            field->offset < other->offset + other->size)
            return "overlaps an earlier one";
    }
    return NULL;
}

covey_status covey_layout_check(const covey_layout *layout, covey_error *error)
{
    if (!layout || !covey_name_is_valid(layout->name))
        return covey_error_set(error, COVEY_ERROR_ARGUMENT,
                               "every message type and state needs a layout with a name of 1 to "
                               "255 bytes");
    if (layout->size > COVEY_MAX_LAYOUT_SIZE)
        return covey_error_set(error, COVEY_ERROR_ARGUMENT,
                               "layout '%s' has %u bytes; the most is %d", layout->name,
                               layout->size, COVEY_MAX_LAYOUT_SIZE);
    if ((layout->size || layout->field_count) && (!layout->field_count || !layout->fields))
        return covey_error_set(error, COVEY_ERROR_ARGUMENT,
                               "layout '%s' declares no fields, so nothing in it would be hashed "
                               "or saved; declare them with COVEY_FIELD",
                               layout->name);
    for (uint32_t i = 0; i < layout->field_count; i++) {
        const char *problem = problem_with(layout, &layout->fields[i]);
        if (problem)
            return covey_error_set(error, COVEY_ERROR_ARGUMENT,
                                   "field %u of layout '%s' %s; declare it with COVEY_FIELD", i,
                                   layout->name, problem);
    }
    return COVEY_OK;
}
