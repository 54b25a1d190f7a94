/* What the writer and the reader both ask of the system. */
#ifndef COVEY_SIM_TRACE_MCAP_MCAP_FILE_H
#define COVEY_SIM_TRACE_MCAP_MCAP_FILE_H

#include <stddef.h>

/* Returns errno, or 0. It waits for a full pipe, and raises no signal. */
int covey_mcap_write_all(int file, const void *data, size_t size);

/* A file in TMPDIR that has no name, and so goes when it is closed; or -1, with errno. */
int covey_mcap_temporary_file(void);

#endif
