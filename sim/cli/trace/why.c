/* `covey trace dump --why` prints a message, its cause, the cause of that, and so on.
 *
 * Causes are found by running ticks again, which can only be done forwards. So each pass runs a
 * window of ticks that ends at the oldest message found so far, and then walks back through the
 * causes, or *triggers*, that it saved. A last pass collects the contents of the chain's
 * messages. */
#include <string.h>

#include "sim/cli/common/warnings.h"
#include "sim/cli/trace/message_source.h"
#include "sim/cli/trace/messages.h"
#include "sim/cli/trace/trace.h"

#define DEFAULT_LIMIT 1000
#define WINDOW_GROWTH 8
#define MAX_TRIGGERS ((size_t)1 << 21)

/* ---- The triggers of a window ---- */

typedef struct round_start {
    covey_postmark mark;
    size_t first; /* the index of its first trigger */
} round_start;

typedef struct window {
    message_visitor visitor;
    covey_postmark last; /* later messages are ignored */
    round_start *rounds;
    size_t round_count, round_capacity;
    covey_trigger *triggers;
    size_t count, capacity;
    bool has_failed;
} window;

static void drop_older_half(window *self)
{
    size_t dropped = self->round_count / 2, first = self->rounds[dropped].first;
    self->count -= first;
    self->round_count -= dropped;
    memmove(self->triggers, self->triggers + first, self->count * sizeof *self->triggers);
    memmove(self->rounds, self->rounds + dropped, self->round_count * sizeof *self->rounds);
    for (size_t i = 0; i < self->round_count; i++)
        self->rounds[i].first -= first;
}

static bool begin_round(window *self, covey_postmark mark)
{
    /* If a round comes again, the trace has rolled back, and the rounds from there on are
     * dropped. */
    while (self->round_count &&
           compare_postmarks(self->rounds[self->round_count - 1].mark, mark) >= 0)
        self->count = self->rounds[--self->round_count].first;
    if (self->count > MAX_TRIGGERS)
        drop_older_half(self);
    if (!covey_reserve(NULL, &self->rounds, &self->round_capacity, self->round_count + 1,
                       sizeof *self->rounds))
        return false;
    self->rounds[self->round_count++] = (round_start){mark, self->count};
    return true;
}

static void save_triggers(message_visitor *visitor, covey_runtime *names, const covey_mail *mail)
{
    window *self = (window *)visitor;
    (void)names;
    if (self->has_failed || compare_postmarks(mail->mark, self->last) > 0)
        return;
    self->has_failed = (mail->mark.index == 0 && !begin_round(self, mail->mark)) ||
                       !covey_reserve(NULL, &self->triggers, &self->capacity,
                                      self->count + mail->count, sizeof *self->triggers);
    if (self->has_failed)
        return;
    memcpy(&self->triggers[self->count], mail->triggers, mail->count * sizeof *mail->triggers);
    self->count += mail->count;
}

