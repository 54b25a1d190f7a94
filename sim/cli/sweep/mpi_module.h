/* All that a sweep needs of MPI. The module covey-mpi.so provides it, and is loaded only under
 * mpirun, so that nothing else needs MPI or pays for it. One thread at a time may call it. An error
 * in MPI ends the whole job. */
#ifndef COVEY_SIM_CLI_SWEEP_MPI_MODULE_H
#define COVEY_SIM_CLI_SWEEP_MPI_MODULE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct rank_message {
    int rank, tag;
    void *data; /* a received one has a NUL after it, and is to be freed with free */
    size_t size;
} rank_message;

typedef struct mpi_functions {
    /* False if this MPI cannot be used by several threads in turn. */
    bool (*join)(int *rank, int *ranks);
    void (*leave)(void);
    /* Whether every rank has this value. All of them must ask. */
    bool (*all_have)(uint64_t value);
    void (*send)(rank_message rank_message);
    /* Takes a letter from any rank if one has come, and does not wait. */
    bool (*receive)(rank_message *rank_message);
} mpi_functions;

#define COVEY_MPI_MODULE "covey-mpi.so"
#define COVEY_MPI_SYMBOL "covey_wire_2"

#endif
