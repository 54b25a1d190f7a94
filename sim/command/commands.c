#include "sim/command/commands.h"

#define MOST_TICKS 1000000000000000

/* clang-format off */
#define INTO(member) .offset = offsetof(request, member)
#define RESERVED(word) {.name = (word)}

static const option set = {"set", 0, "KEY=VALUE", take_override,
    .help = "change the scenario, as in groups.birds.radius=5; repeatable"};
static const option seed = {"seed", 0, "N", take_whole, INTO(seed), .high = UINT64_MAX,
    .help = "use this seed instead of the scenario's"};
static const option ticks = {"ticks", 0, "N", take_whole, INTO(ticks), .high = MOST_TICKS,
    .help = "stop at this tick instead of the scenario's"};
static const option threads = {"threads", 0, "N", take_whole, INTO(threads), .low = 1,
    .high = COVEY_MAX_THREADS, .help = "use N threads (default: the processors available)"};
static const option realtime = {"realtime", 0, "HZ", take_rate, INTO(realtime), .high = 1000000,
    .help = "run HZ ticks a second, and report the late ones"};
static const option trajectory = {"trajectory", 0, "FILE", take_path, INTO(trajectory),
    .help = "write each boid's position and velocity as CSV"};
static const option metrics = {"metrics", 0, "FILE", take_path, INTO(metrics),
    .help = "write polarisation and the other metrics as CSV"};
static const option every = {"every", 0, "N", take_whole, INTO(every), .low = 1, .high = MOST_TICKS,
    .help = "write those at tick 0 and every N ticks (default: 1)"};
static const option keys = {"keys", 0, NULL, take_flag, INTO(keys),
    .help = "list every key that a scenario may have, instead"};
static const option json = {"json", 0, NULL, take_flag, INTO(json),
    .help = "print one JSON object"};
static const option quiet = {"quiet", 'q', NULL, take_flag, INTO(quiet),
    .help = "print only errors, and what other options ask for"};
static const option help = {"help", 'h', NULL, take_flag, INTO(help),
    .help = "print this help"};
static const option version = {"version", 0, NULL, take_flag, INTO(version),
    .help = "print the version"};
static const option plugin = RESERVED("plugin"), stats = RESERVED("stats"),
    trace = RESERVED("trace"), capture = RESERVED("capture");

static const option *const run_options[] = {
    &set, &seed, &ticks, &threads, &realtime, &trajectory, &metrics, &every, &json, &quiet, &help,
    &version, &plugin, &stats, &trace, &capture, NULL};

static const option *const check_options[] = {
    &set, &seed, &ticks, &keys, &json, &quiet, &help, &version, NULL};

const command commands[] = {
    {"run", perform_run, "SCENARIO [OPTION...]",
     "Run a scenario, and print a summary", run_options},
    {"check", perform_check, "SCENARIO [OPTION...]",
     "Validate a scenario, and print it with the defaults filled in", check_options},
    RESERVED("field"), RESERVED("path"), RESERVED("replay"), RESERVED("resume"), RESERVED("trace"),
    RESERVED("sweep"), RESERVED("view"), RESERVED("serve"),
    {0},
};
/* clang-format on */
