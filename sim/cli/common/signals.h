/* SIGINT, SIGTERM and SIGHUP. */
#ifndef COVEY_SIM_CLI_COMMON_SIGNALS_H
#define COVEY_SIM_CLI_COMMON_SIGNALS_H

#include <signal.h>
#include <stdbool.h>

/* From now on an interrupt ends the process at once, and a closed pipe or a limit on file size is
 * an error from write instead of a signal. An abort for want of memory or descriptors is status 1.
 */
void signals_install(void);

/* From now on there are outputs to close, so an interrupt is only noted. Another, a second or more
 * later, still ends the process: an output may be stuck behind a reader that has stopped. */
void signals_defer(void);
bool is_interrupted(void);

/* Keeps interrupts from this thread, and for good from any that it starts meanwhile. */
sigset_t signals_block(void);
void signals_unblock(const sigset_t *before);

#endif
