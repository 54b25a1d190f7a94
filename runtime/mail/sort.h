/* A shard's part in a round: it collects its mail, puts it in order and delivers it. */
#ifndef COVEY_RUNTIME_MAIL_SORT_H
#define COVEY_RUNTIME_MAIL_SORT_H

#include <stdint.h>

/* This is a covey_task, whose argument is the runtime. */
void covey_deliver_mail(void *runtime, uint32_t shard);

#endif
