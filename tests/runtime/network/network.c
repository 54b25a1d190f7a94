/* Tests latency, jitter, loss and partitions, between nodes that ping one another and an echo
 * service. */
#include <covey/stats.h>
#include <covey/tap.h>

#include <math.h>

#include "tests/runtime/suites.h"
#include "tests/runtime/support/network_actors.h"

/* Asserts that `count` is within four standard deviations of the binomial mean. */
static void assert_share(double count, double trials, double chance)
{
    ck_assert_msg(fabs(count - trials * chance) <= 4 * sqrt(trials * chance * (1 - chance)),
                  "%.0f of %.0f is not a share of %g", count, trials, chance);
}

START_TEST(loss_and_jitter_have_their_distributions_and_mail_keeps_its_order)
{
    node_setup all = {.count = 1000, .reach = 300};
    covey_runtime *runtime = add_nodes(new_runtime(2), &all);
    set_conditions(runtime, all.kind, all.kind,
                   (covey_network){.latency = 2, .jitter = 3, .loss = 0.2});
    ping_for(runtime, &all, 20, 5);
    node total = total_of(runtime, &all);
    uint64_t arrived = 0;
    for (int wait = 0; wait < LATENCY_BINS; wait++) {
        assert_share(total.waits[wait], 40000, wait >= 2 && wait <= 5 ? 0.8 / 4 : 0);
        arrived += total.waits[wait];
    }
    ck_assert_uint_eq(total.faults, 0);
    covey_dead_letters lost;
    ck_assert(covey_stats_of_dead_letters(runtime, 0, &lost) && lost.why == COVEY_DROP_LOST);
    ck_assert_uint_eq(lost.count, 40000 - arrived);
    ck_assert_uint_eq(covey_runtime_count(runtime, COVEY_MESSAGES), arrived);
    covey_runtime_destroy(runtime);
}

START_TEST(two_messages_between_the_same_actors_are_lost_independently)
{
    node_setup all = {.count = 8000, .reach = 1};
    covey_runtime *runtime = add_nodes(new_runtime(1), &all);
    set_conditions(runtime, all.kind, all.kind, (covey_network){.loss = 0.5});
    ping_for(runtime, &all, 1, 0);
    uint32_t patterns[4] = {0};
    for (uint32_t number = 0; number < all.count; number++) {
        const node *one = node_at(runtime, &all, number);
        patterns[2 * one->copies[0] + one->copies[1]]++;
    }
    for (int pattern = 0; pattern < 4; pattern++)
        assert_share(patterns[pattern], all.count, 0.25);
    covey_runtime_destroy(runtime);
}

START_TEST(mail_for_a_group_fares_member_by_member_and_mail_to_oneself_is_exempt)
{
    node_setup all = {.count = 1001, .zero_pings_all = true};
    covey_runtime *runtime = add_nodes(new_runtime(3), &all);
    set_conditions(runtime, all.kind, all.kind,
                   (covey_network){.latency = 1, .jitter = 599, .loss = 0.5});
    ping_for(runtime, &all, 10, 600);
    node total = total_of(runtime, &all);
    ck_assert(total.waits[0] == 10 && node_at(runtime, &all, 0)->waits[0] == 10);
    assert_share(total.waits[LATENCY_BINS - 1], 10000, 0.5 * 594 / 600);
    covey_runtime_destroy(runtime);
}

static covey_runtime *start_busy(uint32_t threads, node_setup *all, bool in_runs)
{
    *all = (node_setup){700, 250, .pings_echo = true, .in_runs = in_runs, .zero_pings_all = true};
    covey_runtime *runtime = add_nodes(new_runtime(threads), all);
    set_conditions(runtime, all->kind, all->kind, (covey_network){.jitter = 2, .loss = 0.1});
    set_conditions(runtime, all->kind, all->echo, (covey_network){.jitter = 3, .loss = 0.1});
    set_conditions(runtime, all->echo, all->kind, (covey_network){.type = &ping_type, .jitter = 1});
    covey_partition cut = {sizeof cut, covey_actor_id(all->kind, 100),
                           covey_actor_id(all->kind, 299), .until = 6};
    MUST(runtime, covey_runtime_partition(runtime, &cut));
    MUST(runtime, covey_runtime_step(runtime, 4));
    return runtime;
}

