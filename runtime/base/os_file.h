/* Files and descriptors, as part of the operating-system layer (see os.h). */
#ifndef COVEY_RUNTIME_BASE_OS_FILE_H
#define COVEY_RUNTIME_BASE_OS_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COVEY_STANDARD_INPUT 0
/* The longest path, with its terminating zero. */
#define COVEY_PATH_SIZE 4096

/* ---- Opening ----
 *
 * These return a descriptor that is closed on exec, or -1 with errno set. */

/* Opens a file for reading. A signal can interrupt the wait for a FIFO's writer. */
int covey_file_open(const char *path);
int covey_file_duplicate(int file);
/* Creates a file in TMPDIR that has no name, and so disappears when it is closed. */
int covey_file_open_temporary(void);

/* Returns 0 or an errno value. A network file system may report a full disk only now. */
int covey_file_close(int file);

/* ---- Reading and writing ----
 *
 * These carry on when a signal interrupts them. Those that return an int return 0 or an errno
 * value. */

/* Returns the number of bytes read, which is 0 at the end of the file, or -1 with errno set. */
ptrdiff_t covey_file_read(int file, void *bytes, size_t size);

/* Reads exactly `size` bytes from an offset. Returns COVEY_FILE_TOO_SHORT if there are fewer. */
int covey_file_read_at(int file, uint64_t offset, void *bytes, size_t size);
#define COVEY_FILE_TOO_SHORT (-1)

int covey_file_seek(int file, uint64_t offset);

/* Writes all the bytes, waiting if a pipe is full. A closed pipe or a limit on file size is
 * reported as an error, and does not raise the signal that would kill the host. */
int covey_file_write(int file, const void *bytes, size_t size);

/* Does the same for a program that ignores those signals, and counts the bytes in `*written`. */
int covey_file_write_counted(int file, const void *bytes, size_t size, size_t *written);

/* Maps a whole file for reading, or returns NULL with errno set. Undo it with covey_os_unmap. */
void *covey_file_map(const char *path, size_t *size);

/* ---- Asking about files ----
 *
 * These return false with errno set if they fail. */

typedef struct covey_file_info {
    bool is_regular; /* not a folder, a pipe or a device */
    uint64_t size;
    uint64_t device, inode; /* together, they identify the file */
} covey_file_info;

bool covey_file_stat(int file, covey_file_info *info);
bool covey_path_stat(const char *path, covey_file_info *info);

/* Finds the absolute path of an existing file, with no symbolic links in it. */
bool covey_path_resolve(const char *path, char resolved[COVEY_PATH_SIZE]);

#endif
