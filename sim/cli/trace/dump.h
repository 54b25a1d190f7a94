#ifndef COVEY_SIM_CLI_TRACE_DUMP_H
#define COVEY_SIM_CLI_TRACE_DUMP_H

#include "sim/cli/args.h"
#include "sim/cli/format/json_writer.h"
#include "sim/cli/format/output_file.h"

/* Messages as lines of JSON: choosing them, writing them, and the file that they go to. */

/* What --actor and --type let through. */
typedef struct sieve {
    covey_id actor; /* or a kind; COVEY_NOBODY for anyone */
    const char *type;
} sieve;

exit_status sieve_set(sieve *sieve, const request *request, const covey_runtime *names);
/* Lists the lanes that pass, and returns how many do. */
uint32_t sieve_shake(const sieve *sieve, const covey_mail *mail, uint16_t lanes[COVEY_MAX_RUN]);

/* TICK.PHASE.ROUND.INDEX, passed by value. */
typedef struct message_id {
    char text[72];
} message_id;

message_id id_of(covey_postmark mark);
/* False unless the text is one. */
bool read_id(const char *text, covey_postmark *mark);
/* Negative, zero or positive, in the order of time. */
int compare_marks(covey_postmark a, covey_postmark b);
covey_postmark mark_of_lane(const covey_mail *mail, uint32_t lane);
const void *message_in_lane(const covey_mail *mail, uint32_t lane);
const char *outcome_name(covey_outcome outcome);

/* Adds the keys of one message to an object that has been opened. */
void put_message(json_text *text, covey_runtime *names, const covey_mail *mail, uint32_t lane);

/* Opens --out, or else standard output. It may not be the trace. */
exit_status lines_open(output *file, const request *request, bool is_whole);
/* Writes the text as a line of any length, and empties it. */
void lines_write(output *file, json_text *text);
/* Releases the text too. It passes on `status`, unless that is success and this is not. */
exit_status lines_close(output *file, json_text *text, exit_status status);

#endif
