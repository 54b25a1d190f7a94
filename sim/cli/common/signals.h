/* Handles signals. An interrupt is any of SIGINT, SIGTERM and SIGHUP. */
#ifndef COVEY_SIM_CLI_COMMON_SIGNALS_H
#define COVEY_SIM_CLI_COMMON_SIGNALS_H

#include <signal.h>
#include <stdbool.h>

/* Installs the handlers. An interrupt then ends the process at once. A closed pipe or a limit on
 * file size makes write() fail instead of raising a signal, and an abort for lack of memory or
 * descriptors exits with status 1. */
void signals_install(void);

/* After this, an interrupt only makes is_interrupted() true, so that outputs can be closed first. A
 * second interrupt, a second or more later, still ends the process, because an output may be stuck
 * behind a reader that has stopped. */
void signals_defer(void);
bool is_interrupted(void);

/* Blocks interrupts on this thread, and returns the earlier mask. Any thread that is started
 * meanwhile keeps them blocked for good. */
sigset_t signals_block(void);
void signals_unblock(const sigset_t *before);

#endif
