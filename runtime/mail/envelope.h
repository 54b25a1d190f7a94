/* The forms that mail takes in a batch, and the sorts that put it in canonical order.
 *
 * An envelope is a covey_message. Its `to` may be a group. Or its type is covey_bundle_type, and it
 * stands for many messages between one id and the actors of one page. */
#ifndef COVEY_RUNTIME_MAIL_ENVELOPE_H
#define COVEY_RUNTIME_MAIL_ENVELOPE_H

#include "runtime/id.h"

extern const covey_layout covey_bundle_type;

typedef struct covey_bundle {
    const covey_layout *type;
    const void *messages;
    const uint16_t *offsets; /* ascending, from the start of the page */
    uint32_t count;
    bool from_many; /* the envelope's `from` is the page; otherwise its `to` is */
    bool same;      /* there is one message for them all */
} covey_bundle;

/* NULL for an envelope that holds one message. */
static inline const covey_bundle *covey_bundle_in(const covey_message *envelope)
{
    return envelope->type == &covey_bundle_type ? envelope->data : NULL;
}

/* How many messages the envelopes hold. */
size_t covey_envelopes_count(const covey_message *envelopes, size_t count);
/* Writes those messages out one by one. */
void covey_envelopes_expand(const covey_message *envelopes, size_t count, covey_message *messages);

/* The sorts are stable, and need `spare` room for as many messages again. */

/* By the bits of the sender's id that are in `mask`. It is linear when they are in order. */
void covey_sort_by_sender(covey_message *messages, size_t count, covey_id mask,
                          covey_message *spare);
/* By receiver, for the receivers of one page. */
void covey_sort_by_lane(covey_message *messages, size_t count, covey_message *spare);
/* The same for messages that lie anywhere, which are copied to `sorted`. */
void covey_gather_by_lane(const covey_message *const *messages, size_t count,
                          covey_message *sorted);

#endif
