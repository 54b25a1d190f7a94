/* Tests the messages that a trace captures, and reading a trace without running it. */
#include <covey/capture.h>

#include "sim/trace/reader.h"
#include "sim/trace/recorder.h"
#include "sim/world/world.h"
#include "tests/sim/suites.h"
#include "tests/sim/support/world_fixture.h"

/* The mail of this world holds numbers, ids, arrays of words and a map. */
static const char walkers[] = "world: {size: [12, 8], walls: [[5, 1, 1, 4]]}\n"
                              "groups: {walkers: {count: 2, goal: [11, 2], navigate: path}}\n";

static covey_world *begin_capture(const char *path)
{
    covey_record_options options = {.struct_size = sizeof options, .capture_messages = true};
    covey_world *world = open_world(walkers, NULL);
    ck_assert_int_eq(covey_world_record(world, path, &options, NULL), COVEY_OK);
    return world;
}

static void record_walkers(const char *path)
{
    covey_world *world = begin_capture(path);
    step_to(world, 4);
    covey_world_close(world);
}

/* Reads all the captured mail, and looks at every byte, name and blob. */
static covey_status read_through(const covey_trace *trace, uint64_t *blob_count)
{
    covey_capture *capture;
    const covey_mail *mail;
    char name[COVEY_NAME_ROOM];
    covey_status status = covey_capture_open(&capture, trace, 0, UINT64_MAX, NULL);
    while (status == COVEY_OK && (status = covey_capture_next(capture, &mail, NULL)) == COVEY_OK &&
           mail) {
        covey_runtime *names = covey_capture_names(capture);
        const covey_layout *type = mail->type;
        const char *last = (const char *)mail->messages + (size_t)(mail->count - 1) * type->size;
        covey_runtime_name(names, mail->to[mail->count - 1], name, sizeof name);
        for (uint32_t i = 0; i < type->field_count; i++) {
            uint64_t bits = covey_field_bits(&type->fields[i], last, 0);
            *blob_count += type->fields[i].type == COVEY_BLOB &&
                           covey_blob_type_name(covey_runtime_blobs(names), bits);
        }
    }
    covey_capture_close(capture);
    return status;
}

START_TEST(a_capture_that_runs_out_of_memory_says_so_without_a_leak)
{
    record_walkers("t.mcap");
    watched_memory memory = {0};
    covey_trace_options options = {sizeof options, .allocator = watch_memory(&memory)};
    covey_trace *trace;
    ck_assert_int_eq(covey_trace_open(&trace, "t.mcap", &options, NULL), COVEY_OK);
    const size_t live = memory.live;
    uint64_t blob_count = 0;
    covey_status status = COVEY_ERROR_MEMORY;
    for (size_t attempt = 1; status != COVEY_OK; attempt++) {
        memory.fail_at = memory.calls + attempt;
        status = read_through(trace, &blob_count);
        ck_assert_int_eq(status, memory.calls < memory.fail_at ? COVEY_OK : COVEY_ERROR_MEMORY);
        ck_assert_uint_eq(memory.live, live);
    }
    ck_assert_uint_gt(blob_count, 0);
    covey_trace_close(trace);
}
END_TEST

/* Copies a trace's messages into another trace, with right checksums but with one record
 * corrupted. */
static void forge(const covey_trace *trace, uint64_t *seed, const char *path)
{
    covey_world *world = begin_capture(path);
    covey_trace_cursor walk;
    covey_trace_record record;
    uint32_t spoilt = draw_below(seed, 30);
    ck_assert_int_eq(
        covey_trace_cursor_open(&walk, trace, COVEY_TOPIC_BIT(COVEY_TOPIC_MESSAGES), 0, 4, NULL),
        COVEY_OK);
    for (uint32_t i = 0; covey_trace_cursor_next(&walk, &record, NULL) == COVEY_OK && record.size;
         i++) {
        unsigned char bytes[8192];
        ck_assert_uint_le(record.size, sizeof bytes);
        memcpy(bytes, record.data, record.size);
        uint32_t place = draw_below(seed, (uint32_t)record.size);
        if (i == spoilt && place % 4)
            bytes[place] = (unsigned char)draw_below(seed, 256);
        size_t size = i == spoilt && place % 4 == 0 ? place : record.size;
        covey_recorder_write(world->recorder, COVEY_TOPIC_MESSAGES, 0,
                             &(covey_mcap_bytes){bytes, size}, 1);
    }
    covey_trace_cursor_close(&walk);
    covey_world_close(world);
}

START_TEST(a_forged_record_is_read_or_refused_and_never_trusted)
{
    const int attempts = 100;
    covey_trace *trace, *forged;
    uint64_t seed = 1, blob_count = 0;
    int refused = 0;
    record_walkers("t.mcap");
    ck_assert_int_eq(covey_trace_open(&trace, "t.mcap", NULL, NULL), COVEY_OK);
    for (int i = 0; i < attempts; i++) {
        forge(trace, &seed, "forged.mcap");
        ck_assert_int_eq(covey_trace_open(&forged, "forged.mcap", NULL, NULL), COVEY_OK);
        covey_status status = read_through(forged, &blob_count);
        ck_assert(status == COVEY_OK || status == COVEY_ERROR_INPUT);
        refused += status == COVEY_ERROR_INPUT;
        covey_trace_close(forged);
    }
    ck_assert_int_gt(refused, attempts / 5);
    ck_assert_int_lt(refused, attempts);
    covey_trace_close(trace);
}
END_TEST

START_TEST(a_trace_gives_its_hashes_and_snapshots_without_running)
{
    covey_record_options options = {.struct_size = sizeof options, .snapshot_every = 4};
    covey_world *world = open_world(walkers, NULL);
    uint64_t expected[7], hashes[7], tick;
    ck_assert_int_eq(covey_world_record(world, "t.mcap", &options, NULL), COVEY_OK);
    for (size_t i = 0; i < COVEY_COUNT(expected); i++) {
        step_to(world, i);
        expected[i] = covey_world_hash(world);
    }
    covey_world_close(world);

    covey_trace *trace;
    covey_capture *capture;
    ck_assert_int_eq(covey_trace_open(&trace, "t.mcap", NULL, NULL), COVEY_OK);
    ck_assert_int_eq(covey_trace_hashes(trace, 0, 7, hashes, NULL), COVEY_OK);
    ck_assert(memcmp(hashes, expected, sizeof hashes) == 0);
    ck_assert_int_eq(covey_trace_hashes(trace, 1, 7, hashes, NULL), COVEY_ERROR_ARGUMENT);
    ck_assert_int_eq(covey_trace_next_snapshot(trace, 1, &tick, NULL), COVEY_OK);
    ck_assert_uint_eq(tick, 4);
    ck_assert_int_eq(covey_trace_next_snapshot(trace, 5, &tick, NULL), COVEY_OK);
    ck_assert_uint_eq(tick, COVEY_TRACE_END);
    ck_assert_int_eq(covey_capture_open(&capture, trace, 0, 6, NULL), COVEY_ERROR_ARGUMENT);
    covey_trace_close(trace);
}
END_TEST

void add_trace_capture_tests(TCase *tests)
{
    tcase_add_test(tests, a_capture_that_runs_out_of_memory_says_so_without_a_leak);
    tcase_add_test(tests, a_forged_record_is_read_or_refused_and_never_trusted);
    tcase_add_test(tests, a_trace_gives_its_hashes_and_snapshots_without_running);
}
