/* Clocks, memory and "name value unit" output shared by the C and C++ peers. */
#ifndef BENCH_H
#define BENCH_H
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define CHECK(cond)                                                                                \
    do {                                                                                           \
        if (!(cond)) {                                                                             \
            perror(#cond);                                                                         \
            _exit(1);                                                                              \
        }                                                                                          \
    } while (0)

typedef struct {
    double wall, cpu;
} stamp_t;

static inline double clock_ns(clockid_t id)
{
    struct timespec t;
    clock_gettime(id, &t);
    return (double)t.tv_sec * 1e9 + (double)t.tv_nsec;
}

static inline stamp_t stamp(void)
{
    stamp_t now = {clock_ns(CLOCK_MONOTONIC), clock_ns(CLOCK_PROCESS_CPUTIME_ID)};
    return now;
}

static inline void report(const char *name, stamp_t start, double count, const char *unit)
{
    stamp_t end = stamp();
    printf("%s %.1f %s\n", name, (end.wall - start.wall) / count, unit);
    printf("%s_cpu %.1f %s\n", name, (end.cpu - start.cpu) / count, unit);
    (void)fflush(stdout);
}

static inline double rss_bytes(void)
{
    long size, resident;
    FILE *file = fopen("/proc/self/statm", "r");
    CHECK(file && fscanf(file, "%ld %ld", &size, &resident) == 2);
    (void)fclose(file);
    return (double)resident * (double)sysconf(_SC_PAGESIZE);
}

static inline unsigned minstd(unsigned seed)
{
    return (unsigned)(seed * 48271ULL % 2147483647);
}
#endif
