/* Puts the round's mail for one page, one service or the host in canonical order, and delivers it.
 */
#ifndef COVEY_RUNTIME_MAIL_SORT_PILE_H
#define COVEY_RUNTIME_MAIL_SORT_PILE_H

#include "runtime/runtime.h"

/* Stands in a pile for envelopes that lie end to end in a batch, and are all single messages to one
 * page, in order of both sender and receiver. */
typedef struct covey_train {
    covey_message envelope; /* with the ids of the first, and covey_train_type */
    covey_batch cars;
} covey_train;

extern const covey_layout covey_train_type;

/* Each sender's envelopes must be in the order of sending. It is quickest if the senders ascend. */
void covey_deliver_pile(covey_context *context, covey_pile *pile,
                        const covey_message *const *envelopes, size_t count, bool meets_network);

#endif
