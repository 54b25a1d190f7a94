/* The fuzz sandbox, and the linker wrappers that enforce it. */
#include "tests/fuzz/sandbox.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* The most that one input may allocate. Freeing gives nothing back, so this bounds the time too. */
#define MEMORY_BUDGET ((size_t)32 << 20)
#define CACHE_LINE 64
#define MOST_WORDS 24

static struct {
    char path[PATH_MAX];
    int folder, home, output, null_file;
    FILE *errors, *null_stream;
    bool is_entered, forbids_files, zeroes_hashes;
    atomic_size_t spent;
} sandbox;

/* ---- The folder ---- */

static void remove_folder(void)
{
    DIR *folder = opendir(sandbox.path);
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));)
        (void)unlinkat(sandbox.folder, entry->d_name, 0);
    (void)closedir(folder);
    (void)rmdir(sandbox.path);
}

static void build_sandbox(void)
{
    const char *parent = getenv("TMPDIR");
    (void)snprintf(sandbox.path, sizeof sandbox.path, "%s/covey-fuzz-XXXXXX",
                   parent && *parent ? parent : "/tmp");
    EXPECT(mkdtemp(sandbox.path) && atexit(remove_folder) == 0);
    sandbox.folder = open(sandbox.path, O_RDONLY);
    sandbox.home = open(".", O_RDONLY);
    sandbox.output = dup(STDOUT_FILENO);
    sandbox.errors = stderr;
    sandbox.null_stream = fopen("/dev/null", "w");
    EXPECT(sandbox.null_stream);
    sandbox.null_file = fileno(sandbox.null_stream);
}

/* Descriptor 2 stays open, so that the sanitizers can report. */
void enter_sandbox(void)
{
    if (!sandbox.path[0])
        build_sandbox();
    (void)fflush(stdout);
    EXPECT(fchdir(sandbox.folder) == 0 && dup2(sandbox.null_file, STDOUT_FILENO) >= 0);
    stderr = sandbox.null_stream;
    sandbox.is_entered = true;
    renew_memory();
}

void leave_sandbox(void)
{
    if (!sandbox.is_entered)
        return;
    sandbox.is_entered = sandbox.forbids_files = sandbox.zeroes_hashes = false;
    stderr = sandbox.errors;
    (void)fflush(stdout);
    EXPECT(fchdir(sandbox.home) == 0 && dup2(sandbox.output, STDOUT_FILENO) >= 0);
}

void write_file(const char *name, input contents)
{
    FILE *file = fopen(name, "w");
    EXPECT(file && fwrite(contents.bytes, 1, contents.size, file) == contents.size);
    EXPECT(fclose(file) == 0);
}

/* ---- Files ---- */

/* The library opens files only with open(). libFuzzer does not use it to save a finding. */
int real_open(const char *path, int flags, ...) __asm__("__real_open");
int guarded_open(const char *path, int flags, ...) __asm__("__wrap_open");
void *guarded_dlopen(const char *path, int flags) __asm__("__wrap_dlopen");

void forbid_other_files(void)
{
    sandbox.forbids_files = true;
}

static bool may_open(const char *path)
{
    if (!sandbox.is_entered || strstr(path, sandbox.path) == path || strcmp(path, ".") == 0)
        return true;
    EXPECT(!sandbox.forbids_files || strstr(path, "given"));
    errno = ENOENT;
    return path[0] != '/' && !strstr(path, "..");
}

int guarded_open(const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    bool creates = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
    mode_t mode = creates ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    return may_open(path) ? real_open(path, flags, mode) : -1;
}

void *guarded_dlopen(const char *path, int flags)
{
    (void)path, (void)flags;
    report_broken_promise("no input loads a plugin", __FILE__, __LINE__);
}

/* ---- Memory ---- */

void *real_aligned_alloc(size_t alignment, size_t size) __asm__("__real_aligned_alloc");
void *budgeted_aligned_alloc(size_t alignment, size_t size) __asm__("__wrap_aligned_alloc");
int real_memalign(void **block, size_t alignment, size_t size) __asm__("__real_posix_memalign");
int budgeted_memalign(void **block, size_t alignment, size_t size) __asm__("__wrap_posix_memalign");
void *real_allocate(const covey_allocator *allocator, size_t count,
                    size_t size) __asm__("__real_covey_allocate");
void *fenced_allocate(const covey_allocator *allocator, size_t count,
                      size_t size) __asm__("__wrap_covey_allocate");
void *fenced_allocate_zeroed(const covey_allocator *allocator, size_t count,
                             size_t size) __asm__("__wrap_covey_allocate_zeroed");
/* This is NULL in a build without AddressSanitizer. */
void poison(const void *start, size_t size) __asm__("__asan_poison_memory_region")
    __attribute__((weak));

void renew_memory(void)
{
    sandbox.spent = 0;
}

static bool spend(size_t size)
{
    if (sandbox.is_entered && (size > MEMORY_BUDGET || sandbox.spent + size > MEMORY_BUDGET))
        return false;
    sandbox.spent += size;
    return true;
}

void *budgeted_aligned_alloc(size_t alignment, size_t size)
{
    return spend(size) ? real_aligned_alloc(alignment, size) : NULL;
}

int budgeted_memalign(void **block, size_t alignment, size_t size)
{
    return spend(size) ? real_memalign(block, alignment, size) : ENOMEM;
}

/* covey rounds a block up to whole cache lines, which would hide a short overrun. */
void *fenced_allocate(const covey_allocator *allocator, size_t count, size_t size)
{
    char *block = real_allocate(allocator, count, size);
    size_t used = count * size;
    if (block && poison && (used % CACHE_LINE || !used))
        poison(block + used, CACHE_LINE - used % CACHE_LINE);
    return block;
}

void *fenced_allocate_zeroed(const covey_allocator *allocator, size_t count, size_t size)
{
    void *block = fenced_allocate(allocator, count, size);
    return block ? memset(block, 0, count * size) : NULL;
}

/* ---- Hashes ---- */

uint64_t real_hash(const covey_world *world) __asm__("__real_covey_world_hash");
uint64_t forged_hash(const covey_world *world) __asm__("__wrap_covey_world_hash");

void zero_hashes(void)
{
    sandbox.zeroes_hashes = true;
}

uint64_t forged_hash(const covey_world *world)
{
    uint64_t hash = real_hash(world);
    return sandbox.zeroes_hashes ? 0 : hash;
}

/* ---- The command ---- */

int command_main(int count, char **arguments) __asm__("__real_main");

void run_in_sandbox(const char *line)
{
    char text[256], *words[MOST_WORDS + 1] = {"covey"}, *rest = text;
    int count = 1;
    (void)snprintf(text, sizeof text, "%s", line);
    while (count < MOST_WORDS && (words[count] = strsep(&rest, " ")))
        count++;
    /* The command replaces the handlers of these signals, which must go on stopping the fuzzer. */
    struct sigaction interrupt, termination;
    sigaction(SIGINT, NULL, &interrupt);
    sigaction(SIGTERM, NULL, &termination);
    FILE *output = stdout; /* the command replaces this too */
    int status = command_main(count, words);
    if (stdout != output)
        (void)fclose(stdout);
    stdout = output;
    sigaction(SIGINT, &interrupt, NULL);
    sigaction(SIGTERM, &termination, NULL);
    EXPECT(status >= 0 && status <= 2);
}
