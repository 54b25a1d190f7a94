#include "sim/cli/commands.h"

#include <covey/atlas.h>
#include <covey/map.h>

#include "sim/cli/common/perform.h"
#include "sim/cli/common/plugins.h"
#include "sim/cli/trace/trace.h"

#define MOST_TICKS 1000000000000000

/* clang-format off */
#define INTO(member) .offset = offsetof(args, member)

static const option scenario = {"scenario", INTO(scenario)}, map = {"map", INTO(map)};

static const option set = {"set", 0, "KEY=VALUE", take_override,
    .help = "change the scenario, as in groups.birds.radius=5; repeatable"};
static const option plugin = {"plugin", 0, "FILE", take_plugin, INTO(plugins),
    .help = "load behaviours for the scenario's actors; repeatable"};
static const option seed = {"seed", 0, "N", take_whole, INTO(seed), .high = UINT64_MAX,
    .help = "use this seed instead of the scenario's"};
static const option ticks = {"ticks", 0, "N", take_whole, INTO(ticks), .high = MOST_TICKS,
    .help = "stop at this tick instead of the scenario's"};
static const option threads = {"threads", 0, "N", take_whole, INTO(threads), .low = 1,
    .high = COVEY_MAX_THREADS, .help = "use N threads (default: the processors available)"};
static const option realtime = {"realtime", 0, "HZ", take_rate, INTO(realtime), .high = 1000000,
    .help = "run HZ ticks a second, and report the late ones"};
static const option trajectory = {"trajectory", 0, "FILE", take_string, INTO(trajectory),
    .help = "write each boid's position and velocity: .csv, .xyz, or either .gz"};
static const option metrics = {"metrics", 0, "FILE", take_string, INTO(metrics),
    .help = "write polarisation and the other metrics as CSV"};
static const option measure = {"measure", 0, "NAMES", take_string, INTO(measure),
    .help = "which metrics, as in usual,clusters (default: usual)"};
static const option every = {"every", 0, "N", take_whole, INTO(every), .low = 1, .high = MOST_TICKS,
    .help = "write those at tick 0, every N ticks and the last (default: 1)"};
static const option keys = {"keys", 0, NULL, take_flag, INTO(keys),
    .help = "list every key that a scenario may have, instead"};
static const option goal = {"goal", 0, "X,Y", take_goal,
    .help = "flood from the cell in column X and row Y; repeatable"};
static const option from = {"from", 0, "X,Y", take_cell, INTO(from),
    .help = "start at the cell in column X and row Y"};
static const option to = {"to", 0, "X,Y", take_cell, INTO(to),
    .help = "end at this cell"};
static const option neighbours = {"neighbours", 0, "4|8", take_neighbours, INTO(neighbours),
    .high = 8, .help = "take straight steps only, or diagonal ones too (default: 8)"};
static const option clearance = {"clearance", 0, "N", take_whole, INTO(clearance),
    .high = COVEY_MAX_CLEARANCE, .help = "use only cells with no wall within N cells on any side"};
static const option open_above = {"open-above", 0, "N", take_number, INTO(open_above), .high = 255,
    .help = "open pixels lighter than N of 255 (default: 205 for PGM, or half)"};
static const option open_values = {"open-values", 0, "A,B", take_numbers, INTO(open_values),
    .high = COVEY_MAX_OPEN_VALUES, .help = "read a grid of numbers, in which these are open"};
static const option partial = {"partial", 0, NULL, take_flag, INTO(partial),
    .help = "if the goal is out of reach, go as near as can be"};
static const option smooth = {"smooth", 0, NULL, take_flag, INTO(smooth),
    .help = "give corners joined by straight lines, not every cell"};
static const option queries = {"queries", 0, "FILE", take_string, INTO(queries),
    .help = "answer a .scen file's queries, and check them against it"};
static const option field_out = {"out", 0, "FILE", take_string, INTO(out),
    .help = "write each cell's way as CSV, a picture (.png) or a page (.html)"};
static const option queries_out = {"out", 0, "FILE", take_string, INTO(out),
    .help = "draw the path (.png), or write each query's length as CSV"};
static const option view_out = {"out", 0, "FILE", take_string, INTO(out),
    .help = "write a page (.html), a picture (.png) or a film (.mp4, .gif)"};
static const option view_tick = {"tick", 0, "N", take_whole, INTO(view_args.tick), .high = MOST_TICKS,
    .help = "picture this tick instead of the last"};
static const option view_from = {"from", 0, "TICK", take_whole, INTO(from_tick), .high = MOST_TICKS,
    .help = "begin a page or a film at this tick"};
