/* The sandbox that a target runs in: a folder of its own, no standard output or error, and a budget
 * of memory. The linker redirects covey's calls to wrappers in sandbox.c, so covey itself is built
 * as usual. */
#ifndef COVEY_TESTS_FUZZ_SANDBOX_H
#define COVEY_TESTS_FUZZ_SANDBOX_H

#include "tests/fuzz/fuzz.h"

void enter_sandbox(void);
void leave_sandbox(void);

/* The effects of the next two last until the sandbox is left. */

/* Normally a file outside the folder just appears to be missing. After this call, opening a file
 * that a trace might name fails the target. That is any file, other than a temporary one, without
 * "given" in its name. */
void forbid_other_files(void);
/* Makes covey_world_hash return 0, as if whoever corrupted the trace had got every hash right. */
void zero_hashes(void);

/* Restores the whole budget of memory. */
void renew_memory(void);

void write_file(const char *name, input contents);

/* Runs the `covey` command in this process, with the words of a line. */
void run_in_sandbox(const char *line);

#endif
