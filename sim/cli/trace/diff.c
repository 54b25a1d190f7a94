/* `covey trace diff` finds where two runs first differ. Their hashes give the tick without running
 * anything. Replaying that tick then gives the actor and the field. The same search explains a
 * replay that differs from its own trace. */
#include "sim/cli/trace/diff.h"

#include <inttypes.h>
#include <string.h>

#include "runtime/base/min_max.h"
#include "sim/cli/common/command.h"
#include "sim/cli/common/number.h"
#include "sim/cli/common/plugins.h"
#include "sim/cli/common/warnings.h"
#include "sim/cli/trace/trace.h"

#define HASHES_AT_ONCE 4096
/* How many ticks of mail to search for a difference that no state shows, such as one in delayed
 * mail, a timer or a random stream. Such a difference soon changes the messages. */
#define TICKS_OF_MAIL 100

typedef struct trace_diff {
    const char *names[2];
    covey_trace *traces[2];
    const covey_trace_facts *facts[2];
    args side_args[2]; /* each has only its own run's plugins */
    tick_range shared; /* the ticks at which both runs have a state */
    bool differs;
    uint64_t tick;
    const char *failures[2];      /* set for a run that failed at `tick` */
    covey_error replay_errors[2]; /* why a run cannot be replayed to `tick` */
    difference state, message;
} trace_diff;

/* ---- One difference ---- */

/* Prints a difference as one line. `names` are what the runs are called, such as "the trace". */
static void difference_print(difference *self, FILE *stream, const char *prefix,
                             const char *const names[2])
{
    if (!self->is_found)
        return;
    (void)fprintf(stream, "%sat tick %" PRIu64 ", %s %s%s%s%.300s in %s, and %.300s in %s", prefix,
                  self->tick, make_printable(self->place), *self->field ? "has " : "is ",
                  make_printable(self->field), *self->field ? " = " : "",
                  covey_json_text(&self->values[0]), names[0], covey_json_text(&self->values[1]),
                  names[1]);
    if (self->others)
        (void)fprintf(stream, "; %s other record%s differ%s too", format_grouped(self->others).text,
                      plural(self->others), self->others == 1 ? "s" : "");
    (void)fputc('\n', stream);
}

/* Writes a difference as an object, or null if none was found. */
static void difference_write(difference *self, covey_json *json, const char *key)
{
    if (!self->is_found) {
        covey_json_null(json, key);
        return;
    }
    covey_json_begin_object(json, key);
    covey_json_whole(json, "tick", self->tick);
    covey_json_string(json, "actor", self->actor);
    covey_json_string(json, "place", self->place);
    covey_json_string(json, "field", self->field);
    for (int side = 0; side < 2; side++) {
        covey_json_raw(json, side ? "b" : "a", covey_json_text(&self->values[side]));
        json->text.failed |= self->values[side].text.failed;
    }
    covey_json_whole(json, "others", self->others);
    covey_json_end(json);
}

static void difference_clear(difference *self)
{
    covey_json_clear(&self->values[0]);
    covey_json_clear(&self->values[1]);
}

/* ---- Finding the tick ---- */

/* Finds the first tick whose hashes differ. If a host restored a later snapshot, its trace has a
 * gap of any length up to that snapshot. Ticks in a gap have a hash of 0, and are not compared. */
static exit_status compare_hashes(trace_diff *self)
{
    uint64_t hashes[2][HASHES_AT_ONCE];
    for (uint64_t from = self->shared.from; !self->differs && from <= self->shared.until;) {
        size_t count = covey_min_u64(self->shared.until - from + 1, HASHES_AT_ONCE);
        covey_error error;
        for (int side = 0; side < 2; side++)
            if (covey_trace_hashes(self->traces[side], from, count, hashes[side], &error))
                return report_library_error(&error);
        for (size_t i = 0; !self->differs && i < count; i++) {
            self->differs = hashes[0][i] && hashes[1][i] && hashes[0][i] != hashes[1][i];
            self->tick = from + i;
        }
        from += count;
        const covey_trace *in_gap = !hashes[0][count - 1]   ? self->traces[0]
                                    : !hashes[1][count - 1] ? self->traces[1]
                                                            : NULL;
        if (in_gap && covey_trace_next_snapshot(in_gap, from, &from, &error) != COVEY_OK)
            return report_library_error(&error);
    }
    return STATUS_DONE;
}

