/* A sweep under mpirun. Rank 0 keeps the board and has a crew of its own. Each other rank has only
 * a crew, whose threads ask rank 0 for a run whenever they come free.
 *
 *   rank 0 sends   the scenario and then the plan, or else "dismissed"; a run, or none, when asked
 *   a rank sends   "ask"; a run's number and then its row, or its failure; last "gone" */
#ifndef COVEY_SIM_CLI_SWEEP_MPI_H
#define COVEY_SIM_CLI_SWEEP_MPI_H

#include "sim/cli/sweep/mpi_module.h"
#include "sim/cli/sweep/workers.h"

typedef struct cluster {
    const mpi_functions *mpi_functions; /* NULL if the process is alone */
    int rank, ranks;
    bool has_sent_plan;
    int working; /* how many other ranks have yet to go */
} cluster;

/* Joins the other ranks, if this process was started as one of several. It stays alone if it has a
 * `shard`, unless mpirun has given every rank the same one. */
exit_status cluster_join(cluster *cluster, shard shard);
void cluster_leave(cluster *cluster);

/* For rank 0. Serving answers the letters that have come, and does not wait for more. */
void cluster_send_plan(cluster *cluster, const setup *setup);
void cluster_serve(cluster *cluster, const plan *plan, run_source run_source);

/* All that another rank does. */
exit_status cluster_work(cluster *cluster, const args *args, size_t worker_count);

/* MPI's own waiting would keep a core busy, so ranks look for letters this often instead. */
#define CLUSTER_POLL_SECONDS 0.0003
void cluster_pause(void);

#endif
