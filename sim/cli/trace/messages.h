/* Filters messages, formats and parses their ids, and writes them as JSON Lines, for the trace
 * commands. A `covey_mail` is a batch of messages, and a lane is an index into it. */
#ifndef COVEY_SIM_CLI_TRACE_MESSAGES_H
#define COVEY_SIM_CLI_TRACE_MESSAGES_H

#include "sim/cli/common/args.h"
#include "sim/cli/common/json_values.h"
#include "sim/cli/common/output_file.h"

/* ---- Filtering ---- */

/* The messages that --actor and --type let through. */
typedef struct message_filter {
    covey_id actor;   /* an actor or a kind, or COVEY_NOBODY for all */
    const char *type; /* NULL for all */
} message_filter;

/* Looks up the names in `args`, and reports any that the runtime does not know. */
exit_status message_filter_init(message_filter *filter, const args *args,
                                const covey_runtime *names);

/* Lists the lanes that pass the filter, and returns how many there are. */
uint32_t message_filter_apply(const message_filter *filter, const covey_mail *mail,
                              uint16_t lanes[COVEY_MAX_RUN]);

/* ---- Ids ---- */

/* A message's postmark as text: TICK.PHASE.ROUND.INDEX. */
typedef struct message_id {
    char text[72];
} message_id;

message_id message_id_format(covey_postmark mark);

/* Returns false if the text is not an id. */
bool message_id_parse(const char *text, covey_postmark *mark);

/* Returns a negative number if `a` is earlier than `b`, 0 if they are equal, and otherwise a
 * positive number. */
int compare_postmarks(covey_postmark a, covey_postmark b);

/* ---- One message ---- */

covey_postmark postmark_of_lane(const covey_mail *mail, uint32_t lane);
const void *message_in_lane(const covey_mail *mail, uint32_t lane);
const char *outcome_name(covey_outcome outcome);

/* Adds the keys that describe a message to an open object. */
void write_message_members(covey_json *json, covey_runtime *names, const covey_mail *mail,
                           uint32_t lane);

/* ---- JSON Lines ---- */

/* Opens --out, or standard output if that was not given. `must_be_complete` is as in `output`. */
exit_status json_lines_open(output *file, const args *args, bool must_be_complete);

/* Writes what `json` holds as one line, which may be of any length, and empties it. */
void json_lines_write(output *file, covey_json *json);

/* Closes the file and clears the writer. Returns `status`, unless that is STATUS_DONE and writing
 * failed. */
exit_status json_lines_close(output *file, covey_json *json, exit_status status);

#endif
