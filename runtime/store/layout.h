/* Checks a declared layout, and reads and writes the numbers that it describes. */
#ifndef COVEY_RUNTIME_STORE_LAYOUT_H
#define COVEY_RUNTIME_STORE_LAYOUT_H

#include <covey/reflect.h>

#include <string.h>

#define COVEY_MAX_NAME 255

/* Tests whether text can be the name of a behaviour, a group, a layout or a field. */
bool covey_name_is_valid(const char *name);

covey_status covey_layout_check(const covey_layout *layout, covey_error *error);

bool covey_layout_holds_blobs(const covey_layout *layout);

/* Returns the bits of one element of a field, extended with zeros. */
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

#endif
