/* A trace's messages over a stretch of ticks, whether they were captured or are made again. */
#ifndef COVEY_SIM_CLI_TRACE_MESSAGE_SOURCE_H
#define COVEY_SIM_CLI_TRACE_MESSAGE_SOURCE_H

#include "sim/cli/common/args.h"

/* Ticks that have messages, inclusive. It is empty for a trace in which no tick ran. */
typedef struct tick_range {
    uint64_t from, until;
} tick_range;

/* From the tick after the first snapshot to the last, or to the one that failed. */
tick_range trace_tick_range(const covey_trace *trace);
/* The part of that which --from and --until ask for. */
exit_status requested_tick_range(const args *args, const covey_trace *trace, tick_range *ticks);

/* As covey_world_replay, for a world whose steps are those ticks. It complains of nothing. */
covey_status replay_range(const args *args, const covey_trace *trace, tick_range ticks,
                          covey_world **world, covey_error *error);

/* The same for a world that is at one tick. */
covey_status replay_at(const args *args, const covey_trace *trace, uint64_t tick,
                       covey_world **world, covey_error *error);

/* For a search that can go on without a trace that does not replay. It must still stop if the error
 * is a lack of memory, threads or descriptors, and then this complains. */
exit_status check_resources(const covey_error *error);

/* Whether to read messages from the file. Rollbacks leave there what a seek would pass over. */
bool has_usable_capture(const covey_trace *trace);

typedef struct message_visitor {
    /* Called before the first message, to look up names or to add a tap. May be NULL. */
    exit_status (*prepare)(struct message_visitor *self, covey_runtime *names);
    /* May be NULL, and then the ticks are always run again. */
    void (*on_mail)(struct message_visitor *self, covey_runtime *names, const covey_mail *mail);
    /* Asked between ticks or records. May be NULL. */
    bool (*is_done)(struct message_visitor *self);
    bool wants_triggers;
} message_visitor;

/* A run that fails as the recorded one did is no error here. */
exit_status visit_messages(const args *args, const covey_trace *trace, tick_range ticks,
                           message_visitor *message_visitor);

#endif
