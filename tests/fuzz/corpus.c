/* Replays the inputs in tests/fuzz/corpus/, without libFuzzer. To learn which input fails, use
 * scripts/fuzz. */
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/fuzz/fuzz.h"

#define LARGEST_INPUT 65536

int corpus_main(void) __asm__("__wrap_main");

static void replay_file(const target *which, const char *path)
{
    static unsigned char bytes[LARGEST_INPUT];
    FILE *file = fopen(path, "r");
    ck_assert_msg(file, "cannot read %s", path);
    size_t size = fread(bytes, 1, sizeof bytes, file);
    ck_assert_msg(feof(file) && fclose(file) == 0, "cannot read all of %s", path);
    /* The input is copied to a block of exactly its size, so that a sanitizer sees any read beyond
     * it. */
    unsigned char *copy = malloc(size + !size);
    ck_assert(copy);
    run_target(which, (input){memcpy(copy, bytes, size), size});
    free(copy);
}

START_TEST(no_input_in_the_corpus_breaks_a_promise)
{
    const char *source = getenv("COVEY_SOURCE");
    char pattern[PATH_MAX];
    (void)snprintf(pattern, sizeof pattern, "%s/tests/fuzz/corpus/%s/*", source ? source : ".",
                   targets[_i]->name);
    glob_t found;
    ck_assert_msg(glob(pattern, 0, NULL, &found) == 0, "there is nothing in %s", pattern);
    for (size_t i = 0; i < found.gl_pathc; i++)
        replay_file(targets[_i], found.gl_pathv[i]);
    globfree(&found);
}
END_TEST

static void add_corpus_tests(TCase *tests)
{
    tcase_add_loop_test(tests, no_input_in_the_corpus_breaks_a_promise, 0, TARGET_COUNT);
}

int corpus_main(void)
{
    static const subject subjects[] = {{"corpus", add_corpus_tests}};
    return run_subjects("fuzz", subjects, COVEY_COUNT(subjects), NULL, NULL);
}