START_TEST(deliveries_hashes_and_snapshots_do_not_depend_on_threads_or_on_runs)
{
    node_setup first_setup, node_setup;
    covey_runtime *first = start_busy(1, &first_setup, false);
    void *wanted, *bytes;
    size_t wanted_size, size;
    MUST(first, covey_runtime_snapshot(first, &wanted, &wanted_size));
    uint64_t midway = covey_runtime_hash(first);
    ck_assert_uint_gt(covey_runtime_in_transit(first), 1000);
    MUST(first, covey_runtime_step(first, 6));
    for (size_t i = 0; i < COVEY_COUNT(thread_counts); i++) {
        covey_runtime *other = start_busy(thread_counts[i], &node_setup, true);
        MUST(other, covey_runtime_snapshot(other, &bytes, &size));
        ck_assert(size == wanted_size && memcmp(bytes, wanted, size) == 0);
        for (int pass = 0; pass < 2; pass++) {
            ck_assert_uint_eq(covey_runtime_hash(other), midway);
            MUST(other, covey_runtime_step(other, 6));
            ck_assert_uint_eq(covey_runtime_hash(other), covey_runtime_hash(first));
            set_conditions(other, node_setup.kind, node_setup.echo, (covey_network){.loss = 1});
            ck_assert_uint_ne(covey_runtime_hash(other), covey_runtime_hash(first));
            MUST(other, covey_runtime_restore(other, wanted, wanted_size));
        }
        covey_release(NULL, bytes);
        covey_runtime_destroy(other);
    }
    covey_release(NULL, wanted);
    covey_runtime_destroy(first);
}

START_TEST(a_partition_cuts_the_mail_that_crosses_it_until_its_last_tick)
{
    node_setup all = {.count = 10, .reach = 1};
    covey_runtime *runtime = add_nodes(new_runtime(1), &all);
    covey_partition cut = {sizeof cut, covey_actor_id(all.kind, 3), covey_actor_id(all.kind, 5),
                           .until = 4};
    MUST(runtime, covey_runtime_step(runtime, 1));
    MUST(runtime, covey_runtime_partition(runtime, &cut));
    ping_for(runtime, &all, 9, 0);
    for (uint32_t number = 0; number < all.count; number++)
        ck_assert_uint_eq(node_at(runtime, &all, number)->copies[0],
                          number == 3 || number == 6 ? 7 : 10);
    uint64_t whole = covey_runtime_hash(runtime);
    cut.until = UINT64_MAX;
    MUST(runtime, covey_runtime_partition(runtime, &cut));
    ck_assert_uint_ne(covey_runtime_hash(runtime), whole);
    cut.until = 0;
    MUST(runtime, covey_runtime_partition(runtime, &cut));
    ck_assert_uint_eq(covey_runtime_hash(runtime), whole);
    covey_runtime_destroy(runtime);
}

START_TEST(held_mail_outlives_its_sender_unless_the_network_says_otherwise)
{
    for (uint32_t flags = 0; flags <= COVEY_NETWORK_LIVING_SENDERS; flags++) {
        node_setup all = {.count = 5, .pings_echo = true, .in_runs = true};
        covey_runtime *runtime = add_nodes(new_runtime(2), &all);
        set_conditions(runtime, all.kind, all.echo, (covey_network){.latency = 3, .flags = flags});
        MUST(runtime, covey_runtime_step(runtime, 1));
        MUST(runtime,
             covey_runtime_send(runtime, covey_actor_id(all.kind, 2), &covey_stop_type, NULL));
        ping_for(runtime, &all, 0, 3);
        ck_assert_uint_eq(total_of(runtime, &all).waits[3], 8);
        ck_assert_uint_eq(covey_runtime_count(runtime, COVEY_DEAD_LETTERS), flags ? 0 : 2);
        covey_runtime_destroy(runtime);
    }
}

