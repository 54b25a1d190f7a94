/* Upsets the timing of a world's threads, and what it finds in fresh memory. Neither may show.
 *
 * The linker sends the library's calls of zmq_msg_send and zmq_msg_recv through here, so threads
 * are held up as they start on a round, as they hand over mail, and around a pool's requests. */
#ifndef COVEY_TESTS_STRESS_JITTER_H
#define COVEY_TESTS_STRESS_JITTER_H

#include <covey/base.h>

/* Fills each block with rubbish, and sometimes dawdles. */
covey_allocator noisy_allocator(void);

/* How many frames have been sent by threads other than the main one. */
uint64_t frames_from_workers(void);

#endif
