#include "runtime/store/pages_lanes.h"

#define FOUR(n) (n), (n) + 1, (n) + 2, (n) + 3
#define SIXTEEN(n) FOUR(n), FOUR((n) + 4), FOUR((n) + 8), FOUR((n) + 12)
#define SIXTY_FOUR(n) SIXTEEN(n), SIXTEEN((n) + 16), SIXTEEN((n) + 32), SIXTEEN((n) + 48)

const uint16_t covey_counting_offsets[COVEY_PAGE_SIZE] = {SIXTY_FOUR(0), SIXTY_FOUR(64),
                                                          SIXTY_FOUR(128), SIXTY_FOUR(192)};
const uint16_t covey_zero_offsets[COVEY_PAGE_SIZE] = {0};

uint32_t covey_lanes_find(const covey_lanes *lanes, uint32_t from, bool present)
{
    for (uint32_t word = from / 64; word < COVEY_LANE_WORDS; word++) {
        uint64_t bits = present ? lanes->words[word] : ~lanes->words[word];
        if (word == from / 64)
            bits &= UINT64_MAX << (from % 64);
        if (bits)
            return word * 64 + covey_take_lowest(&bits);
    }
    return COVEY_PAGE_SIZE;
}

bool covey_lanes_cover(const covey_lanes *lanes, const uint16_t *offsets, uint32_t count)
{
    if (covey_lanes_find(lanes, offsets[0], false) > offsets[count - 1])
        return true;
    for (uint32_t i = 0; i < count; i++)
        if (!covey_lanes_has(lanes, offsets[i]))
            return false;
    return true;
}

uint32_t covey_lanes_list(const covey_lanes *lanes, uint16_t offsets[COVEY_PAGE_SIZE])
{
    uint32_t count = 0;
    for (uint32_t word = 0; word < COVEY_LANE_WORDS; word++)
        for (uint64_t bits = lanes->words[word]; bits;)
            offsets[count++] = (uint16_t)(word * 64 + covey_take_lowest(&bits));
    return count;
}