/* Runs whose hashes agree still differ if one fails while the other goes on, or if they fail
 * differently. */
static void compare_failures(trace_diff *self)
{
    const char *failures[2];
    for (int side = 0; side < 2; side++) {
        if (trace_tick_range(self->traces[side]).until == self->shared.until)
            return;
        bool ends_here = self->facts[side]->last_tick == self->shared.until;
        failures[side] = ends_here ? self->facts[side]->failure : NULL;
    }
    self->differs = !failures[0] || !failures[1] || strcmp(failures[0], failures[1]) != 0;
    self->tick = self->shared.until + 1;
    if (self->differs)
        memcpy(self->failures, failures, sizeof failures);
}

static exit_status find_tick(trace_diff *self)
{
    const covey_trace_facts *a = self->facts[0], *b = self->facts[1];
    self->shared = (tick_range){a->first_tick > b->first_tick ? a->first_tick : b->first_tick,
                                covey_min_u64(a->last_tick, b->last_tick)};
    if (self->shared.from > self->shared.until)
        return report_error(STATUS_BAD_INPUT,
                            "%s holds ticks %" PRIu64 " to %" PRIu64 " and %s ticks %" PRIu64
                            " to %" PRIu64 ", so there is none to compare",
                            self->names[0], a->first_tick, a->last_tick, self->names[1],
                            b->first_tick, b->last_tick);
    exit_status status = compare_hashes(self);
    if (status == STATUS_DONE && !self->differs)
        compare_failures(self);
    return status;
}

/* ---- Finding the actor and the field ---- */

/* Compares the runs' states at a tick. It tries to open the second run even if the first cannot be
 * opened, so that `errors` describes both. */
static exit_status compare_states_at(trace_diff *self, uint64_t tick, covey_error errors[2],
                                     bool *is_compared)
{
    covey_world *worlds[2] = {NULL, NULL};
    exit_status status = STATUS_DONE;
    for (int side = 0; side < 2 && status == STATUS_DONE && tick <= self->shared.until; side++)
        if (replay_at(&self->side_args[side], self->traces[side], tick, &worlds[side],
                      &errors[side]))
            status = check_resources(&errors[side]);
    *is_compared = worlds[0] && worlds[1];
    if (*is_compared)
        status = compare_states(&self->state, (covey_runtime *[]){covey_world_runtime(worlds[0]),
                                                                  covey_world_runtime(worlds[1])});
    covey_world_close(worlds[0]);
    covey_world_close(worlds[1]);
    return status;
}

/* A trace from another build may not replay here. It can still be opened at its snapshots, so the
 * next of those is compared instead. */
static exit_status find_state(trace_diff *self)
{
    bool is_compared;
    exit_status status = compare_states_at(self, self->tick, self->replay_errors, &is_compared);
    for (int side = 0; side < 2 && status == STATUS_DONE && !is_compared; side++) {
        if (self->replay_errors[side].status == COVEY_OK)
            continue;
        covey_error errors[2];
        uint64_t next;
        if (covey_trace_next_snapshot(self->traces[side], self->tick, &next, errors) != COVEY_OK)
            return report_library_error(errors);
        status = compare_states_at(self, next, errors, &is_compared);
    }
    return status;
}

static exit_status find_message(trace_diff *self)
{
    mail_reader readers[] = {{&self->side_args[0], .trace = self->traces[0]},
                             {&self->side_args[1], .trace = self->traces[1]}};
    bool state_shows_it = self->state.is_found && self->state.tick == self->tick;
    tick_range ticks = {self->tick + (self->tick == self->shared.from), self->tick};
    if (!state_shows_it && self->tick <= self->shared.until)
        ticks.until += covey_min_u64(self->shared.until - self->tick, TICKS_OF_MAIL);
    return compare_mail(&self->message, readers, ticks);
}