static const option view_until = {"until", 0, "TICK", take_whole, INTO(until_tick),
    .high = MOST_TICKS, .help = "end it with this tick"};
static const option view_every = {"every", 0, "N", take_whole, INTO(every), .low = 1,
    .high = MOST_TICKS, .help = "make a frame of every Nth tick (default: as many as fit)"};
static const option budget = {"budget", 0, "MB", take_whole, INTO(view_args.budget), .low = 1,
    .high = 400, .help = "thin a page to at most this many megabytes (default: 20)"};
static const option size = {"size", 0, "WxH", take_string, INTO(view_args.size),
    .help = "make a picture or a film this many pixels wide and high"};
static const option fps = {"fps", 0, "N", take_whole, INTO(view_args.fps), .low = 1, .high = 240,
    .help = "play a film at N frames a second (default: 30, or 25 for a GIF)"};
static const option theme = {"theme", 0, "light|dark", take_string, INTO(view_args.theme),
    .help = "choose the colours (default: light, or for a page the browser's)"};
static const option colour = {"colour", 0, "group|heading", take_string, INTO(view_args.colour),
    .help = "colour the boids by this (default: group)"};
static const option trail = {"trail", 0, "TICKS", take_whole, INTO(view_args.trail), .high = 100000,
    .help = "draw trails this long, or none for 0 (default: 20)"};
static const option field = {"field", 0, "GROUP", take_string, INTO(view_args.field),
    .help = "show this group's flood field, or none (default: the first)"};
static const option turn = {"turn", 0, "ROUND,UP", take_string, INTO(view_args.turn),
    .help = "see a 3-D world from these angles, in degrees (default: 30,24)"};
static const option json = {"json", 0, NULL, take_flag, INTO(json),
    .help = "print one JSON object"};
static const option quiet = {"quiet", 'q', NULL, take_flag, INTO(quiet),
    .help = "print only errors, warnings and what other options ask for"};
static const option help = {"help", 'h', NULL, take_flag, INTO(help),
    .help = "print this help"};
static const option version = {"version", 0, NULL, take_flag, INTO(version),
    .help = "print the version"};
static const option stats = {"stats", 0, NULL, take_flag, INTO(stats),
    .help = "add messages, bytes and time by behaviour, and dead letters"};
static const option logging = {"log", 0, NULL, take_flag, INTO(log),
    .help = "print every warning, however many, and dead letters too"};
static const option trace_operand = {"trace", INTO(trace)};
static const option trace = {"trace", 0, "FILE", take_string, INTO(trace_out),
    .help = "record the run, for replay and resume"};
static const option capture = {"capture", 0, "inputs|messages", take_capture,
    .help = "what the trace holds (default: inputs)"};
static const option snapshot_every = {"snapshot-every", 0, "N", take_whole, INTO(snapshot_every),
    .low = 1, .high = MOST_TICKS, .help = "put a snapshot in it every N ticks (default: 1000)"};
static const option from_tick = {"from", 0, "TICK", take_whole, INTO(from_tick), .high = MOST_TICKS,
    .help = "begin at this tick instead of the trace's first"};
static const option until_tick = {"until", 0, "TICK", take_whole, INTO(until_tick),
    .high = MOST_TICKS, .help = "end with this tick instead of the trace's last"};
static const option resume_from = {"from", 0, "TICK", take_whole, INTO(from_tick),
    .high = MOST_TICKS, .help = "go on from this tick instead of the trace's last"};
static const option branch = {"set", 0, "KEY=VALUE", take_override,
    .help = "branch, with this change from the next tick on; repeatable"};
static const option recovered = {"out", 0, "FILE", take_string, INTO(out),
    .help = "write the finished trace here"};
static const option two_traces = {"trace", .take = take_file, INTO(files)};
static const option alone = {"actor", 0, "NAME", take_string, INTO(actor),
    .help = "run only this actor, on its mail, and check what it does"};
static const option correspondent = {"actor", 0, "NAME", take_string, INTO(actor),
    .help = "only mail to or from this one, as in boid/17, boid or flock"};
static const option sitter = {"actor", 0, "NAME", take_string, INTO(actor),
    .help = "whose state, as in boid/17, boid or flock"};
static const option state_tick = {"tick", 0, "N", take_whole, INTO(tick), .high = MOST_TICKS,
    .help = "after this tick instead of the trace's last"};
static const option message_type = {"type", 0, "NAME", take_string, INTO(type),
    .help = "only messages or timers of this type"};
static const option why = {"why", 0, "ID", take_string, INTO(why),
    .help = "the message with this id, then its cause, and so on"};
static const option dump_limit = {"limit", 0, "N", take_whole, INTO(limit), .low = 1,
    .high = MOST_TICKS, .help = "stop after N messages (default: none; with --why, 1000)"};
