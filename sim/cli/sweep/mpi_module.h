/* The interface to covey-mpi.so, a module that wraps the MPI calls that a sweep needs.
 *
 * The module is loaded only under an MPI launcher, so that covey otherwise runs without MPI. Only
 * one thread at a time may call it. An error in MPI ends the whole job. */
#ifndef COVEY_SIM_CLI_SWEEP_MPI_MODULE_H
#define COVEY_SIM_CLI_SWEEP_MPI_MODULE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct rank_message {
    int rank, tag;
    void *data; /* when received, it has a NUL after it and must be freed with free() */
    size_t size;
} rank_message;

typedef struct mpi_functions {
    /* Returns false if this MPI cannot be used by several threads in turn. */
    bool (*join)(int *rank, int *ranks);
    void (*leave)(void);
    /* Returns whether every rank has the same value. All the ranks must call it. */
    bool (*all_have)(uint64_t value);
    void (*send)(rank_message message);
    /* Receives a message from any rank if one has arrived, and does not wait. */
    bool (*receive)(rank_message *message);
} mpi_functions;

#define COVEY_MPI_MODULE "covey-mpi.so"
/* The module's table of functions. Its name has a version, which must change whenever the table
 * does. */
#define COVEY_MPI_SYMBOL "covey_wire_2"

#endif
