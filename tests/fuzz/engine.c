/* Usage: fuzz TARGET [OPTION...] [FOLDER...|FILE...]
 * Runs a target under libFuzzer, whose options these are. scripts/fuzz builds and drives it. */
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "tests/fuzz/fuzz.h"

int LLVMFuzzerRunDriver(int *count, char ***arguments, int (*run)(const uint8_t *, size_t));
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t room);
__attribute__((visibility("default"))) size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size,
                                                                      size_t room, unsigned seed);
int fuzz_main(int count, char **arguments) __asm__("__wrap_main");

static const target *chosen;

static int run(const uint8_t *bytes, size_t size)
{
    run_target(chosen, (input){bytes, size});
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed)
{
    mutant next = {bytes, size, room, seed, LLVMFuzzerMutate};
    mutate_for(chosen, &next);
    return next.size;
}

int fuzz_main(int count, char **arguments)
{
    for (size_t i = 0; count > 1 && i < TARGET_COUNT; i++)
        if (strcmp(targets[i]->name, arguments[1]) == 0)
            chosen = targets[i];
    if (!chosen) {
        (void)fprintf(stderr, "Usage: %s TARGET [OPTION...] [FOLDER...|FILE...]\n", arguments[0]);
        return 2;
    }
    /* A target works in a folder that does not last, so findings need an absolute path. */
    static char prefix[PATH_MAX + 32], folder[PATH_MAX];
    EXPECT(getcwd(folder, sizeof folder));
    (void)snprintf(prefix, sizeof prefix, "-artifact_prefix=%s/", folder);
    arguments[1] = prefix;
    return LLVMFuzzerRunDriver(&count, &arguments, run);
}
