/* The fuzz target for snapshots. An input is a byte that picks a known world, a byte of flags, and
 * a runtime's snapshot without its checksum. */
#include <stdlib.h>

#include "tests/fuzz/corrupt_world.h"
#include "tests/fuzz/worlds.h"

#define HEAD_SIZE 2
#define WORLD_HEADER_SIZE 16
/* The usual size of the records and the mail, which follow the names. */
#define USUAL_TAIL 700

enum {
    SCALAR = 1,
    TAPPED = 2,
    THREADED = 4 | 8 | 16 /* all three, since threads are slow to start */
};

static void ignore_mail(void *user, const covey_mail *mail)
{
    (void)user, (void)mail;
}

/* A world's snapshot begins with a header that identifies its scenario, so this borrows a genuine
 * one. */
static covey_status restore(covey_world *world, input body, const covey_allocator *allocator)
{
    void *genuine;
    size_t size;
    EXPECT(covey_world_snapshot(world, &genuine, &size) == COVEY_OK);
    size = WORLD_HEADER_SIZE + body.size + CHECKSUM_SIZE;
    unsigned char *whole = malloc(size), *sealed = append_checksum(body);
    EXPECT(whole);
    memcpy(whole, genuine, WORLD_HEADER_SIZE);
    memcpy(whole + WORLD_HEADER_SIZE, sealed, size - WORLD_HEADER_SIZE);
    covey_status status = covey_world_restore(world, whole, size);
    covey_release(allocator, genuine);
    free(sealed);
    free(whole);
    return status;
}

static void run(input given, const covey_allocator *allocator)
{
    unsigned number = take_byte(&given), flags = take_byte(&given);
    covey_options options = modest_options(allocator);
    options.kernel = flags & SCALAR ? "scalar" : NULL;
    options.threads = (flags & THREADED) == THREADED ? 2 : 1;
    covey_world *world = open_known(number, &options);
    covey_runtime *runtime = covey_world_runtime(world);
    covey_tap *tap;
    if (flags & TAPPED) {
        covey_runtime_profile(runtime, true);
        (void)covey_runtime_add_tap(
            runtime, &(covey_tap_options){sizeof(covey_tap_options), ignore_mail, NULL, true},
            &tap);
    }
    uint64_t before = covey_world_hash(world);
    covey_status status = restore(world, given, allocator);
    if (succeeded(status, covey_world_error(world)))
        exercise(world);
    EXPECT(status != COVEY_ERROR_INPUT || covey_world_hash(world) == before);
    covey_world_close(world);
}

static void mutate(mutant *next)
{
    uint32_t choice = draw_below(&next->seed, 100);
    if (next->size <= HEAD_SIZE || choice == 0) {
        next->bytes[0] = (unsigned char)draw_below(&next->seed, WORLD_COUNT);
        next->bytes[1] = 0;
        next->size = HEAD_SIZE;
        corrupt_snapshot(next, HEAD_SIZE, 0, next->bytes[0]);
    } else if (choice < 4) {
        next->bytes[1] = (unsigned char)draw_below(&next->seed, 256);
    } else if (choice < 50) {
        corrupt_snapshot(next, HEAD_SIZE, next->size - HEAD_SIZE, next->bytes[0]);
    } else if (choice < 90) {
        /* A few bytes change in place, among the blobs at the front or the records at the back. */
        size_t near = draw_below(&next->seed, USUAL_TAIL) % next->size;
        size_t at = choice % 2 ? near : next->size - 1 - near;
        size_t size = next->size - at < 8 ? next->size - at : 8;
        next->shuffle(next->bytes + at, size, size);
    } else {
        next->size = next->shuffle(next->bytes, next->size, next->room);
    }
}

const target snapshot_target = {"snapshot", run, mutate};
