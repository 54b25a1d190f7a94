/* The options, and what a command line asks for by them. */
#ifndef COVEY_SIM_CLI_ARGS_H
#define COVEY_SIM_CLI_ARGS_H

#include <covey/covey.h>

#include "sim/cli/main.h"

typedef struct whole_number {
    bool given;
    uint64_t value;
} whole_number;

/* A cell as it was asked for, which may be off the map. */
typedef struct place {
    const char *text; /* NULL if it was not given */
    int64_t x, y;
} place;

/* What an option that may be repeated was given. */
typedef struct words {
    const char **items;
    size_t count, capacity;
} words;

/* What an option that takes a list of numbers was given. */
typedef struct numbers {
    double *items;
    size_t count, capacity;
} numbers;

/* --shard I/N. Zeros if it was not given. */
typedef struct shard {
    uint64_t index, count;
} shard;

/* How to show something. view/look.c reads the texts. */
typedef struct viewing {
    whole_number tick, trail, fps, budget;
    const char *size, *theme, *colour, *turn, *field;
} viewing;

typedef struct request {
    const char *scenario, *map;
    const char **overrides; /* each --set in order, and then --seed and --ticks */
    size_t override_count;
    const covey_offer **offers; /* from each --plugin */
    size_t offer_count, offer_capacity;
    uint64_t *offer_digests; /* of the plugin that each came from */
    size_t offer_digest_capacity;
    covey_plugin_info *plugin_infos; /* one for each of `plugins` */
    size_t plugin_info_capacity;
    whole_number seed, ticks, threads, every;
    double realtime;               /* ticks a second; 0 for as fast as can be */
    const char *trace, *trace_out; /* the one that is read, and the one that is written */
    whole_number from_tick, until_tick, snapshot_every;
    bool capture_messages;
    const char *actor, *type, *why;
    whole_number tick, limit;
    const char *trajectory, *metrics, *measure;
    words plugins, varied;
    words files; /* the operands, of a command that takes several; the first is the scenario too */
    const char *cases, *summary;
    whole_number seeds;
    shard shard;
    bool merge;
    place *goals;
    size_t goal_count;
    place from, to;
    whole_number neighbours, clearance;
    numbers open_above, open_values;
    const char *queries, *out;
    const char *bind, *publish, *key, *clients;
    bool allow_anyone;
    whole_number memory;
    bool partial, smooth;
    viewing viewing;
    bool stats, log;
    bool json, quiet, keys, help, version;
    char seed_override[32], ticks_override[32];
} request;

typedef struct option option;
struct option {
    const char *name;
    char letter;       /* its short form, or 0 */
    const char *value; /* what the help calls its value; NULL if it takes none */
    /* NULL only for an operand, which is then stored as it is. */
    exit_status (*take)(request *request, const option *option, const char *value);
    size_t offset; /* of its field in the request */
    uint64_t low, high;
    const char *help;
};

/* These fill a bool, a `const char *`, a whole_number, a double and the overrides. */
exit_status take_flag(request *request, const option *option, const char *value);
exit_status take_path(request *request, const option *option, const char *value);
exit_status take_whole(request *request, const option *option, const char *value);
exit_status take_rate(request *request, const option *option, const char *value);
exit_status take_override(request *request, const option *option, const char *value);
/* These fill a place, the goals, and a whole_number with 4 or 8. */
exit_status take_place(request *request, const option *option, const char *value);
exit_status take_goal(request *request, const option *option, const char *value);
exit_status take_neighbours(request *request, const option *option, const char *value);
/* These fill some numbers: one from 0 to the option's `high`, or up to that many of any size. */
exit_status take_number(request *request, const option *option, const char *value);
exit_status take_numbers(request *request, const option *option, const char *value);

/* These add to some words, add to the files, and fill a shard. */
exit_status take_word(request *request, const option *option, const char *value);
exit_status take_file(request *request, const option *option, const char *value);
exit_status take_shard(request *request, const option *option, const char *value);

/* Reads the arguments after the name of `command`. They and `options` both end in NULL. `operand`
 * takes the one that is no option, into a `const char *`. Release the request whatever the status.
 */
exit_status request_parse(request *request, const char *command, const option *operand,
                          const option *const *options, char **arguments);
void request_release(request *request);

/* What --threads, --set, --plugin and --realtime ask of a world. They point into the request. */
covey_options request_options(const request *request);

/* Opens the request's scenario with those options, or says why it cannot. */
exit_status request_open_world(const request *request, covey_world **world);

#endif
