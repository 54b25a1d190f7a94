#include "sim/cli/sweep/mpi.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "sim/cli/format/number.h"
#include "sim/cli/signals.h"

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
        (void)snprintf(path, PATH_MAX, "%s%s/" WIRE_MODULE, places[i][0], places[i][1]);
        if (access(path, F_OK) == 0)
            return true;
    }
    return false;
}

static exit_status load_and_join(cluster *cluster, const char *path)
{
    /* Open MPI's own plugins look for its symbols among the global ones. */
    void *module = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
    const wire *wire = module ? dlsym(module, WIRE_SYMBOL) : NULL;
    if (!wire)
        return complain(STATUS_FAILED, "cannot load MPI: %s", dlerror());
    sigset_t before = interrupts_block();
    bool is_usable = wire->join(&cluster->rank, &cluster->ranks);
    interrupts_unblock(&before);
    if (!is_usable)
        return complain(STATUS_FAILED, "this MPI was built without support for threads");
    cluster->wire = wire;
    return STATUS_DONE;
}

static void go_alone(cluster *cluster)
{
    cluster->wire->leave();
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
                   : complain(
                         STATUS_BAD_INPUT,
                         "this covey was built without MPI, so its ranks cannot share a sweep; "
                         "install libopenmpi-dev and build it with --with-mpi, or use --shard");
    exit_status status = load_and_join(cluster, path);
    if (status != STATUS_DONE)
        return status;
    int ranks = cluster->ranks;
    bool is_whole_job = tasks == UNKNOWN_SIZE || tasks == ranks;
    if (ranks > 1 && is_whole_job && cluster->wire->all_have(shard.index) &&
        cluster->wire->all_have(shard.count))
        return STATUS_DONE;
    go_alone(cluster);
    if (is_whole_job || shard.count)
        return STATUS_DONE;
    return complain(
        STATUS_BAD_INPUT,
        "the launcher started %ld tasks, but MPI has %d rank%s; use the launcher of the "
        "MPI that covey was built with, or give each task its own --shard and --out",
        tasks, ranks, plural((uint64_t)ranks));
}

void cluster_leave(cluster *cluster)
{
    if (!cluster->wire)
        return;
    for (int rank = 1; cluster->rank == 0 && !cluster->is_briefed && rank < cluster->ranks; rank++)
        cluster->wire->send((letter){.rank = rank, .tag = TAG_DISMISSED});
    cluster->wire->leave();
}

void cluster_pause(void)
{
    nanosleep(&(struct timespec){.tv_nsec = (long)(CLUSTER_POLL_SECONDS * 1e9)}, NULL);
}

/* ---- Rank 0 ---- */

void cluster_brief(cluster *cluster, const setup *setup)
{
    char *plan = cluster->wire ? json_dumps(setup->plan.document, JSON_COMPACT) : NULL;
    cluster->is_briefed = plan != NULL;
    for (int rank = 1; plan && rank < cluster->ranks; rank++, cluster->working++) {
        cluster->wire->send(
            (letter){rank, TAG_SCENARIO, setup->scenario.data, setup->scenario.size});
        cluster->wire->send((letter){rank, TAG_PLAN, plan, strlen(plan)});
    }
    free(plan);
}

/* Takes over the letter's data. */
static void take_result(letter letter, const plan *plan, dealer dealer)
{
    uint64_t run = UINT64_MAX;
    char *body = letter.data;
    if (letter.size >= sizeof run)
        memcpy(&run, body, sizeof run);
    if (run < plan->run_count && letter.tag == TAG_ROW &&
        letter.size == sizeof run + row_size(plan)) {
        dealer.give(dealer.self, (size_t)run, memmove(body, body + sizeof run, row_size(plan)),
                    NULL);
        return;
    }
    if (run < plan->run_count && letter.tag == TAG_FAILURE)
        dealer.give(dealer.self, (size_t)run, NULL, body + sizeof run);
    free(body);
}

void cluster_serve(cluster *cluster, const plan *plan, dealer dealer)
{
    for (letter received; cluster->working > 0 && cluster->wire->receive(&received);) {
        if (received.tag == TAG_ASK) {
            size_t run = 0;
            bool is_dealt = dealer.take(dealer.self, &run);
            cluster->wire->send((letter){received.rank, TAG_RUN, &(uint64_t){run},
                                         is_dealt ? sizeof(uint64_t) : 0});
        }
        cluster->working -= received.tag == TAG_GONE;
        take_result(received, plan, dealer);
    }
}

/* ---- The others ---- */

typedef struct outpost {
    const wire *wire;
    pthread_mutex_t lock; /* over the wire */
    setup setup;
} outpost;

static letter await_letter(const wire *wire)
{
    letter letter;
    while (!wire->receive(&letter))
        cluster_pause();
    return letter;
}

static bool ask(void *self, size_t *run)
{
    outpost *outpost = self;
    pthread_mutex_lock(&outpost->lock);
    outpost->wire->send((letter){.tag = TAG_ASK});
    letter answer = await_letter(outpost->wire);
    pthread_mutex_unlock(&outpost->lock);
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
        pthread_mutex_lock(&outpost->lock);
        outpost->wire->send(
            (letter){0, row ? TAG_ROW : TAG_FAILURE, data, sizeof(uint64_t) + size});
        pthread_mutex_unlock(&outpost->lock);
    }
    free(data);
    free(row);
}

static exit_status work_to_plan(outpost *outpost, size_t hands)
{
    letter plan = await_letter(outpost->wire);
    bool is_sound = plan_adopt(&outpost->setup.plan, json_loadb(plan.data, plan.size, 0, NULL));
    free(plan.data);
    if (!is_sound)
        return complain(STATUS_FAILED, "cannot read the plan that rank 0 sent");
    exit_status status = setup_read_plugins(&outpost->setup);
    if (status != STATUS_DONE)
        return status;
    interrupts_defer();
    crew *crew = crew_start(&outpost->setup, (dealer){outpost, ask, report}, hands, 1);
    status = crew ? STATUS_DONE : STATUS_FAILED;
    crew_end(crew);
    return status;
}

exit_status cluster_work(cluster *cluster, const request *request, size_t hands)
{
    letter first = await_letter(cluster->wire);
    exit_status status = STATUS_DONE;
    if (first.tag == TAG_SCENARIO) {
        outpost outpost = {cluster->wire,
                           PTHREAD_MUTEX_INITIALIZER,
                           {.request = request, .scenario = {first.data, first.size, 0}}};
        status = work_to_plan(&outpost, hands);
        plan_release(&outpost.setup.plan);
        cluster->wire->send((letter){.tag = TAG_GONE});
    }
    free(first.data);
    return status;
}
