/* Tests that the hash of records ignores where their fields lie, and depends on which actor holds
 * which value. */
#include "tests/runtime/suites.h"

#include <stdlib.h>

#define RECORDS 301

/* The size of a record, and the offsets of its fields: a u32 `a`, a u64 `b` and three u32 `c`. */
typedef struct placing {
    uint32_t size, a, b, c;
} placing;

/* Small, aligned records are hashed with vector code, and the others one field at a time. */
static const placing placings[] = {{24, 0, 16, 4},  {32, 28, 0, 12}, {40, 0, 28, 8},
                                   {25, 0, 5, 13},  {26, 22, 0, 8},  {256, 252, 60, 124},
                                   {300, 0, 200, 8}};

static uint64_t hash_placed(placing at, uint32_t threads)
{
    const covey_field fields[] = {
        {"c", COVEY_U32, at.c, 12}, {"a", COVEY_U32, at.a, 4}, {"b", COVEY_U64, at.b, 8}};
    const covey_layout layout = {"record", at.size, COVEY_COUNT(fields), fields};
    unsigned char *records = malloc((size_t)RECORDS * at.size);
    memset(records, (int)at.size, (size_t)RECORDS * at.size);
    uint64_t seed = 1;
    for (size_t i = 0; i < RECORDS; i++)
        for (size_t field = 0; field < COVEY_COUNT(fields); field++)
            for (size_t byte = 0; byte < fields[field].size; byte++)
                records[i * at.size + fields[field].offset + byte] =
                    (unsigned char)draw_below(&seed, 256);
    covey_runtime *runtime = new_runtime(threads);
    covey_id kind;
    MUST(runtime,
         covey_runtime_register(
             runtime, &(covey_behaviour){sizeof(covey_behaviour), "holder", .state = &layout}, NULL,
             &kind));
    MUST(runtime, covey_runtime_spawn(runtime, kind, records, RECORDS, NULL));
    uint64_t hash = covey_runtime_hash(runtime);
    covey_runtime_destroy(runtime);
    free(records);
    return hash;
}

START_TEST(the_same_fields_give_the_same_hash_wherever_they_lie)
{
    ck_assert_uint_eq(hash_placed(placings[_i], 3), hash_placed(placings[6], 1));
}
END_TEST

static int compare(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

/* The hash is a sum. If its terms were nearly linear, it would not tell which actors hold the
 * tokens. */
START_TEST(every_way_to_share_tokens_among_twelve_actors_has_its_own_hash)
{
    static const covey_field fields[] = {{"tokens", COVEY_U32, 0, 4}};
    static const covey_layout layout = COVEY_LAYOUT("purse", uint32_t, fields);
    static uint64_t hashes[1 << 12];
    covey_runtime *runtime = new_runtime(1);
    covey_id kind;
    MUST(runtime,
         covey_runtime_register(
             runtime, &(covey_behaviour){sizeof(covey_behaviour), "holder", .state = &layout}, NULL,
             &kind));
    MUST(runtime, covey_runtime_spawn(runtime, kind, NULL, 12, NULL));
    uint32_t *tokens = (uint32_t *)covey_runtime_state(runtime, covey_actor_id(kind, 0));
    for (uint32_t way = 0; way < COVEY_COUNT(hashes); way++) {
        for (uint32_t i = 0; i < 12; i++)
            tokens[i] = (way >> i & 1) << (_i ? 31 : 0);
        hashes[way] = covey_runtime_hash(runtime);
    }
    qsort(hashes, COVEY_COUNT(hashes), sizeof *hashes, compare);
    size_t repeats = 0;
    for (size_t i = 1; i < COVEY_COUNT(hashes); i++)
        repeats += hashes[i] == hashes[i - 1];
    ck_assert_uint_eq(repeats, 0);
    covey_runtime_destroy(runtime);
}
END_TEST

void add_snapshot_hash_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_same_fields_give_the_same_hash_wherever_they_lie, 0, 6);
    tcase_add_loop_test(tests, every_way_to_share_tokens_among_twelve_actors_has_its_own_hash, 0,
                        2);
}
