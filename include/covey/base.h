/* What every part of covey shares: the version, errors and memory. */
#ifndef COVEY_BASE_H
#define COVEY_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__)
#define COVEY_API __attribute__((visibility("default")))
#define COVEY_PRINTF(text, first) __attribute__((format(printf, text, first)))
#else
#define COVEY_API
#define COVEY_PRINTF(text, first)
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* The library's version, such as "0.1.0". */
COVEY_API const char *covey_version(void);

typedef enum covey_status {
    COVEY_OK = 0,
    COVEY_ERROR_INPUT = 1,    /* a scenario, a file that it names or a snapshot is wrong */
    COVEY_ERROR_ARGUMENT = 2, /* the caller passed something that cannot be used */
    COVEY_ERROR_MEMORY = 3,
    COVEY_ERROR_SYSTEM = 4,    /* no thread, socket or descriptor could be had, or a write failed */
    COVEY_ERROR_LIMIT = 5,     /* too many rounds, actors or bytes in flight */
    COVEY_ERROR_ACTOR = 6,     /* an actor said that it had failed */
    COVEY_ERROR_STALE = 7,     /* an id is that of a boid or a request that has gone */
    COVEY_ERROR_DIFFERENCE = 8 /* a replay has parted from its trace */
} covey_status;

/* What went wrong, in one line for a person to read. Wherever a function takes one, NULL is allowed
 * and it is written only on failure. */
typedef struct covey_error {
    covey_status status;
    char message[1024];
} covey_error;

/* Fills in `error`, unless that is NULL, and returns `status`. */
COVEY_API covey_status covey_error_set(covey_error *error, covey_status status, const char *format,
                                       ...) COVEY_PRINTF(3, 4);

typedef enum covey_log_level {
    COVEY_LOG_INFO = 0,    /* usual in a healthy run, such as mail for an actor that has stopped */
    COVEY_LOG_WARNING = 1, /* suspicious but no error, such as a restart or unhandled mail */
    COVEY_LOG_ERROR = 2    /* what ended a step */
} covey_log_level;

/* A host's log. `write` gets one line at a time, with no newline, on the thread that is opening,
 * stepping or changing the world. It must not call into the runtime or its world. The lines do not
 * depend on the threads. */
typedef struct covey_log {
    void (*write)(void *user, covey_log_level level, const char *line);
    void *user;
} covey_log;

/* A host's allocator. Any of a world's threads may call it, several at once. `alignment` is a power
 * of two that divides `size`. A NULL or zeroed allocator means the C library's. */
typedef struct covey_allocator {
    void *(*allocate)(void *user, size_t size, size_t alignment);
    void (*release)(void *user, void *block);
    void *user;
} covey_allocator;

/* Room for `count` items of `size` bytes, aligned to a cache line; NULL if there is none. */
COVEY_API void *covey_allocate(const covey_allocator *allocator, size_t count, size_t size);
COVEY_API void *covey_allocate_zeroed(const covey_allocator *allocator, size_t count, size_t size);
COVEY_API void covey_release(const covey_allocator *allocator, void *block);

/* Makes an array hold at least `count` items, keeping its contents. `array` is the address of the
 * pointer to it, which starts as NULL with a capacity of 0. False leaves the array as it was. */
COVEY_API bool covey_reserve(const covey_allocator *allocator, void *array, size_t *capacity,
                             size_t count, size_t size);

#ifdef __cplusplus
}
#endif
#endif