static const option export_limit = {"limit", 0, "N", take_whole, INTO(limit), .low = 1,
    .high = MOST_TICKS, .help = "stop after N messages (default: 100000)"};
static const option text_out = {"out", 0, "FILE", take_string, INTO(out),
    .help = "write here instead of to standard output"};
static const option always_json = {"json", 0, NULL, take_flag, INTO(json),
    .help = "print JSON, as it does anyway"};

static const option files = {"scenario", .take = take_file, INTO(files)};
static const option vary = {"vary", 0, "KEY=A,B", take_repeated, INTO(varied),
    .help = "try each of these values, or of FROM:TO:STEP; repeatable"};
static const option cases = {"cases", 0, "FILE", take_string, INTO(cases),
    .help = "try each row of a table whose headings are keys"};
static const option seeds = {"seeds", 0, "N", take_whole, INTO(seeds), .low = 1, .high = MOST_TICKS,
    .help = "run each with seeds 1 to N (default: the scenario's seed)"};
static const option runs_out = {"out", 0, "FILE", take_string, INTO(out),
    .help = "write a row for each run as CSV, or resume that sweep"};
static const option summary = {"summary", 0, "FILE", take_string, INTO(summary),
    .help = "write each combination's means and standard errors"};
static const option one_shard = {"shard", 0, "I/N", take_shard, INTO(shard), .high = UINT32_MAX,
    .help = "do only part I of N, counted from 0"};
static const option merge = {"merge", 0, NULL, take_flag, INTO(merge),
    .help = "join the tables of shards, instead of running"};
static const option worlds = {"threads", 0, "N", take_whole, INTO(threads), .low = 1, .high = 4096,
    .help = "run N worlds at once (default: one a processor, or a rank)"};

static const option *const sweep_options[] = {
    &vary, &cases, &seeds, &set, &ticks, &plugin, &measure, &runs_out, &summary, &one_shard, &merge,
    &worlds, &logging, &json, &quiet, &help, &version, NULL};

static const option *const run_options[] = {
    &set, &plugin, &seed, &ticks, &threads, &realtime, &trajectory, &metrics, &measure, &every,
    &trace, &capture, &snapshot_every, &stats, &logging, &json, &quiet, &help, &version, NULL};

static const option *const replay_options[] = {
    &from_tick, &until_tick, &alone, &plugin, &threads, &trajectory, &metrics, &measure, &every, &stats,
    &logging, &json, &quiet, &help, &version, NULL};

static const option *const resume_options[] = {
    &resume_from, &ticks, &branch, &seed, &plugin, &threads, &realtime, &trajectory, &metrics,
    &measure, &every, &trace, &capture, &snapshot_every, &stats, &logging, &json, &quiet, &help,
    &version, NULL};

static const option *const info_options[] = {&json, &quiet, &help, &version, NULL};

static const option *const recover_options[] = {&recovered, &json, &quiet, &help, &version, NULL};

static const option *const dump_options[] = {
    &from_tick, &until_tick, &correspondent, &message_type, &why, &dump_limit, &text_out, &plugin,
    &threads, &always_json, &quiet, &help, &version, NULL};

static const option *const state_options[] = {
    &sitter, &state_tick, &text_out, &plugin, &threads, &always_json, &quiet, &help, &version, NULL};

static const option *const diff_options[] = {
    &plugin, &threads, &json, &quiet, &help, &version, NULL};

static const option *const export_options[] = {
    &from_tick, &until_tick, &correspondent, &message_type, &export_limit, &text_out, &plugin,
    &threads, &always_json, &quiet, &help, &version, NULL};

static const option *const check_options[] = {
    &set, &plugin, &seed, &ticks, &keys, &json, &quiet, &help, &version, NULL};

static const option *const field_options[] = {
    &goal, &neighbours, &clearance, &open_above, &open_values, &field_out, &size, &theme, &threads,
    &json, &quiet, &help, &version, NULL};

static const option *const path_options[] = {
    &from, &to, &neighbours, &partial, &smooth, &clearance, &open_above, &open_values, &queries,
    &queries_out, &size, &theme, &threads, &json, &quiet, &help, &version, NULL};

static const option *const view_options[] = {
    &view_out, &view_tick, &view_from, &view_until, &view_every, &budget, &size, &fps, &theme,
    &colour, &trail, &field, &turn, &set, &plugin, &seed, &ticks, &threads, &logging, &quiet, &help,
    &version, NULL};

static const option bind = {"bind", 0, "ENDPOINT", take_string, INTO(bind),
    .help = "take requests at ipc://PATH or tcp://ADDRESS:PORT"};
