/* Hands sorted mail to the handlers of the context's current kind, and counts it. */
#ifndef COVEY_RUNTIME_MAIL_DELIVER_H
#define COVEY_RUNTIME_MAIL_DELIVER_H

#include "runtime/runtime.h"

/* These deliver single messages. Consecutive ones are gathered into a run if the handler takes
 * runs. */
void covey_deliver_to_page(covey_context *context, covey_page *page, const covey_message *messages,
                           size_t count);
void covey_deliver_to_service(covey_context *context, const covey_message *messages, size_t count);

/* These deliver a bundle as one run. They do nothing and return false if the envelope has to be
 * expanded instead. */
bool covey_deliver_bundle_to_page(covey_context *context, covey_page *page,
                                  const covey_message *envelope);
bool covey_deliver_bundle_to_service(covey_context *context, const covey_message *envelope);

/* Deals with an envelope that no handler will take. Most of these are dead letters. */
void covey_deliver_to_nobody(covey_context *context, const covey_message *envelope, covey_drop why);

/* Runs up to `most` rounds that have only one message each, as in a chain of requests, and returns
 * how many it ran. Such rounds need no routing or sorting. The caller must still check the last of
 * them for failures and apply its deferred calls. */
uint64_t covey_run_single_message_rounds(covey_runtime *runtime, uint64_t most);

#endif
