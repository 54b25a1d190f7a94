/* Random pauses around ZeroMQ calls, and an allocator that returns dirty memory. */
#include "tests/stress/jitter.h"

#include <sched.h>
#include <stdlib.h>
#include <unistd.h>
#include <zmq.h>

#include "tests/harness.h"

#define MOST_GARBAGE ((size_t)1 << 20)

static _Atomic uint64_t worker_frames;

/* The threads share no atomic here, since that would hide races from ThreadSanitizer. */
static uint32_t roll(uint32_t sides)
{
    static _Thread_local uint64_t seed;
    seed = seed ? seed : (uint64_t)gettid();
    return draw_below(&seed, sides);
}

static void maybe_pause(void)
{
    uint32_t choice = roll(256);
    if (choice < 4)
        usleep(roll(200));
    else if (choice == 4)
        sched_yield();
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
int __real_zmq_msg_send(zmq_msg_t *message, void *socket, int flags);
int __real_zmq_msg_recv(zmq_msg_t *message, void *socket, int flags);

int __wrap_zmq_msg_send(zmq_msg_t *message, void *socket, int flags)
{
    static _Thread_local pid_t thread, process;
    if (!thread)
        thread = gettid(), process = getpid();
    if (thread != process)
        atomic_fetch_add_explicit(&worker_frames, 1, memory_order_relaxed);
    maybe_pause();
    return __real_zmq_msg_send(message, socket, flags);
}

int __wrap_zmq_msg_recv(zmq_msg_t *message, void *socket, int flags)
{
    maybe_pause();
    return __real_zmq_msg_recv(message, socket, flags);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static void *allocate(void *user, size_t size, size_t alignment)
{
    (void)user;
    maybe_pause();
    void *block = aligned_alloc(alignment, size);
    return block ? memset(block, (int)roll(256), size < MOST_GARBAGE ? size : MOST_GARBAGE) : NULL;
}

static void release(void *user, void *block)
{
    (void)user;
    free(block);
}

covey_allocator jitter_allocator(void)
{
    return (covey_allocator){allocate, release, NULL};
}

uint64_t frames_from_workers(void)
{
    return worker_frames;
}