static exit_status find_actor(trace_diff *self, const args *args)
{
    exit_status status = STATUS_DONE;
    for (int side = 0; side < 2 && status == STATUS_DONE; side++)
        status = choose_plugins(args, self->facts[side], &self->side_args[side]);
    if (status == STATUS_DONE)
        status = find_state(self);
    return status == STATUS_DONE ? find_message(self) : status;
}

/* ---- The command ---- */

static void print_text(trace_diff *self, const char *settings)
{
    if (self->differs)
        printf("%s and %s first differ at tick %" PRIu64 "\n", self->names[0], self->names[1],
               self->tick);
    else
        printf("%s and %s agree from tick %" PRIu64 " to %" PRIu64 "\n", self->names[0],
               self->names[1], self->shared.from, self->shared.until);
    (void)fputs(settings, stdout);
    for (int side = 0; side < 2; side++) {
        uint64_t last = self->facts[side]->last_tick;
        if (self->failures[side])
            printf("  %s failed: %s\n", self->names[side], self->failures[side]);
        else if (!self->differs && last > self->shared.until)
            printf("  %s goes on to tick %" PRIu64 "\n", self->names[side], last);
    }
    difference_print(&self->message, stdout, "  ", self->names);
    difference_print(&self->state, stdout, "  ", self->names);
    bool both_replay = true;
    for (int side = 0; side < 2; side++) {
        if (self->replay_errors[side].status == COVEY_OK)
            continue;
        both_replay = false;
        printf("  %s does not replay here: %s\n", self->names[side],
               make_printable(self->replay_errors[side].message));
    }
    if (!both_replay && (self->facts[0]->plugin_count || self->facts[1]->plugin_count))
        printf("  to compare tick %" PRIu64 " itself, give each run's build of its plugins, "
               "as in --plugin old.so --plugin new.so\n",
               self->tick);
    if (both_replay && self->differs && self->tick <= self->shared.until &&
        !self->message.is_found && !self->state.is_found)
        printf(
            "  no state or message shows it: it is in a timer, waiting mail, a random stream, the "
            "network or supervision\n");
}

static exit_status print_json(trace_diff *self)
{
    covey_json json = {0};
    covey_json_begin_object(&json, NULL);
    covey_json_bool(&json, "same", !self->differs);
    if (self->differs)
        covey_json_whole(&json, "tick", self->tick);
    else
        covey_json_null(&json, "tick");
    covey_json_whole(&json, "from", self->shared.from);
    covey_json_whole(&json, "until", self->shared.until);
    covey_json_begin_array(&json, "settings");
    compare_settings(&json, self->facts, true);
    covey_json_end(&json);
    difference_write(&self->message, &json, "message");
    difference_write(&self->state, &json, "state");
    covey_json_begin_array(&json, "replay_errors");
    for (int side = 0; side < 2; side++) {
        const covey_error *error = &self->replay_errors[side];
        covey_json_string(&json, NULL, error->status == COVEY_OK ? NULL : error->message);
    }
    covey_json_end(&json);
    return print_json_result(stdout, &json);
}

static exit_status print_report(trace_diff *self)
{
    covey_json settings = {0};
    compare_settings(&settings, self->facts, false);
    const char *lines = covey_buffer_text(&settings.text);
    if (lines)
        print_text(self, lines);
    exit_status status = lines ? STATUS_DONE : report_error(STATUS_FAILED, "out of memory");
    covey_json_clear(&settings);
    return status;
}

