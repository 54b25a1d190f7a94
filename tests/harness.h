/* What every test program shares: running its subjects, seeded draws and a watched allocator. */
#ifndef COVEY_TESTS_HARNESS_H
#define COVEY_TESTS_HARNESS_H

#include <covey/runtime.h>

#include <check.h>
#include <stdatomic.h>
#include <string.h>

typedef struct subject {
    const char *name;
    void (*add)(TCase *tests);
} subject;

/* Runs them all, printing TAP, and returns the exit status. `set_up` and `tear_down` may be NULL.
 */
int run_subjects(const char *name, const subject *subjects, size_t count, void (*set_up)(void),
                 void (*tear_down)(void));

/* A generator of the tests' own, so that their inputs owe nothing to the code under test. */
uint32_t draw_below(uint64_t *seed, uint32_t bound);
double draw_between(uint64_t *seed, double low, double high);

/* Counts what passes through it, and refuses allocation number `fail_at` if that is not 0. */
typedef struct watched_memory {
    atomic_size_t calls, bytes, live;
    size_t fail_at;
} watched_memory;

covey_allocator watch_memory(watched_memory *memory);

/* With more than one thread, every round is shared among them, however small. */
covey_runtime *new_runtime(uint32_t threads);

#define MUST(runtime, call)                                                                        \
    ck_assert_msg((call) == COVEY_OK, "%s: %s", #call, covey_runtime_error(runtime)->message)

#define assert_contains(text, part)                                                                \
    ck_assert_msg(strstr(text, part), "\"%.1500s\" lacks \"%s\"", text, part)

/* The thread counts that results must not depend on. */
extern const uint32_t thread_counts[4];

#endif
