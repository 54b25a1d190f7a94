/* Disturbs the timing of a world's threads, and the contents of fresh memory. Neither may change a
 * result.
 *
 * The linker redirects the library's calls of zmq_msg_send and zmq_msg_recv to jitter.c. So threads
 * are delayed as they start a round, as they hand over mail, and around a pool's requests. */
#ifndef COVEY_TESTS_STRESS_JITTER_H
#define COVEY_TESTS_STRESS_JITTER_H

#include <covey/base.h>

/* Returns an allocator that fills each block with garbage, and sometimes pauses. */
covey_allocator jitter_allocator(void);

/* Returns how many frames have been sent by threads other than the main one. */
uint64_t frames_from_workers(void);

#endif