static exit_status perform_trace_diff(const args *args)
{
    if (args->files.count != 2)
        return report_error(STATUS_BAD_INPUT,
                            "trace diff needs two traces, as in 'covey trace diff a.mcap b.mcap'");
    trace_diff self = {.names = {args->files.items[0], args->files.items[1]}};
    exit_status status = STATUS_DONE;
    for (int side = 0; side < 2 && status == STATUS_DONE; side++) {
        status = open_trace_file(self.names[side], &self.traces[side]);
        if (status == STATUS_DONE)
            self.facts[side] = covey_trace_facts_of(self.traces[side]);
    }
    if (status == STATUS_DONE)
        status = find_tick(&self);
    if (status == STATUS_DONE && (args->json || !args->quiet)) {
        if (self.differs)
            status = find_actor(&self, args);
        if (status == STATUS_DONE)
            status = args->json ? print_json(&self) : print_report(&self);
    }
    covey_release(NULL, self.side_args[0].offers);
    covey_release(NULL, self.side_args[1].offers);
    difference_clear(&self.state);
    difference_clear(&self.message);
    covey_trace_close(self.traces[0]);
    covey_trace_close(self.traces[1]);
    return status == STATUS_DONE && self.differs ? STATUS_FAILED : status;
}

/* clang-format off */
const command trace_diff_command = {
    .name = "trace diff",
    .perform = perform_trace_diff,
    .usage = "TRACE TRACE [OPTION...]",
    .help = "Find where two runs first part",
    .operand = OPTION("trace", .take = take_file, INTO(files)),
    .options = OPTIONS(
        &plugin_option, &threads_option, &json_option,
        COMMON_OPTIONS),
};
/* clang-format on */

/* ---- Explaining a replay that differs from its trace ---- */

/* Steps a replay to its end, ignoring differences. Returns false unless it ends at `tick`. */
static bool step_to(covey_world *world, uint64_t tick, covey_error *error)
{
    covey_status status = COVEY_OK;
    while ((status == COVEY_OK || status == COVEY_ERROR_DIFFERENCE) &&
           !covey_world_replay_has_ended(world))
        status = covey_world_step(world, 1);
    if (status != COVEY_OK)
        *error = *covey_world_error(world);
    return covey_world_tick(world) == tick &&
           covey_runtime_step(covey_world_runtime(world), 0) == COVEY_OK;
}

static exit_status search_snapshot(difference *found, const args *args, const covey_trace *trace,
                                   uint64_t tick)
{
    covey_world *recorded = NULL, *replayed = NULL;
    covey_error error = {0};
    uint64_t next;
    if (covey_trace_next_snapshot(trace, tick, &next, &error) != COVEY_OK)
        return report_library_error(&error);
    bool has_both =
        next != COVEY_TRACE_END && replay_at(args, trace, next, &recorded, &error) == COVEY_OK &&
        replay_range(args, trace, (tick_range){tick, next}, &replayed, &error) == COVEY_OK &&
        step_to(replayed, next, &error);
    exit_status status = check_resources(&error);
    if (status == STATUS_DONE && has_both)
        status = compare_states(found, (covey_runtime *[]){covey_world_runtime(recorded),
                                                           covey_world_runtime(replayed)});
    covey_world_close(recorded);
    covey_world_close(replayed);
    return status;
}

/* The trace has only a hash of the tick at which the replay first differs. To learn more, this
 * compares the next captured messages, or failing that the next snapshot. */
void explain_difference(const args *args, const covey_trace *trace, uint64_t tick)
{
    static const char *const names[] = {"the trace", "the replay"};
    const tick_range whole = trace_tick_range(trace);
    difference found = {0};
    if (tick < whole.from || tick > whole.until)
        return;
    mail_reader readers[] = {{args, .trace = trace}, {args, trace, .always_replays = true}};
    tick_range ticks = {tick, tick + covey_min_u64(whole.until - tick, TICKS_OF_MAIL)};
    exit_status status =
        has_usable_capture(trace) ? compare_mail(&found, readers, ticks) : STATUS_DONE;
    if (status == STATUS_DONE && !found.is_found)
        status = search_snapshot(&found, args, trace, tick);
    if (status != STATUS_DONE) {
        difference_clear(&found);
        return;
    }
    difference_print(&found, stderr, "covey: ", names);
    if (!found.is_found || (found.tick > tick && !has_usable_capture(trace)))
        report_error(
            STATUS_FAILED,
            "%s; to come nearer, record it again with --capture messages or --snapshot-every 1",
            found.is_found ? "that is the next snapshot" : "the trace shows no more than that");
    difference_clear(&found);
}
