#include "sim/cli/sweep/mpi.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/base/os.h"
#include "sim/cli/common/number.h"
#include "sim/cli/common/signals.h"

#ifndef COVEY_MODULE_FOLDER
#define COVEY_MODULE_FOLDER "/usr/local/lib/covey"
#endif

enum {
    TAG_SCENARIO,
    TAG_PLAN,
    TAG_DISMISSED,
    TAG_RUN,
    TAG_ASK,
    TAG_ROW,
    TAG_FAILURE,
    TAG_GONE
};

/* ---- Joining ---- */

#define UNKNOWN_SIZE 0

/* How many tasks the launcher has started: Open MPI's mpirun, one that speaks PMI such as MPICH's
 * mpiexec, or one that speaks PMIx, which has no variable of its own for that. Slurm's variables do
 * not count alone, since a batch script and a plain srun have them too. */
static long launched_tasks(void)
{
    static const char *const names[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS",
                                        "SLURM_NTASKS"};
    bool has_pmix = getenv("PMIX_RANK") != NULL;
    for (size_t i = 0; i < (has_pmix ? COVEY_COUNT(names) : 2); i++) {
        const char *value = getenv(names[i]);
        long tasks = value ? strtol(value, NULL, 10) : 0;
        if (tasks > 0)
            return tasks;
    }
    return has_pmix ? UNKNOWN_SIZE : 1;
}

/* By Open MPI's, or by MPICH's. srun sets its MPI variables for programs of any kind. */
static bool is_under_mpirun(void)
{
    return getenv("OMPI_COMM_WORLD_SIZE") || getenv("MPI_LOCALNRANKS");
}

/* Where libtool leaves it in a build folder, where it is installed, and where that was to be. */
static bool find_module(char path[PATH_MAX])
{
    char folder[PATH_MAX / 2] = "";
    char *slash =
        readlink("/proc/self/exe", folder, sizeof folder - 1) > 0 ? strrchr(folder, '/') : NULL;
    if (slash)
        *slash = '\0';
    const char *const places[][2] = {
        {folder, "/.libs"}, {folder, "/../lib/covey"}, {COVEY_MODULE_FOLDER, ""}};
    for (size_t i = 0; i < COVEY_COUNT(places); i++) {
        (void)snprintf(path, PATH_MAX, "%s%s/" COVEY_MPI_MODULE, places[i][0], places[i][1]);
        if (access(path, F_OK) == 0)
            return true;
    }
    return false;
}

static exit_status load_and_join(cluster *cluster, const char *path)
{
    /* Open MPI's own plugins look for its symbols among the global ones. */
    void *module = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
    const mpi_functions *mpi_functions = module ? dlsym(module, COVEY_MPI_SYMBOL) : NULL;
    if (!mpi_functions)
        return report_error(STATUS_FAILED, "cannot load MPI: %s", dlerror());
    sigset_t before = signals_block();
    bool is_usable = mpi_functions->join(&cluster->rank, &cluster->ranks);
    signals_unblock(&before);
    if (!is_usable)
        return report_error(STATUS_FAILED, "this MPI was built without support for threads");
    cluster->mpi_functions = mpi_functions;
    return STATUS_DONE;
}

static void go_alone(cluster *cluster)
{
    cluster->mpi_functions->leave();
    *cluster = (struct cluster){.ranks = 1};
}

exit_status cluster_join(cluster *cluster, shard shard)
{
    *cluster = (struct cluster){.ranks = 1};
    long tasks = launched_tasks();
    if (tasks == 1 || (shard.count && !is_under_mpirun()))
        return STATUS_DONE;
    char path[PATH_MAX];
    if (!find_module(path))
        return shard.count
                   ? STATUS_DONE
                   : report_error(
                         STATUS_BAD_INPUT,
                         "this covey was built without MPI, so its ranks cannot share a sweep; "
                         "install libopenmpi-dev and build it with --with-mpi, or use --shard");
    exit_status status = load_and_join(cluster, path);
    if (status != STATUS_DONE)
        return status;
    int ranks = cluster->ranks;
    bool is_whole_job = tasks == UNKNOWN_SIZE || tasks == ranks;
    if (ranks > 1 && is_whole_job && cluster->mpi_functions->all_have(shard.index) &&
        cluster->mpi_functions->all_have(shard.count))
        return STATUS_DONE;
    go_alone(cluster);
    if (is_whole_job || shard.count)
        return STATUS_DONE;
    return report_error(
        STATUS_BAD_INPUT,
        "the launcher started %ld tasks, but MPI has %d rank%s; use the launcher of the "
        "MPI that covey was built with, or give each task its own --shard and --out",
        tasks, ranks, plural((uint64_t)ranks));
}

void cluster_leave(cluster *cluster)
{
    if (!cluster->mpi_functions)
        return;
    for (int rank = 1; cluster->rank == 0 && !cluster->has_sent_plan && rank < cluster->ranks;
         rank++)
        cluster->mpi_functions->send((rank_message){.rank = rank, .tag = TAG_DISMISSED});
    cluster->mpi_functions->leave();
}

void cluster_pause(void)
{
    covey_sleep((uint64_t)(CLUSTER_POLL_SECONDS * 1e9));
}

/* ---- Rank 0 ---- */

