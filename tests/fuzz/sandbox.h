/* What a target runs in: a folder of its own, no standard output or error, and a ration of memory.
 * The linker routes covey's calls through here, so covey itself is built as it always is. */
#ifndef COVEY_TESTS_FUZZ_SANDBOX_H
#define COVEY_TESTS_FUZZ_SANDBOX_H

#include "tests/fuzz/fuzz.h"

void enter_sandbox(void);
void leave_sandbox(void);

/* The next two last until the sandbox is left. */

/* A file outside the folder is otherwise just missing. Now it is a breach to open anything that is
 * named in a trace, which means any file without "given" in its name but for temporary ones. */
void forbid_other_files(void);
/* covey_world_hash gives 0, as if a forger had got every hash right. */
void zero_hashes(void);

/* Fills the ration again. */
void renew_memory(void);

void write_file(const char *name, input contents);

/* Runs the `covey` command in this process, with the words of a line. */
void run_command(const char *line);

#endif
