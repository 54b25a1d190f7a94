/* Small worlds that have every feature between them, and all that a host can do to one. */
#ifndef COVEY_TESTS_FUZZ_WORLDS_H
#define COVEY_TESTS_FUZZ_WORLDS_H

#include "sim/io/diagnostics.h"
#include "tests/fuzz/fuzz.h"

#define WORLD_COUNT 6
extern const char *const world_texts[WORLD_COUNT];

/* One thread, low limits on rounds and mail, and the behaviour `gossip`. */
covey_options modest_options(const covey_allocator *allocator);

/* As covey_world_open_text, but the only files are those in the list. NULL if it is refused. */
covey_world *open_sealed(input text, const covey_input_file *files, const covey_options *options);

/* The world of that number, modulo their count. */
covey_world *open_known(unsigned number, const covey_options *options);

/* Reads all that a host can, and checks that each index is one that a host could use. */
void read_out(covey_world *world);

/* Reads it out, steps it a few ticks unless it is large, and saves and restores it. */
void exercise(covey_world *world);

#endif