void cluster_send_plan(cluster *cluster, const setup *setup)
{
    covey_buffer text = cluster->mpi_functions ? plan_to_json(&setup->plan) : (covey_buffer){0};
    char *plan = text.size ? covey_buffer_text(&text) : NULL;
    cluster->has_sent_plan = plan != NULL;
    for (int rank = 1; plan && rank < cluster->ranks; rank++, cluster->working++) {
        cluster->mpi_functions->send(
            (rank_message){rank, TAG_SCENARIO, setup->scenario.data, setup->scenario.size});
        cluster->mpi_functions->send((rank_message){rank, TAG_PLAN, plan, text.size});
    }
    covey_buffer_clear(&text);
}

/* Takes over the letter's data. */
static void take_result(rank_message rank_message, const plan *plan, run_source run_source)
{
    uint64_t run = UINT64_MAX;
    char *body = rank_message.data;
    if (rank_message.size >= sizeof run)
        memcpy(&run, body, sizeof run);
    if (run < plan->run_count && rank_message.tag == TAG_ROW &&
        rank_message.size == sizeof run + row_size(plan)) {
        run_source.give(run_source.self, (size_t)run,
                        memmove(body, body + sizeof run, row_size(plan)), NULL);
        return;
    }
    if (run < plan->run_count && rank_message.tag == TAG_FAILURE)
        run_source.give(run_source.self, (size_t)run, NULL, body + sizeof run);
    free(body);
}

void cluster_serve(cluster *cluster, const plan *plan, run_source run_source)
{
    for (rank_message received;
         cluster->working > 0 && cluster->mpi_functions->receive(&received);) {
        if (received.tag == TAG_ASK) {
            size_t run = 0;
            bool is_dealt = run_source.take(run_source.self, &run);
            cluster->mpi_functions->send((rank_message){received.rank, TAG_RUN, &(uint64_t){run},
                                                        is_dealt ? sizeof(uint64_t) : 0});
        }
        cluster->working -= received.tag == TAG_GONE;
        take_result(received, plan, run_source);
    }
}

/* ---- The others ---- */

typedef struct outpost {
    const mpi_functions *mpi_functions;
    covey_mutex lock; /* over the wire */
    setup setup;
} outpost;

static rank_message await_letter(const mpi_functions *mpi_functions)
{
    rank_message rank_message;
    while (!mpi_functions->receive(&rank_message))
        cluster_pause();
    return rank_message;
}

static bool ask(void *self, size_t *run)
{
    outpost *outpost = self;
    covey_mutex_lock(&outpost->lock);
    outpost->mpi_functions->send((rank_message){.tag = TAG_ASK});
    rank_message answer = await_letter(outpost->mpi_functions);
    covey_mutex_unlock(&outpost->lock);
    uint64_t dealt = UINT64_MAX;
    if (answer.size == sizeof dealt)
        memcpy(&dealt, answer.data, sizeof dealt);
    free(answer.data);
    *run = (size_t)dealt;
    return dealt < outpost->setup.plan.run_count;
}

/* A result that cannot be sent leaves its run undone, which rank 0 reports. */
static void report(void *self, size_t run, row *row, const char *failure)
{
    outpost *outpost = self;
    size_t size = row ? row_size(&outpost->setup.plan) : strlen(failure);
    char *data = malloc(sizeof(uint64_t) + size);
    if (data) {
        memcpy(data, &(uint64_t){run}, sizeof(uint64_t));
        memcpy(data + sizeof(uint64_t), row ? (const void *)row : failure, size);
        covey_mutex_lock(&outpost->lock);
        outpost->mpi_functions->send(
            (rank_message){0, row ? TAG_ROW : TAG_FAILURE, data, sizeof(uint64_t) + size});
        covey_mutex_unlock(&outpost->lock);
    }
    free(data);
    free(row);
}

static exit_status work_to_plan(outpost *outpost, size_t worker_count)
{
    rank_message plan = await_letter(outpost->mpi_functions);
    bool is_sound = plan_adopt(&outpost->setup.plan, json_loadb(plan.data, plan.size, 0, NULL));
    free(plan.data);
    if (!is_sound)
        return report_error(STATUS_FAILED, "cannot read the plan that rank 0 sent");
    exit_status status = setup_read_plugins(&outpost->setup);
    if (status != STATUS_DONE)
        return status;
    signals_defer();
    workers *workers =
        workers_new(&outpost->setup, (run_source){outpost, ask, report}, worker_count, 1);
    status = workers ? STATUS_DONE : STATUS_FAILED;
    workers_destroy(workers);
    return status;
}

exit_status cluster_work(cluster *cluster, const args *args, size_t worker_count)
{
    rank_message first = await_letter(cluster->mpi_functions);
    exit_status status = STATUS_DONE;
    if (first.tag == TAG_SCENARIO) {
        outpost outpost = {cluster->mpi_functions,
                           COVEY_MUTEX_INIT,
                           {.args = args, .scenario = {first.data, first.size, 0}}};
        status = work_to_plan(&outpost, worker_count);
        plan_clear(&outpost.setup.plan);
        cluster->mpi_functions->send((rank_message){.tag = TAG_GONE});
    }
    free(first.data);
    return status;
}
