/* The fuzz targets. engine.c runs one under libFuzzer, and corpus.c replays what that has found.
 *
 * A target aborts if covey breaks a promise, and leaves memory errors to the sanitizers. */
#ifndef COVEY_TESTS_FUZZ_FUZZ_H
#define COVEY_TESTS_FUZZ_FUZZ_H

#include <covey/covey.h>

#include "tests/harness.h"

typedef struct input {
    const unsigned char *bytes;
    size_t size;
} input;

/* An input that is being changed in place. */
typedef struct mutant {
    unsigned char *bytes;
    size_t size, room;
    uint64_t seed;
    /* libFuzzer's own mutation, which returns the new size. */
    size_t (*shuffle)(unsigned char *bytes, size_t size, size_t room);
} mutant;

typedef struct target {
    const char *name;
    void (*run)(input given, const covey_allocator *allocator);
    void (*mutate)(mutant *next);
} target;

#define TARGET_COUNT 7
extern const target *const targets[TARGET_COUNT];
extern const target scenario_target, csv_target, map_target, scen_target, trace_target,
    snapshot_target, serve_target;

/* Both work in the sandbox. Running also checks that all memory was given back. */
void run_target(const target *which, input given);
void mutate_for(const target *which, mutant *next);

#define EXPECT(promise) ((promise) ? (void)0 : report_breach(#promise, __FILE__, __LINE__))
_Noreturn void report_breach(const char *promise, const char *file, int line);

/* True for COVEY_OK. Anything else must come with a message that is safe to print. */
bool succeeded(covey_status status, const covey_error *error);

/* ---- Taking an input apart ---- */

static inline input text_of(const char *text)
{
    return (input){(const unsigned char *)text, strlen(text)};
}

/* 0 once there are none. */
unsigned take_byte(input *given);
/* What comes before the next `mark`, which is dropped; or all that is left. */
input take_part(input *given, const char *mark);

/* Puts bytes in place of `length` others, unless there is no room. */
void splice_mutant(mutant *next, size_t start, size_t length, input bytes);

/* A mutation for text, which often leaves it well formed but with another number or word. */
void mutate_text(mutant *next);

#endif
