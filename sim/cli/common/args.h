/* The options, and what a command line asks for by them. */
#ifndef COVEY_SIM_CLI_COMMON_ARGS_H
#define COVEY_SIM_CLI_COMMON_ARGS_H

#include <covey/covey.h>

#include "sim/cli/common/process.h"

typedef struct whole_arg {
    bool given;
    uint64_t value;
} whole_arg;

/* A cell as it was asked for, which may be off the map. */
typedef struct cell_arg {
    const char *text; /* NULL if it was not given */
    int64_t x, y;
} cell_arg;

/* What an option that may be repeated was given. */
typedef struct string_list {
    const char **items;
    size_t count, capacity;
} string_list;

/* What an option that takes a list of numbers was given. */
typedef struct number_list {
    double *items;
    size_t count, capacity;
} number_list;

/* --shard I/N. Zeros if it was not given. */
typedef struct shard {
    uint64_t index, count;
} shard;

/* How to show something. view/look.c reads the texts. */
typedef struct view_args {
    whole_arg tick, trail, fps, budget;
    const char *size, *theme, *colour, *turn, *field;
} view_args;

typedef struct args {
    const char *scenario, *map;
    const char **overrides; /* each --set in order, and then --seed and --ticks */
    size_t override_count;
    const covey_offer **offers; /* from each --plugin */
    size_t offer_count, offer_capacity;
    uint64_t *offer_digests; /* of the plugin that each came from */
    size_t offer_digest_capacity;
    covey_plugin_info *plugin_infos; /* one for each of `plugins` */
    size_t plugin_info_capacity;
    whole_arg seed, ticks, threads, every;
    double realtime;               /* ticks a second; 0 for as fast as can be */
    const char *trace, *trace_out; /* the one that is read, and the one that is written */
    whole_arg from_tick, until_tick, snapshot_every;
    bool capture_messages;
    const char *actor, *type, *why;
    whole_arg tick, limit;
    const char *trajectory, *metrics, *measure;
    string_list plugins, varied;
    string_list
        files; /* the operands, of a command that takes several; the first is the scenario too */
    const char *cases, *summary;
    whole_arg seeds;
    shard shard;
    bool merge;
    cell_arg *goals;
    size_t goal_count;
    cell_arg from, to;
    whole_arg neighbours, clearance;
    number_list open_above, open_values;
    const char *queries, *out;
    const char *bind, *publish, *key, *clients;
    bool allow_anyone;
    whole_arg memory;
    bool partial, smooth;
    view_args view_args;
    bool stats, log;
    bool json, quiet, keys, help, version;
    char seed_override[32], ticks_override[32];
} args;

typedef struct option option;
struct option {
    const char *name;
    char letter;       /* its short form, or 0 */
    const char *value; /* what the help calls its value; NULL if it takes none */
    /* NULL only for an operand, which is then stored as it is. */
    exit_status (*take)(args *args, const option *option, const char *value);
    size_t offset; /* of its field in the request */
    uint64_t low, high;
    const char *help;
};

/* These fill a bool, a `const char *`, a whole_arg, a double and the overrides. */
exit_status take_flag(args *args, const option *option, const char *value);
exit_status take_string(args *args, const option *option, const char *value);
exit_status take_whole(args *args, const option *option, const char *value);
exit_status take_rate(args *args, const option *option, const char *value);
exit_status take_override(args *args, const option *option, const char *value);
/* These fill a place, the goals, and a whole_arg with 4 or 8. */
exit_status take_cell(args *args, const option *option, const char *value);
exit_status take_goal(args *args, const option *option, const char *value);
exit_status take_neighbours(args *args, const option *option, const char *value);
/* These fill some numbers: one from 0 to the option's `high`, or up to that many of any size. */
exit_status take_number(args *args, const option *option, const char *value);
exit_status take_numbers(args *args, const option *option, const char *value);

/* These add to some words, add to the files, and fill a shard. */
exit_status take_repeated(args *args, const option *option, const char *value);
exit_status take_file(args *args, const option *option, const char *value);
exit_status take_shard(args *args, const option *option, const char *value);

/* Reads the arguments after the name of `command`. They and `options` both end in NULL. `operand`
 * takes the one that is no option, into a `const char *`. Release the request whatever the status.
 */
exit_status args_parse(args *args, const char *command, const option *operand,
                       const option *const *options, char **arguments);
void args_clear(args *args);

/* What --threads, --set, --plugin and --realtime ask of a world. They point into the request. */
covey_options args_world_options(const args *args);

/* Opens the request's scenario with those options, or says why it cannot. */
exit_status args_open_world(const args *args, covey_world **world);

#endif
