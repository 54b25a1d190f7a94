/* The definition of a right path, written out in double precision over a plain map, with random
 * maps and requests to try it on. */
#ifndef COVEY_TESTS_ACTORS_SUPPORT_REFERENCE_PATH_H
#define COVEY_TESTS_ACTORS_SUPPORT_REFERENCE_PATH_H

#include "actors/path/worker.h"
#include "tests/actors/support/plain_map.h"

/* Draws a map with scattered walls, bars and blocks, and with costs from `least` to `most`. */
plain_map plain_random(uint64_t *seed, int width, int height, int least, int most);
/* Makes a map with one corridor, which winds from the top left along every even row. */
plain_map plain_winding(int width, int height, uint8_t cost);

covey_edit plain_random_edit(uint64_t *seed, const plain_map *plain, bool with_costs);
/* The request may have any flags but COVEY_PATH_LENGTH_ONLY. It usually starts on a clear cell. */
covey_path_request plain_random_request(uint64_t *seed, const plain_map *plain, uint32_t clearance);

/* Fails the test unless `result` is a right answer to the request. */
void plain_check(const plain_map *plain, const covey_path_request *request,
                 const covey_path_result *result);

#endif