START_TEST(held_mail_keeps_its_blobs)
{
    node_setup all = {.count = 2};
    covey_runtime *runtime = add_nodes(new_runtime(1), &all);
    set_conditions(runtime, all.kind, all.kind, (covey_network){.latency = 3});
    MUST(runtime,
         covey_runtime_send(runtime, covey_actor_id(all.kind, 0), &send_blob_signal, NULL));
    ping_for(runtime, &all, 0, 4);
    ck_assert_uint_eq(node_at(runtime, &all, 1)->enclosed, 42);
    covey_runtime_destroy(runtime);
}

typedef struct tap_counts {
    uint64_t lost, strange, digest;
} tap_counts;

/* A node's ping must be triggered by its timer, in the first round of the tick that the ping
 * carries. */
static void count_mail(void *user, const covey_mail *mail)
{
    tap_counts *seen = user;
    for (uint32_t i = 0; mail->type == &ping_type && i < mail->count; i++) {
        const covey_trigger *trigger = &mail->triggers[i];
        seen->lost += mail->outcome == COVEY_MAIL_LOST;
        seen->strange += trigger->sort != COVEY_TRIGGER_MESSAGE ||
                         (covey_kind_of(mail->from[i]) &&
                          trigger->mark.tick != ((const ping *)mail->messages)[i].tick);
        seen->digest = seen->digest * 1000003 + mail->from[i] * 31 + mail->to[i] * 7 +
                       mail->outcome + trigger->mark.index;
    }
}

START_TEST(a_tap_sees_lost_mail_and_what_caused_held_mail_on_any_threads)
{
    tap_counts first = {0};
    for (size_t i = 0; i < 3; i++) {
        node_setup all = {600, 250, .pings_echo = true, .in_runs = i, .zero_pings_all = true};
        covey_runtime *runtime = add_nodes(new_runtime(thread_counts[i]), &all);
        set_conditions(runtime, all.kind, all.kind, (covey_network){.jitter = 2, .loss = 0.3});
        set_conditions(runtime, all.kind, all.echo, (covey_network){.jitter = 2, .loss = 0.3});
        tap_counts seen = {0};
        covey_tap *tap;
        covey_tap_options options = {sizeof options, count_mail, &seen, .finds_triggers = true};
        MUST(runtime, covey_runtime_add_tap(runtime, &options, &tap));
        ping_for(runtime, &all, 4, 2);
        assert_share((double)seen.lost, 4 * (1200 + 599) + 6 * 600, 0.3);
        ck_assert_uint_eq(seen.strange, 0);
        first = i ? first : seen;
        ck_assert_uint_eq(seen.digest, first.digest);
        covey_runtime_destroy(runtime);
    }
}

START_TEST(conditions_are_read_back_only_as_far_as_the_hosts_struct_goes)
{
    node_setup all = {.count = 2};
    covey_runtime *runtime = add_nodes(new_runtime(1), &all);
    covey_network given = {sizeof given, all.kind, all.kind, .latency = 3, .loss = 0.5};
    MUST(runtime, covey_runtime_set_network(runtime, &given));
    covey_network older = {offsetof(covey_network, loss), all.kind, all.kind, .loss = 7};
    ck_assert(covey_runtime_network(runtime, &older) && older.latency == 3 && older.loss == 7);
    covey_runtime_destroy(runtime);
}
END_TEST

START_TEST(wrong_conditions_and_partitions_are_refused)
{
    node_setup all = {.count = 2};
    covey_runtime *runtime = add_nodes(new_runtime(1), &all);
    const covey_id kind = all.kind, one = covey_actor_id(kind, 1);
    const size_t size = sizeof(covey_network);
    static const covey_layout unknown = COVEY_SIGNAL("unknown");
    const covey_network networks[] = {{0, kind, .to = kind},
                                      {size, one, .to = kind},
                                      {size, kind, .to = COVEY_HOST},
                                      {size, kind, kind, .type = &unknown},
                                      {size, kind, kind, .jitter = COVEY_MAX_LATENCY + 1},
                                      {size, kind, kind, .loss = NAN},
                                      {size, kind, kind, .flags = COVEY_NETWORK_LIVING_SENDERS}};
    const covey_partition partitions[] = {{sizeof *partitions, one, .last = one - 1},
                                          {sizeof *partitions, kind, .last = kind},
                                          {sizeof *partitions, one, .last = all.echo}};
    uint64_t hash = covey_runtime_hash(runtime);
    for (size_t i = 0; i < COVEY_COUNT(networks); i++)
        ck_assert_int_eq(covey_runtime_set_network(runtime, &networks[i]), COVEY_ERROR_ARGUMENT);
    for (size_t i = 0; i < COVEY_COUNT(partitions); i++)
        ck_assert_int_eq(covey_runtime_partition(runtime, &partitions[i]), COVEY_ERROR_ARGUMENT);
    ck_assert_int_eq(covey_runtime_set_network(runtime, NULL), COVEY_ERROR_ARGUMENT);
    ck_assert_uint_eq(covey_runtime_hash(runtime), hash);
    covey_runtime_destroy(runtime);
}