static const option publish = {"publish", 0, "ENDPOINT", take_string, INTO(publish),
    .help = "publish frames here (default: the next port, or PATH-frames)"};
static const option publish_every = {"every", 0, "N", take_whole, INTO(every), .low = 1,
    .high = MOST_TICKS, .help = "publish one every N ticks (default: 1)"};
static const option start_running = {"realtime", 0, "HZ", take_rate, INTO(realtime),
    .high = 1000000, .help = "run HZ ticks a second from the start, instead of pausing"};
static const option secret_key = {"key", 0, "FILE", take_string, INTO(key),
    .help = "encrypt with this secret key; needed except on a socket file"};
static const option clients = {"clients", 0, "FOLDER", take_string, INTO(clients),
    .help = "let in only the clients whose public keys are here"};
static const option allow_anyone = {"allow-anyone", 0, NULL, take_flag, INTO(allow_anyone),
    .help = "admit every user of this machine, without keys"};
static const option memory = {"memory", 0, "MB", take_whole, INTO(memory), .low = 1,
    .high = 1000000000, .help = "let clients fill only so much (default: half of what there is)"};
static const option key_name = {"name", INTO(key)};

static const option *const serve_options[] = {
    &bind, &publish, &publish_every, &start_running, &secret_key, &clients, &allow_anyone, &memory,
    &set, &plugin, &seed, &threads, &trace, &capture, &snapshot_every, &logging, &json, &quiet,
    &help, &version, NULL};

static const option *const keygen_options[] = {&quiet, &help, &version, NULL};

static const command trace_commands[] = {
    {"trace info", perform_trace_info, "TRACE [OPTION...]",
     "Check a trace, and say what it holds", &trace_operand, info_options, NULL},
    {"trace recover", perform_trace_recover, "TRACE --out FILE [OPTION...]",
     "Make a whole trace of an unfinished or damaged one", &trace_operand, recover_options, NULL},
    {"trace dump", perform_trace_dump, "TRACE [OPTION...]",
     "Print messages as JSON Lines, or the causes of one", &trace_operand, dump_options, NULL},
    {"trace state", perform_trace_state, "TRACE --actor NAME [OPTION...]",
     "Print an actor's fields at some tick", &trace_operand, state_options, NULL},
    {"trace diff", perform_trace_diff, "TRACE TRACE [OPTION...]",
     "Find where two runs first part", &two_traces, diff_options, NULL},
    {"trace export", perform_trace_export, "TRACE [OPTION...]",
     "Write messages as Chrome trace JSON, for Perfetto", &trace_operand, export_options, NULL},
    {0},
};

const command commands[] = {
    {"run", perform_run, "SCENARIO [OPTION...]",
     "Run a scenario, and print a summary", &scenario, run_options, NULL},
    {"check", perform_check, "SCENARIO [OPTION...]",
     "Validate a scenario, and print it with the defaults filled in", &scenario, check_options, NULL},
    {"view", perform_view, "SCENARIO|TRACE|SWEEP.csv --out FILE [OPTION...]",
     "Make a page, a picture or a film of a run, or plot a sweep", &scenario, view_options, NULL},
    {"field", perform_field, "MAP --goal X,Y [OPTION...]",
     "Find every cell's distance from the nearest goal", &map, field_options, NULL},
    {"path", perform_path, "MAP --from X,Y --to X,Y [OPTION...]\n"
                           "       covey path [MAP] --queries FILE.scen [OPTION...]",
     "Find a cheapest path, or answer a file of queries", &map, path_options, NULL},
    {"replay", perform_replay, "TRACE [OPTION...]",
     "Run a trace again, and check every tick against it", &trace_operand, replay_options, NULL},
    {"resume", perform_resume, "TRACE --ticks N [OPTION...]",
     "Go on from a trace's end, or branch from any tick", &trace_operand, resume_options, NULL},
    {"trace", NULL, "COMMAND TRACE [OPTION...]", "Look into a trace", .family = trace_commands},
    {"sweep", perform_sweep, "SCENARIO [--vary KEY=A,B,C]... --out FILE [OPTION...]\n"
                             "       covey sweep --merge SHARD.csv... --out FILE [--summary FILE]",
     "Run a scenario for many values and seeds, and tabulate the runs", &files, sweep_options, NULL},
    {"serve", perform_serve, "SCENARIO --bind ENDPOINT [OPTION...]",
     "Hold a world for clients in other processes", &scenario, serve_options, NULL},
    {"keygen", perform_keygen, "NAME [OPTION...]",
     "Make a pair of keys for serve or for a client of it", &key_name, keygen_options, NULL},
    {0},
};
/* clang-format on */
