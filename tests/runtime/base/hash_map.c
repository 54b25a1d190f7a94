/* Tests of the hash map, against a plain array with a place for every key. */
#include "runtime/base/hash_map.h"

#include "tests/runtime/suites.h"

typedef struct pair_entry {
    uint64_t key[2];
    uint64_t value;
} pair_entry;

static const covey_hash_shape shape = {2, sizeof(pair_entry)};

/* Many keys share their first word, and many their second. */
#define KEY(number) ((uint64_t[]){1 + (number) / 8, (number) % 8})

static void put(covey_hash_map *map, const covey_allocator *allocator, uint32_t number)
{
    pair_entry *entry = covey_hash_map_insert(map, shape, allocator, KEY(number));
    ck_assert_ptr_nonnull(entry);
    entry->value = number;
}

static const uint32_t key_counts[] = {3, 14, 500};

START_TEST(a_map_agrees_with_an_array_through_random_insertions_and_removals)
{
    uint64_t expected[500] = {0}, seed = 1;
    size_t count = 0, mistakes = 0;
    covey_hash_map map = {0};
    for (uint64_t step = 1; step <= 50000; step++) {
        uint32_t number = draw_below(&seed, key_counts[_i]);
        pair_entry *entry = covey_hash_map_find(&map, shape, KEY(number));
        mistakes += (entry ? entry->value : 0) != expected[number] || !entry != !expected[number];
        if (draw_below(&seed, 2)) {
            entry = covey_hash_map_insert(&map, shape, NULL, KEY(number));
            mistakes += entry->value != expected[number];
            count += !expected[number];
            entry->value = expected[number] = step;
        } else if (entry) {
            covey_hash_map_remove(&map, shape, entry);
            expected[number] = 0;
            count--;
        }
        mistakes += map.count != count;
    }
    ck_assert_uint_eq(mistakes, 0);
    covey_hash_map_clear(&map, NULL);
}
END_TEST

START_TEST(a_map_that_cannot_grow_keeps_its_entries)
{
    watched_memory memory = {.fail_at = 2};
    covey_allocator allocator = watch_memory(&memory);
    covey_hash_map map = {0};
    uint32_t count = 0;
    while (count < 1000 && covey_hash_map_insert(&map, shape, &allocator, KEY(count)))
        count++;
    ck_assert_uint_lt(count, 1000);
    ck_assert_uint_eq(map.count, count);
    for (uint32_t number = 0; number <= count; number++)
        ck_assert(!covey_hash_map_find(&map, shape, KEY(number)) == (number == count));
    covey_hash_map_clear(&map, &allocator);
    ck_assert_uint_eq(memory.live, 0);
}
END_TEST

START_TEST(a_reset_keeps_the_memory_only_while_it_is_needed)
{
    watched_memory memory = {0};
    covey_allocator allocator = watch_memory(&memory);
    covey_hash_map map = {0};
    for (uint32_t number = 0; number < 1000; number++)
        put(&map, &allocator, number);
    covey_hash_map_reset(&map, shape, &allocator);
    size_t calls = memory.calls;
    put(&map, &allocator, 7);
    ck_assert_uint_eq(map.count, 1);
    ck_assert_ptr_null(covey_hash_map_find(&map, shape, KEY(8)));
    ck_assert_uint_eq(memory.calls, calls);
    covey_hash_map_reset(&map, shape, &allocator);
    ck_assert_ptr_null(covey_hash_map_find(&map, shape, KEY(7)));
    ck_assert_uint_eq(memory.live, 0);
}
END_TEST

void add_base_hash_map_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_map_agrees_with_an_array_through_random_insertions_and_removals, 0,
                        COVEY_COUNT(key_counts));
    tcase_add_test(tests, a_map_that_cannot_grow_keeps_its_entries);
    tcase_add_test(tests, a_reset_keeps_the_memory_only_while_it_is_needed);
}
