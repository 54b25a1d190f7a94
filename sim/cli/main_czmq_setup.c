#include "sim/cli/main_czmq_setup.h"

#include <czmq.h>

#define PREFIX "ZSYS_"

/* They were meant for another program. Some would have czmq abort, or open a socket for its log. */
static void forget_settings(void)
{
    for (char **entry = environ; entry && *entry;) {
        char name[64];
        bool is_setting = strncmp(*entry, PREFIX, strlen(PREFIX)) == 0 &&
                          sscanf(*entry, "%63[^=]", name) == 1 && getenv(name);
        /* Removing one moves the rest. */
        entry = is_setting && unsetenv(name) == 0 ? environ : entry + 1;
    }
}

void czmq_set_up(size_t io_threads)
{
    forget_settings();
    /* It would otherwise take over interrupts, and write its log to standard output. */
    zsys_handler_set(NULL);
    zsys_set_logstream(stderr);
    zsys_set_io_threads(io_threads);
}
