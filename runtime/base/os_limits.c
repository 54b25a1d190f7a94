/* Whether the process has room for more threads and descriptors. */
#include <covey/system.h>

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <unistd.h>

#define MOST_THREADS 256
#define MOST_DESCRIPTORS 1024
/* What a context of libzmq's takes, and what each socket with its pipes does, with some to spare.
 */
#define BYTES_TO_START ((size_t)2 << 20)
#define BYTES_PER_DESCRIPTOR ((size_t)32 << 10)
#define BYTES_PER_PAIR ((size_t)12 << 10)
#define MOST_YIELDS 10000

static bool has_descriptors(uint32_t needed)
{
    int held[MOST_DESCRIPTORS];
    uint32_t count = 0;
    while (count < needed && (held[count] = eventfd(0, EFD_CLOEXEC)) >= 0)
        count++;
    for (uint32_t i = 0; i < count; i++)
        close(held[i]);
    return count == needed;
}

/* Each of a mesh's sockets may be joined to half of the others. No page is touched. */
static bool has_memory(size_t descriptors)
{
    size_t size = BYTES_TO_START + descriptors * BYTES_PER_DESCRIPTOR +
                  descriptors * descriptors / 2 * BYTES_PER_PAIR;
    void *block = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return block != MAP_FAILED && munmap(block, size) == 0;
}

typedef struct stand_in {
    pthread_t thread;
    pid_t id;
    sem_t *dismissal;
} stand_in;

static void *stand(void *argument)
{
    stand_in *self = argument;
    self->id = gettid();
    while (sem_wait(self->dismissal) != 0 && errno == EINTR)
        continue;
    return NULL;
}

/* A thread counts against the limits for a moment after it has been joined. */
static void see_off(const stand_in *leaver)
{
    pthread_join(leaver->thread, NULL);
    for (int yields = 0; yields < MOST_YIELDS && tgkill(getpid(), leaver->id, 0) == 0; yields++)
        sched_yield();
}

/* The memory is asked for while the threads' stacks are held. */
static covey_status check_threads(uint32_t needed, uint32_t descriptors, covey_error *error)
{
    stand_in all[MOST_THREADS];
    sem_t dismissal;
    sem_init(&dismissal, 0, 0);
    sigset_t every_signal, before;
    sigfillset(&every_signal);
    pthread_sigmask(SIG_SETMASK, &every_signal, &before);
    uint32_t count = 0;
    for (; count < needed; count++) {
        all[count].dismissal = &dismissal;
        if (pthread_create(&all[count].thread, NULL, stand, &all[count]) != 0)
            break;
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    bool fits = has_memory(descriptors);
    for (uint32_t i = 0; i < count; i++)
        sem_post(&dismissal);
    for (uint32_t i = 0; i < count; i++)
        see_off(&all[i]);
    sem_destroy(&dismissal);
    if (count < needed)
        return covey_error_set(error, COVEY_ERROR_SYSTEM,
                               "no more threads can be started; raise the limit on processes "
                               "(ulimit -u) or on memory (ulimit -v), or ask for fewer threads");
    return fits ? COVEY_OK : covey_error_set(error, COVEY_ERROR_MEMORY, "out of memory");
}

covey_status covey_check_room(uint32_t threads, uint32_t descriptors, covey_error *error)
{
    if (threads > MOST_THREADS || descriptors > MOST_DESCRIPTORS)
        return covey_error_set(error, COVEY_ERROR_ARGUMENT,
                               "room can be checked for at most %d threads and %d descriptors",
                               MOST_THREADS, MOST_DESCRIPTORS);
    if (!has_descriptors(descriptors))
        return covey_error_set(error, COVEY_ERROR_SYSTEM,
                               "%u more file descriptors are needed than are in use; raise the "
                               "limit (ulimit -n) or ask for fewer threads",
                               descriptors);
    return check_threads(threads, descriptors, error);
}