START_TEST(too_much_held_mail_is_an_error_that_names_the_sender)
{
    covey_runtime *runtime;
    covey_runtime_options options = {sizeof options, .threads = 1, .max_mail_bytes = 100000};
    ck_assert_int_eq(covey_runtime_new(&runtime, &options, NULL), COVEY_OK);
    node_setup all = {.count = 300, .zero_pings_all = true};
    add_nodes(runtime, &all);
    set_conditions(runtime, all.kind, all.kind, (covey_network){.latency = 1000});
    ck_assert_int_eq(covey_runtime_step(runtime, 100), COVEY_ERROR_LIMIT);
    assert_contains(covey_runtime_error(runtime)->message, "busiest sender was radio/0");
    covey_runtime_destroy(runtime);
}

START_TEST(running_out_of_memory_in_the_network_is_an_error_without_a_leak)
{
    covey_status status = COVEY_ERROR_MEMORY;
    for (size_t later = 1; status != COVEY_OK; later++) {
        watched_memory memory = {0};
        covey_runtime *runtime;
        covey_runtime_options options = {sizeof options, .threads = 1,
                                         .allocator = watch_memory(&memory)};
        ck_assert_int_eq(covey_runtime_new(&runtime, &options, NULL), COVEY_OK);
        node_setup all = {20, 1, .pings_echo = true, .in_runs = true};
        add_nodes(runtime, &all);
        memory.fail_at = memory.calls + later;
        covey_network network = {sizeof network, all.kind, all.echo, .jitter = 2, .loss = 0.1};
        void *bytes = NULL;
        size_t size;
        if ((status = covey_runtime_set_network(runtime, &network)) == COVEY_OK &&
            (status = covey_runtime_step(runtime, 3)) == COVEY_OK &&
            (status = covey_runtime_snapshot(runtime, &bytes, &size)) == COVEY_OK)
            status = covey_runtime_restore(runtime, bytes, size);
        ck_assert_int_eq(status, memory.calls < memory.fail_at ? COVEY_OK : COVEY_ERROR_MEMORY);
        covey_release(&options.allocator, bytes);
        covey_runtime_destroy(runtime);
        ck_assert_uint_eq(memory.live, 0);
    }
}

void add_network_tests(TCase *tests)
{
    tcase_add_test(tests, loss_and_jitter_have_their_distributions_and_mail_keeps_its_order);
    tcase_add_test(tests, two_messages_between_the_same_actors_are_lost_independently);
    tcase_add_test(tests, mail_for_a_group_fares_member_by_member_and_mail_to_oneself_is_exempt);
    tcase_add_test(tests, deliveries_hashes_and_snapshots_do_not_depend_on_threads_or_on_runs);
    tcase_add_test(tests, a_partition_cuts_the_mail_that_crosses_it_until_its_last_tick);
    tcase_add_test(tests, held_mail_outlives_its_sender_unless_the_network_says_otherwise);
    tcase_add_test(tests, held_mail_keeps_its_blobs);
    tcase_add_test(tests, a_tap_sees_lost_mail_and_what_caused_held_mail_on_any_threads);
    tcase_add_test(tests, conditions_are_read_back_only_as_far_as_the_hosts_struct_goes);
    tcase_add_test(tests, wrong_conditions_and_partitions_are_refused);
    tcase_add_test(tests, too_much_held_mail_is_an_error_that_names_the_sender);
    tcase_add_test(tests, running_out_of_memory_in_the_network_is_an_error_without_a_leak);
}
