/* Converts the elements of fields to and from numbers and text. */
#include "runtime/base/field.h"

uint64_t covey_type_max(covey_field_type type)
{
    return UINT64_MAX >> (64 - 8 * covey_field_width(type) + covey_type_is_signed(type));
}

void covey_element_store(unsigned char *element, uint32_t width, uint64_t bits)
{
    uint16_t two = (uint16_t)bits;
    uint32_t four = (uint32_t)bits;
    if (width == 1)
        *element = (unsigned char)bits;
    else if (width == 2)
        memcpy(element, &two, sizeof two);
    else if (width == 4)
        memcpy(element, &four, sizeof four);
    else
        memcpy(element, &bits, sizeof bits);
}

int64_t covey_bits_to_signed(covey_field_type type, uint64_t bits)
{
    uint64_t sign = covey_type_max(type) + 1;
    return (int64_t)((bits ^ sign) - sign);
}

double covey_bits_to_double(covey_field_type type, uint64_t bits)
{
    if (type == COVEY_F32) {
        float narrow;
        memcpy(&narrow, &(uint32_t){(uint32_t)bits}, sizeof narrow);
        return narrow;
    }
    if (type == COVEY_F64) {
        double wide;
        memcpy(&wide, &bits, sizeof wide);
        return wide;
    }
    return covey_type_is_signed(type) ? (double)covey_bits_to_signed(type, bits) : (double)bits;
}

uint64_t covey_bits_of_real(covey_field_type type, double number)
{
    if (type == COVEY_F32)
        return covey_element_load((const unsigned char *)&(float){(float)number}, sizeof(float));
    return covey_element_load((const unsigned char *)&number, sizeof number);
}

covey_element_text covey_bits_to_text(covey_field_type type, uint64_t bits)
{
    covey_element_text result = {"-"};
    char *end;
    if (type == COVEY_F32)
        end = covey_decimal_float(result.text, (float)covey_bits_to_double(type, bits));
    else if (type == COVEY_F64)
        end = covey_decimal_double(result.text, covey_bits_to_double(type, bits));
    else if (bits > covey_type_max(type))
        end = covey_decimal_whole(result.text + 1, 0 - (uint64_t)covey_bits_to_signed(type, bits));
    else
        end = covey_decimal_whole(result.text, bits);
    *end = '\0';
    return result;
}
