/* czmq, which has one set of settings for the process, and aborts or hangs when it is refused
 * anything. Try covey_check_room before it. */
#ifndef COVEY_SIM_CLI_MAIN_CZMQ_SETUP_H
#define COVEY_SIM_CLI_MAIN_CZMQ_SETUP_H

#include <stddef.h>

/* Call it once, before any other use of czmq, and with interrupts blocked. */
void czmq_set_up(size_t io_threads);

#endif
