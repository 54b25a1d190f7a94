/* Reads, writes and describes a struct's member of any covey_field_type, whether it is one element
 * or an array. */
#include "sim/plugin/fields.h"

#include <float.h>
#include <math.h>
#include <strings.h>

#include "runtime/base/decimal.h"
#include "runtime/base/field.h"
#include "sim/io/number.h"
#include "sim/plugin/address.h"
#include "sim/scenario/value_types.h"

/* Each key made here has its own covey_key_type, extended with facts about its struct member. */
typedef struct member_type {
    covey_key_type type;
    covey_field_type element;
    bool is_ranged; /* the parameter declares a range */
} member_type;

static const member_type *type_of(const covey_key *key)
{
    return (const member_type *)key->type;
}

uint32_t covey_field_key_width(const covey_key *key)
{
    return covey_field_width(type_of(key)->element);
}

/* ---- Elements ---- */

/* A float may round to just beyond a bound, so the bounds are rounded too. */
static bool is_in_range(const covey_key *key, const void *element)
{
    covey_field_type type = type_of(key)->element;
    double value = covey_bits_to_double(type, covey_element_load(element, covey_field_width(type)));
    if (type == COVEY_F32)
        return value >= (float)key->low && value <= (float)key->high;
    return value >= key->low && value <= key->high;
}

static bool parse_whole(covey_field_type type, const char *text, void *element)
{
    bool is_negative = text[0] == '-' && text[1] != '+' && covey_type_is_signed(type);
    uint64_t magnitude = strcasecmp(text, "true") == 0;
    if (!magnitude && strcasecmp(text, "false") != 0 &&
        !covey_whole_read(text + is_negative, &magnitude))
        return false;
    covey_element_store(element, covey_field_width(type), is_negative ? 0 - magnitude : magnitude);
    return magnitude <= covey_type_max(type) + is_negative;
}

static bool parse_real(covey_field_type type, const char *text, void *element)
{
    double wide;
    if (!covey_number_read(text, &wide) || (type == COVEY_F32 && fabs(wide) > FLT_MAX * 1.00000002))
        return false;
    /* Adding 0 turns -0 into 0, so that the two cannot give different runs. */
    double rounded = type == COVEY_F32 ? (float)wide : wide;
    covey_element_store(element, covey_field_width(type), covey_bits_of_real(type, rounded + 0));
    return true;
}

static bool read_choice(covey_reader *reader, const covey_key *key, const covey_node *node,
                        void *element)
{
    const covey_key choice = {key->name, &covey_choice_type, .words = key->words};
    uint32_t index = 0;
    bool is_read = covey_choice_type.read(reader, (covey_binding){&choice, NULL, &index}, node);
    covey_element_store(element, covey_field_key_width(key), index);
    return is_read;
}

static const covey_address *address_in(const void *element)
{
    const covey_address *address;
    memcpy(&address, element, sizeof(const covey_address *));
    return address;
}

static bool read_id(covey_reader *reader, covey_binding binding, const covey_node *node,
                    void *element)
{
    covey_address *address = NULL;
    if (strcmp(node->text, "nobody") != 0) {
        address = covey_reader_alloc(reader, sizeof *address);
        if (!address || !covey_address_read(reader, binding, node, COVEY_ONE_ID, address))
            return false;
    }
    memcpy(element, &address, sizeof(covey_address *));
    return true;
}

static bool read_element(covey_reader *reader, covey_binding binding, const covey_node *node,
                         void *element)
{
    const covey_key *key = binding.key;
    covey_field_type type = type_of(key)->element;
    if (type == COVEY_ID)
        return read_id(reader, binding, node, element);
    if (key->words)
        return read_choice(reader, key, node, element);
    return ((covey_type_is_real(type) ? parse_real : parse_whole)(type, node->text, element) &&
            is_in_range(key, element)) ||
           covey_refuse_value(reader, key, node);
}

static void write_element(covey_emitter *writer, const covey_key *key, const void *element)
{
    covey_field_type type = type_of(key)->element;
    uint64_t bits = covey_element_load(element, covey_field_width(type));
    if (type == COVEY_ID) {
        covey_emit_string(writer, address_in(element) ? address_in(element)->text : "nobody");
    } else if (covey_type_is_real(type)) {
        double value = covey_bits_to_double(type, bits);
        value = type == COVEY_F32 ? covey_decimal_widen((float)value) : value;
        covey_emit(writer, "%s", covey_number_text(value).text);
    } else if (key->words) {
        covey_emit_string(writer, key->words[bits]);
    } else {
        covey_emit(writer, "%s", covey_bits_to_text(type, bits).text);
    }
}

/* ---- Members ---- */

static bool read_member(covey_reader *reader, covey_binding binding, const covey_node *node)
{
    const covey_key *key = binding.key;
    unsigned char *element = covey_binding_field(binding);
    if (!key->type->is_list)
        return read_element(reader, binding, node, element);
    if (node->kind != COVEY_LIST || node->count != key->size / covey_field_key_width(key))
        return covey_refuse_value(reader, key, node);
    for (const covey_node *item = node->first; item; item = item->next) {
        if (!read_element(reader, binding, item, element))
            return false;
        element += covey_field_key_width(key);
    }
    return true;
}

