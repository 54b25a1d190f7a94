/* Hands mail that is in order to the handlers of the context's current kind, and counts it. */
#ifndef COVEY_RUNTIME_MAIL_DELIVER_H
#define COVEY_RUNTIME_MAIL_DELIVER_H

#include "runtime/runtime.h"

/* Neighbouring messages are gathered into runs for a handler that takes them. */
void covey_deliver_to_page(covey_context *context, covey_page *page, const covey_message *messages,
                           size_t count);
void covey_deliver_to_service(covey_context *context, const covey_message *messages, size_t count);

/* These deliver a bundle as one run. They return false, having done nothing, for an envelope that
 * has to be opened instead. */
bool covey_deliver_bundle_to_page(covey_context *context, covey_page *page,
                                  const covey_message *envelope);
bool covey_deliver_bundle_to_service(covey_context *context, const covey_message *envelope);

/* For an envelope that no handler will take. Most are dead letters. */
void covey_deliver_to_nobody(covey_context *context, const covey_message *envelope, covey_drop why);

/* Rounds of one message each, as in a chain of requests. They have nothing to route or sort. */

/* Runs up to `most` such rounds, and returns how many it ran. The last of them is still to be
 * judged, and to have its orders carried out. */
uint64_t covey_run_single_message_rounds(covey_runtime *runtime, uint64_t most);

#endif