/* Returns NULL if the window has no such message. */
static const covey_trigger *find_trigger(const window *self, covey_postmark mark)
{
    size_t low = 0, high = self->round_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (compare_postmarks(self->rounds[middle].mark, mark) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    if (!low)
        return NULL;
    const round_start *round = &self->rounds[low - 1];
    size_t end = low < self->round_count ? round[1].first : self->count;
    covey_postmark found = round->mark;
    found.index = mark.index;
    return compare_postmarks(found, mark) == 0 && mark.index < end - round->first
               ? &self->triggers[round->first + mark.index]
               : NULL;
}

/* ---- The chain ---- */

typedef struct chain_link {
    covey_postmark mark;
    covey_trigger trigger;
    covey_json json;
} chain_link;

/* The links are in order from the newest message to the oldest. */
typedef struct chain {
    message_visitor visitor;
    chain_link *links;
    size_t count, capacity, limit;
} chain;

static bool is_complete(const chain *self)
{
    return self->count == self->limit ||
           (self->count && self->links[self->count - 1].trigger.sort != COVEY_TRIGGER_MESSAGE);
}

/* Adds links for as long as the window has them, and leaves `next` at the first that it lacks. A
 * message that was already waiting when the window began is left for a wider window, if there can
 * be one. Returns false if memory runs out. */
static bool extend_chain(chain *self, const window *seen, bool can_widen, covey_postmark *next)
{
    for (const covey_trigger *trigger;
         !is_complete(self) && (trigger = find_trigger(seen, *next));) {
        if (trigger->sort == COVEY_TRIGGER_UNKNOWN && can_widen)
            break;
        if (!covey_reserve(NULL, &self->links, &self->capacity, self->count + 1,
                           sizeof *self->links))
            return false;
        self->links[self->count++] = (chain_link){*next, .trigger = *trigger};
        *next = trigger->mark;
    }
    return true;
}

static exit_status refuse_id(const args *args)
{
    return report_error(STATUS_BAD_INPUT,
                        "%s has no message %s; take an \"id\" from 'covey trace dump %s'",
                        args->trace, args->why, args->trace);
}

static exit_status find_chain(const args *args, const covey_trace *trace, covey_postmark next,
                              chain *self)
{
    const tick_range whole = trace_tick_range(trace);
    window seen = {.visitor = {.on_mail = save_triggers, .wants_triggers = true}};
    exit_status status = STATUS_DONE;
    if (next.tick < whole.from || next.tick > whole.until)
        return refuse_id(args);
    for (uint64_t width = 1; status == STATUS_DONE && !is_complete(self);) {
        bool can_widen = next.tick - whole.from >= width;
        tick_range ticks = {can_widen ? next.tick - width + 1 : whole.from, next.tick};
        seen.last = next;
        seen.count = seen.round_count = 0;
        status = visit_messages(args, trace, ticks, &seen.visitor);
        if (status == STATUS_DONE && !seen.has_failed && !find_trigger(&seen, next))
            status = refuse_id(args);
        if (status == STATUS_DONE &&
            (seen.has_failed || !extend_chain(self, &seen, can_widen, &next)))
            status = report_error(STATUS_FAILED, "out of memory");
        width *= can_widen ? WINDOW_GROWTH : 1;
    }
    covey_release(NULL, seen.rounds);
    covey_release(NULL, seen.triggers);
    return status;
}

static void describe_link(chain_link *link, covey_runtime *names, const covey_mail *mail)
{
    static const char *const roots[] = {[COVEY_TRIGGER_UNKNOWN] = "start",
                                        [COVEY_TRIGGER_OUTSIDE] = "outside",
                                        [COVEY_TRIGGER_PERIOD] = "repeating timer",
                                        [COVEY_TRIGGER_RUNTIME] = "supervision"};
    const message_id cause = message_id_format(link->trigger.mark);
    link->json.text.size = 0;
    covey_json_begin_object(&link->json, NULL);
    write_message_members(&link->json, names, mail,
                          (uint32_t)(link->mark.index - mail->mark.index));
    covey_json_string(&link->json, "cause",
                      link->trigger.sort == COVEY_TRIGGER_MESSAGE ? cause.text
                                                                  : roots[link->trigger.sort]);
    covey_json_end(&link->json);
}

static void describe_links(message_visitor *visitor, covey_runtime *names, const covey_mail *mail)
{
    chain *self = (chain *)visitor;
    size_t low = 0, high = self->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (compare_postmarks(self->links[middle].mark, postmark_of_lane(mail, mail->count)) >= 0)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < self->count && compare_postmarks(self->links[low].mark, mail->mark) >= 0; low++)
        describe_link(&self->links[low], names, mail);
}

static exit_status print_chain(const args *args, chain *self)
{
    output file;
    covey_json failed = {0};
    exit_status status = json_lines_open(&file, args, false);
    if (status != STATUS_DONE)
        return status;
    for (size_t i = 0; i < self->count; i++) {
        json_lines_write(&file, &self->links[i].json);
        failed.text.failed |= self->links[i].json.text.failed;
    }
    status = json_lines_close(&file, &failed, status);
    if (self->links[self->count - 1].trigger.sort == COVEY_TRIGGER_MESSAGE)
        warning("the chain goes on; raise --limit, or ask why of the last cause");
    return status;
}

exit_status print_causes(const args *args, covey_trace *trace)
{
    covey_postmark mark;
    if (!message_id_parse(args->why, &mark))
        return report_error(STATUS_BAD_INPUT,
                            "--why must be a message's \"id\" from 'covey trace dump', as in --why "
                            "40.3.3.17, not '%s'",
                            args->why);
    if (args->actor || args->type || args->from_tick.given || args->until_tick.given)
        return report_error(
            STATUS_BAD_INPUT,
            "--why chooses its own messages; leave out --from, --until, --actor and "
            "--type");
    chain self = {.visitor.on_mail = describe_links,
                  .limit = args->limit.given ? args->limit.value : DEFAULT_LIMIT};
    exit_status status = find_chain(args, trace, mark, &self);
    if (status == STATUS_DONE && self.count)
        status = visit_messages(args, trace,
                                (tick_range){self.links[self.count - 1].mark.tick, mark.tick},
                                &self.visitor);
    if (status == STATUS_DONE && self.count)
        status = print_chain(args, &self);
    for (size_t i = 0; i < self.count; i++)
        covey_json_clear(&self.links[i].json);
    covey_release(NULL, self.links);
    return status;
}
