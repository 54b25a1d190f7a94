/* Reads and writes the elements of a covey_field, whatever their type.
 *
 * An element is passed around as its *bits*: its bytes as an unsigned number, extended with zeros.
 * Get them with covey_field_bits or covey_element_load, convert them to or from a number or text
 * here, and put them back with covey_element_store. */
#ifndef COVEY_RUNTIME_BASE_FIELD_H
#define COVEY_RUNTIME_BASE_FIELD_H

#include <covey/reflect.h>

#include <string.h>

#include "runtime/base/decimal.h"

/* ---- Types ---- */

static inline bool covey_type_is_real(covey_field_type type)
{
    return type == COVEY_F32 || type == COVEY_F64;
}

static inline bool covey_type_is_signed(covey_field_type type)
{
    return type == COVEY_I8 || type == COVEY_I16 || type == COVEY_I32 || type == COVEY_I64;
}

/* The greatest value of a whole-number type. */
uint64_t covey_type_max(covey_field_type type);

/* ---- Bits in memory, which need not be aligned ---- */

static inline uint64_t covey_element_load(const unsigned char *element, uint32_t width)
{
    uint16_t two;
    uint32_t four;
    uint64_t eight;
    switch (width) {
    case 1:
        return *element;
    case 2:
        memcpy(&two, element, sizeof two);
        return two;
    case 4:
        memcpy(&four, element, sizeof four);
        return four;
    default:
        memcpy(&eight, element, sizeof eight);
        return eight;
    }
}

void covey_element_store(unsigned char *element, uint32_t width, uint64_t bits);

/* ---- Bits as numbers and text ---- */

/* For a signed type only. */
int64_t covey_bits_to_signed(covey_field_type type, uint64_t bits);
/* For any numeric type. A whole number beyond 2^53 is rounded. */
double covey_bits_to_double(covey_field_type type, uint64_t bits);
/* For a real type only. A whole number needs no conversion, since storing it keeps its low bits. */
uint64_t covey_bits_of_real(covey_field_type type, double number);

typedef struct covey_element_text {
    char text[COVEY_DECIMAL_SIZE + 2];
} covey_element_text;

/* A number in decimal, which reads back to the same value. */
covey_element_text covey_bits_to_text(covey_field_type type, uint64_t bits);

#endif
