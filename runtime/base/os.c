/* Threads, locks, time and memory on POSIX systems. */
#include "runtime/base/os.h"

#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define SECOND 1000000000
#define LOWER_PRIORITY_BY 10

/* ---- Threads ---- */

int covey_thread_start(covey_thread *thread, void *(*run)(void *), void *argument)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int cause = pthread_create(thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return cause;
}

void covey_thread_join(covey_thread thread)
{
    pthread_join(thread, NULL);
}

/* Forbidding the caller's core for a moment is enough to move the thread. */
void covey_thread_move_away(covey_thread thread)
{
#if defined(__linux__) && defined(CPU_COUNT)
    cpu_set_t allowed;
    int here = sched_getcpu();
    if (here < 0 || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return;
    cpu_set_t others = allowed;
    CPU_CLR((size_t)here, &others);
    if (CPU_COUNT(&others) && pthread_setaffinity_np(thread, sizeof others, &others) == 0)
        (void)pthread_setaffinity_np(thread, sizeof allowed, &allowed);
#else
    (void)thread;
#endif
}

void covey_thread_yield(void)
{
    sched_yield();
}

void covey_thread_lower_priority(void)
{
#ifdef __linux__ /* Elsewhere, nice() would affect the whole process. */
    (void)!nice(LOWER_PRIORITY_BY);
#endif
}

uint32_t covey_processors(void)
{
    long count = sysconf(_SC_NPROCESSORS_ONLN);
#ifdef CPU_COUNT
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        count = CPU_COUNT(&allowed);
#endif
    return count > 1 ? (uint32_t)count : 1;
}

int64_t covey_process_id(void)
{
    return getpid();
}

/* ---- Time ---- */

static struct timespec timespec_of(uint64_t nanoseconds)
{
    return (struct timespec){.tv_sec = (time_t)(nanoseconds / SECOND),
                             .tv_nsec = (long)(nanoseconds % SECOND)};
}

uint64_t covey_nanoseconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * SECOND + (uint64_t)now.tv_nsec;
}

void covey_sleep(uint64_t nanoseconds)
{
    struct timespec length = timespec_of(nanoseconds);
    (void)nanosleep(&length, NULL);
}

/* ---- Locks ---- */

void covey_mutex_init(covey_mutex *mutex)
{
    pthread_mutex_init(mutex, NULL);
}

void covey_mutex_clear(covey_mutex *mutex)
{
    pthread_mutex_destroy(mutex);
}

void covey_mutex_lock(covey_mutex *mutex)
{
    pthread_mutex_lock(mutex);
}

bool covey_mutex_try_lock(covey_mutex *mutex)
{
    return pthread_mutex_trylock(mutex) == 0;
}

void covey_mutex_unlock(covey_mutex *mutex)
{
    pthread_mutex_unlock(mutex);
}

void covey_condition_init(covey_condition *condition)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &attributes);
    pthread_condattr_destroy(&attributes);
}

void covey_condition_clear(covey_condition *condition)
{
    pthread_cond_destroy(condition);
}

void covey_condition_wait(covey_condition *condition, covey_mutex *mutex)
{
    pthread_cond_wait(condition, mutex);
}

bool covey_condition_wait_until(covey_condition *condition, covey_mutex *mutex, uint64_t deadline)
{
    struct timespec until = timespec_of(deadline);
    return pthread_cond_timedwait(condition, mutex, &until) == 0;
}

void covey_condition_wake_all(covey_condition *condition)
{
    pthread_cond_broadcast(condition);
}

/* ---- Memory ---- */

void *covey_os_allocate(size_t size)
{
    if (size < COVEY_HUGE_PAGE)
        return aligned_alloc(COVEY_CACHE_LINE, size);
    void *block;
    if (posix_memalign(&block, COVEY_HUGE_PAGE, size) != 0)
        return NULL;
#ifdef MADV_HUGEPAGE
    (void)madvise(block, size - size % COVEY_HUGE_PAGE, MADV_HUGEPAGE);
#endif
    return block;
}

void covey_os_free(void *block)
{
    free(block);
}

void *covey_os_map(size_t size)
{
    void *block = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return block == MAP_FAILED ? NULL : block;
}

void covey_os_unmap(void *block, size_t size)
{
    if (block)
        (void)munmap(block, size);
}
