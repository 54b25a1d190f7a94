#include "tests/stress/jitter.h"

#include <sched.h>
#include <stdlib.h>
#include <unistd.h>
#include <zmq.h>

#include "tests/harness.h"

#define MOST_RUBBISH ((size_t)1 << 20)

static _Atomic uint64_t worker_frames;

/* No atomic is shared here, since that would hide races from ThreadSanitizer. */
static uint32_t roll(uint32_t sides)
{
    static _Thread_local uint64_t seed;
    seed = seed ? seed : (uint64_t)gettid();
    return draw_below(&seed, sides);
}

static void dawdle(void)
{
    uint32_t lot = roll(256);
    if (lot < 4)
        usleep(roll(200));
    else if (lot == 4)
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
    dawdle();
    return __real_zmq_msg_send(message, socket, flags);
}

int __wrap_zmq_msg_recv(zmq_msg_t *message, void *socket, int flags)
{
    dawdle();
    return __real_zmq_msg_recv(message, socket, flags);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static void *allocate(void *user, size_t size, size_t alignment)
{
    (void)user;
    dawdle();
    void *block = aligned_alloc(alignment, size);
    return block ? memset(block, (int)roll(256), size < MOST_RUBBISH ? size : MOST_RUBBISH) : NULL;
}

static void release(void *user, void *block)
{
    (void)user;
    free(block);
}

covey_allocator noisy_allocator(void)
{
    return (covey_allocator){allocate, release, NULL};
}

uint64_t frames_from_workers(void)
{
    return worker_frames;
}
