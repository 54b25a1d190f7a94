#ifndef COVEY_SIM_CLI_TRACE_DUMP_H
#define COVEY_SIM_CLI_TRACE_DUMP_H

#include "sim/cli/common/args.h"
#include "sim/cli/common/json_values.h"
#include "sim/cli/common/output_file.h"

/* Messages as lines of JSON: choosing them, writing them, and the file that they go to. */

/* What --actor and --type let through. */
typedef struct message_filter {
    covey_id actor; /* or a kind; COVEY_NOBODY for anyone */
    const char *type;
} message_filter;

exit_status message_filter_init(message_filter *message_filter, const args *args,
                                const covey_runtime *names);
/* Lists the lanes that pass, and returns how many do. */
uint32_t message_filter_apply(const message_filter *message_filter, const covey_mail *mail,
                              uint16_t lanes[COVEY_MAX_RUN]);

/* TICK.PHASE.ROUND.INDEX, passed by value. */
typedef struct message_id {
    char text[72];
} message_id;

message_id message_id_format(covey_postmark mark);
/* False unless the text is one. */
bool message_id_parse(const char *text, covey_postmark *mark);
/* Negative, zero or positive, in the order of time. */
int compare_postmarks(covey_postmark a, covey_postmark b);
covey_postmark postmark_of_lane(const covey_mail *mail, uint32_t lane);
const void *message_in_lane(const covey_mail *mail, uint32_t lane);
const char *outcome_name(covey_outcome outcome);

/* Adds the keys of one message to an object that has been opened. */
void write_message_members(covey_json *json, covey_runtime *names, const covey_mail *mail,
                           uint32_t lane);

/* Opens --out, or else standard output. It may not be the trace. */
exit_status json_lines_open(output *file, const args *args, bool is_whole);
/* Writes the text as a line of any length, and empties it. */
void json_lines_write(output *file, covey_json *json);
/* Releases the text too. It passes on `status`, unless that is success and this is not. */
exit_status json_lines_close(output *file, covey_json *json, exit_status status);

#endif
