/* The module covey-mpi.so, which is the only part of covey that calls MPI. */
#include "sim/cli/sweep/mpi_module.h"

#include <limits.h>
#include <mpi.h>
#include <stdlib.h>

static bool join(int *rank, int *ranks)
{
    int provided = MPI_THREAD_SINGLE;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, rank);
    MPI_Comm_size(MPI_COMM_WORLD, ranks);
    if (provided < MPI_THREAD_SERIALIZED)
        MPI_Finalize();
    return provided >= MPI_THREAD_SERIALIZED;
}

static void leave(void)
{
    MPI_Finalize();
}

static bool all_have(uint64_t value)
{
    uint64_t in_any = 0, in_all = 0;
    MPI_Allreduce(&value, &in_any, 1, MPI_UINT64_T, MPI_BOR, MPI_COMM_WORLD);
    MPI_Allreduce(&value, &in_all, 1, MPI_UINT64_T, MPI_BAND, MPI_COMM_WORLD);
    return in_any == in_all;
}

static void send_message(rank_message message)
{
    if (message.size > INT_MAX)
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    MPI_Send(message.data, (int)message.size, MPI_BYTE, message.rank, message.tag, MPI_COMM_WORLD);
}

static bool receive_message(rank_message *message)
{
    int has_come = 0, size = 0;
    MPI_Status status;
    /* Open MPI checks for a message before it makes progress, so one that has just arrived takes
     * two probes. */
    for (int look = 0; look < 2 && !has_come; look++)
        MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &has_come, &status);
    if (!has_come)
        return false;
    MPI_Get_count(&status, MPI_BYTE, &size);
    *message = (struct rank_message){status.MPI_SOURCE, status.MPI_TAG, calloc((size_t)size + 1, 1),
                                     (size_t)size};
    if (!message->data)
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    MPI_Recv(message->data, size, MPI_BYTE, message->rank, message->tag, MPI_COMM_WORLD,
             MPI_STATUS_IGNORE);
    return true;
}

__attribute__((visibility("default")))
const mpi_functions covey_wire_2 = {join, leave, all_have, send_message, receive_message};
