/* What the files of the simulated network share among themselves. */
#ifndef COVEY_RUNTIME_NETWORK_IN_FLIGHT_H
#define COVEY_RUNTIME_NETWORK_IN_FLIGHT_H

#include "runtime/network/network.h"

/* Returns the conditions for mail with this sender, receiver and type, or NULL. Conditions for its
 * own type take priority over those for every type. */
const covey_network *covey_net_find(const covey_net_state *net, covey_id from, covey_id to,
                                    const covey_layout *type);

/* The next three act on `count` of a view's messages. `picks` has their indexes, ascending. */

/* Copies the messages into an envelope that lasts for the round. Its type is NULL after a
 * failure. */
covey_message covey_net_copy(covey_context *context, const covey_mail_view *view,
                             const uint16_t *picks, uint32_t count);
/* Counts the messages as lost, and shows them to any tap. */
void covey_net_lose(covey_context *context, const covey_mail_view *view, const uint16_t *picks,
                    uint32_t count);
/* Keeps the messages in the shard until `due`. Returns false if memory ran out. */
bool covey_net_delay(covey_context *context, const covey_mail_view *view, const uint16_t *picks,
                     uint32_t count, covey_moment due, uint64_t serial);

#endif
