/* Finds who is behind a storm of mail, so that passing a limit names them. */
#ifndef COVEY_RUNTIME_MAIL_BUSIEST_SENDER_H
#define COVEY_RUNTIME_MAIL_BUSIEST_SENDER_H

#include "runtime/runtime.h"

/* The sender of the most bytes among the mail and orders that have not been routed yet. Where no
 * sender stands out, it is one of the busier ones. */
covey_id covey_busiest_sender(const covey_runtime *runtime);
/* Likewise of the mail that waits in the calendar, in the network or in the host's inbox, and of
 * the unanswered requests. */
covey_id covey_busiest_in_calendar(const covey_runtime *runtime);
covey_id covey_busiest_in_network(const covey_runtime *runtime);
covey_id covey_busiest_in_inbox(const covey_runtime *runtime);
covey_id covey_busiest_requester(const covey_runtime *runtime);

/* Sets the error for a backlog that has passed max_mail_bytes. */
covey_status covey_report_backlog(covey_runtime *runtime, covey_id culprit, const char *backlog);

#endif