static void write_member(covey_emitter *writer, covey_binding binding)
{
    const covey_key *key = binding.key;
    const unsigned char *member = covey_binding_field(binding);
    for (size_t at = 0; at < key->size; at += covey_field_key_width(key)) {
        if (key->type->is_list)
            covey_emit(writer, "%s", at ? ", " : "[");
        write_element(writer, key, member + at);
    }
    if (key->type->is_list)
        covey_emit(writer, "]");
}

static covey_short_string describe_element(const covey_key *key)
{
    const member_type *type = type_of(key);
    if (type->element == COVEY_ID)
        return (covey_short_string){"a name such as `flock`, `boid/3` or `nobody`"};
    if (key->words)
        return covey_choice_type.describe(key);
    if (covey_type_is_real(type->element))
        return type->is_ranged ? covey_describe_range("a number", key)
                               : (covey_short_string){"a number"};
    if (fmax(-key->low, key->high) > 0x1p53)
        return covey_describe_range("a whole number", key);
    return covey_short_printf("a whole number from %.0f to %.0f", key->low, key->high);
}

static covey_short_string describe_member(const covey_key *key)
{
    if (!key->type->is_list)
        return describe_element(key);
    return covey_short_printf("a list of %zu, each %s", key->size / covey_field_key_width(key),
                              describe_element(key).text);
}

/* The text must leave room for a NUL. */
static bool read_text(covey_reader *reader, covey_binding binding, const covey_node *node)
{
    size_t length = strlen(node->text), room = binding.key->size;
    if (node->kind != COVEY_SCALAR || length >= room)
        return covey_refuse_value(reader, binding.key, node);
    memcpy(memset(covey_binding_field(binding), 0, room), node->text, length);
    return true;
}

static void write_text(covey_emitter *writer, covey_binding binding)
{
    covey_emit_string(writer, covey_binding_field(binding));
}

static covey_short_string describe_text(const covey_key *key)
{
    return covey_short_printf("text of up to %zu bytes", (size_t)key->size - 1);
}

/* Gives the key the declared range, limited to what the member can hold. */
static void set_range(covey_key *key, const covey_parameter *parameter)
{
    covey_field_type type = parameter->field.type;
    key->high = type == COVEY_F32   ? FLT_MAX
                : type == COVEY_F64 ? DBL_MAX
                                    : (double)covey_type_max(type);
    key->low = covey_type_is_real(type)     ? -key->high
               : covey_type_is_signed(type) ? -key->high - 1
                                            : 0;
    if (parameter->words) {
        key->low = key->high = 0;
        while (parameter->words[(size_t)key->high + 1])
            key->high++;
    } else if (type_of(key)->is_ranged) {
        key->low = fmax(key->low, parameter->low);
        key->high = fmin(key->high, parameter->high);
    }
}

bool covey_field_key_init(covey_reader *reader, covey_key *key, const covey_parameter *parameter)
{
    const covey_field *field = &parameter->field;
    member_type *type = covey_reader_alloc(reader, sizeof *type);
    if (!type)
        return false;
    *type = (member_type){{read_member, write_member, describe_member,
                           .is_list = field->size > covey_field_width(field->type)},
                          field->type,
                          parameter->low != 0 || parameter->high != 0};
    if (field->type == COVEY_TEXT)
        type->type = (covey_key_type){read_text, write_text, .describe = describe_text};
    *key = (covey_key){.name = field->name,
                       .type = &type->type,
                       .offset = field->offset,
                       .size = field->size,
                       .fallback = parameter->fallback,
                       .words = parameter->words,
                       .is_live =
                           field->type <= COVEY_F64 && !(parameter->flags & COVEY_PARAMETER_FIXED),
                       .help = parameter->help ? parameter->help : ""};
    set_range(key, parameter);
    return true;
}

/* ---- Records ---- */

const covey_key *covey_field_key_find(covey_reader *reader, const covey_section *section,
                                      const char *owner, const char *noun, const covey_node *entry)
{
    covey_suggestion suggestion = {.word = entry->key};
    for (size_t i = 0; i < section->key_count; i++) {
        if (strcmp(section->keys[i].name, entry->key) == 0)
            return &section->keys[i];
        covey_suggestion_add(&suggestion, section->keys[i].name);
    }
    covey_reader_set_error(reader, entry->key_location, "%s has no %s %s; %s", owner, noun,
                           covey_quote(entry->key).text,
                           section->key_count ? covey_suggestion_text(&suggestion).text
                                              : "it has none at all, so remove it");
    return NULL;
}

bool covey_field_is_valid(const covey_key *key, const void *record)
{
    for (size_t at = 0; at < key->size; at += covey_field_key_width(key))
        if (!is_in_range(key, (const unsigned char *)record + key->offset + at))
            return false;
    return true;
}

void covey_fields_resolve_ids(const covey_section *section, const covey_world *world, void *record)
{
    for (size_t i = 0; i < section->key_count; i++) {
        const covey_key *key = &section->keys[i];
        for (size_t at = 0; type_of(key)->element == COVEY_ID && at < key->size;
             at += sizeof(covey_id)) {
            unsigned char *element = (unsigned char *)record + key->offset + at;
            const covey_address *address = address_in(element);
            covey_id id = address ? covey_address_id(address, world) : COVEY_NOBODY;
            memcpy(element, &id, sizeof id);
        }
    }
}
