/* Every place where covey still behaves as it did when it wrote traces in format 1.
 *
 * A trace replays by running again, so a correction would make an old trace part from its recorded
 * hashes. Each flag below turns one correction off, and the code that tests a flag is the whole of
 * that difference. Only a format 1 trace sets them. Its replay gets all of them. A run that is
 * resumed from it gets the readers' flags alone, because it reads the same stored files but goes on
 * under today's rules. */
#ifndef COVEY_ACTORS_FORMAT1_H
#define COVEY_ACTORS_FORMAT1_H

#include <stdint.h>

/* A set of the flags. It is 0 in every world that does not come from a format 1 trace. */
typedef uint32_t covey_format1;

/* ---- Reading a scenario and its files ---- */
enum {
    /* `edges` beside a map is not checked, and the edges are walls whatever it says. */
    COVEY_FORMAT1_ANY_EDGES_WITH_MAP = 1 << 0,
    /* A PGM's pixel is open from half way to white, and a PNG's wrong transparency is dropped. */
    COVEY_FORMAT1_LENIENT_IMAGES = 1 << 8,
    /* A start file's frames go by `tick` alone, and its ids, momenta and end are not checked. */
    COVEY_FORMAT1_LENIENT_START_FILES = 1 << 9,

    COVEY_FORMAT1_READERS = 0xfff
};

/* ---- Running the models ---- */
enum {
    COVEY_FORMAT1_MODELS = 0xfff000
};

#endif
