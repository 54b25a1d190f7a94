/* A shard's part in a round: it collects its batches, sorts them into a pile for each page or
 * service, and puts each pile in canonical order for delivery.
 *
 * Only pages that have mail are touched, so a round costs nothing for the actors that have none. */
#ifndef COVEY_RUNTIME_MAIL_SORT_H
#define COVEY_RUNTIME_MAIL_SORT_H

#include <stdint.h>

/* A covey_task, whose argument is the runtime. */
void covey_deliver_mail(void *runtime, uint32_t shard);

#endif
