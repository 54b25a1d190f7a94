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

#endif
