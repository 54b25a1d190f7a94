/* The definition of a path, written out plainly in double precision over an array of cells. */
#ifndef COVEY_TESTS_ACTORS_SUPPORT_REFERENCE_PATH_H
#define COVEY_TESTS_ACTORS_SUPPORT_REFERENCE_PATH_H

#include "actors/path/worker.h"
#include "tests/actors/support/plain_map.h"

/* With scattered walls, bars and blocks, and costs from `least` to `most`. */
plain_map plain_random(uint64_t *seed, int width, int height, int least, int most);
/* One corridor that winds from the top left along every even row. */
plain_map plain_winding(int width, int height, uint8_t cost);

covey_edit plain_random_edit(uint64_t *seed, const plain_map *plain, bool with_costs);
/* With any flags but COVEY_PATH_LENGTH_ONLY. It mostly starts on a clear cell. */
covey_path_request plain_random_request(uint64_t *seed, const plain_map *plain, uint32_t clearance);

/* Fails the test unless the finding is a right answer to the request. */
void plain_check(const plain_map *plain, const covey_path_request *request,
                 const covey_path_result *finding);

#endif
