/* Finds who sent the most mail, so that the error for passing a limit can name them. */
#ifndef COVEY_RUNTIME_MAIL_BUSIEST_SENDER_H
#define COVEY_RUNTIME_MAIL_BUSIEST_SENDER_H

#include "runtime/mail/waiting.h"

/* Returns the sender of the most bytes among the mail and deferred calls that have not been routed
 * yet. If no sender stands out, it returns one of the busier ones. */
covey_id covey_busiest_sender(const covey_runtime *runtime);
/* Does the same for one store of waiting mail. */
covey_id covey_busiest_in_store(const covey_runtime *runtime, covey_store_id store);

/* Sets the error for a store that has passed max_mail_bytes. `backlog` describes its contents. */
covey_status covey_report_backlog(covey_runtime *runtime, covey_store_id store,
                                  const char *backlog);

#endif
