/* Tests recording one actor's scenes and rehearsing them in another runtime, where it runs
 * alone. */
#include <covey/blob.h>
#include <covey/scene.h>

#include "tests/runtime/suites.h"
#include "tests/runtime/support/random_actors.h"
#include "tests/runtime/support/scripted_actor.h"

/* Rehearses each scene as it is recorded, until one goes wrong. */
typedef struct rehearser {
    covey_runtime *runtime;
    covey_rehearsal rehearsal;
    covey_status status;
    uint64_t mail; /* messages that a tap has seen the actor get */
    covey_id actor;
} rehearser;

static void rehearse(void *user, const void *scene, size_t size)
{
    rehearser *alone = user;
    if (alone->status == COVEY_OK)
        alone->status = covey_runtime_rehearse(alone->runtime, scene, size, &alone->rehearsal);
}

static void count_mail(void *user, const covey_mail *mail)
{
    rehearser *alone = user;
    for (size_t i = 0; mail->outcome == COVEY_MAIL_DELIVERED && i < mail->count; i++)
        alone->mail += mail->to[i] == alone->actor;
}

static void follow(covey_runtime *runtime, rehearser *alone)
{
    covey_tap *tap;
    covey_tap_options options = {sizeof options, count_mail, .user = alone};
    MUST(runtime, covey_runtime_follow(runtime, alone->actor, rehearse, alone, &tap));
    MUST(runtime, covey_runtime_add_tap(runtime, &options, &tap));
}

/* The cases are an actor that takes mail singly, one that takes runs, one that is spawned later,
 * and a service. */
START_TEST(a_random_actor_does_the_same_alone)
{
    random_actors population, replicas;
    covey_runtime *runtime = new_runtime(3);
    rehearser alone = {.runtime = new_runtime(1)};
    MUST(runtime, random_actors_init(&population, runtime, 300));
    MUST(alone.runtime, random_actors_init(&replicas, alone.runtime, 0));
    const covey_id actors[] = {covey_actor_id(population.kinds[0], 2),
                               covey_actor_id(population.kinds[1], 258),
                               covey_actor_id(population.kinds[1], 301), population.echo};
    alone.actor = actors[_i];
    MUST(runtime, covey_runtime_step(runtime, 1));
    follow(runtime, &alone);
    MUST(runtime, covey_runtime_step(runtime, 8));
    MUST(alone.runtime, alone.status);
    ck_assert_uint_eq(alone.rehearsal.received, alone.mail);
    ck_assert_uint_gt(alone.rehearsal.sent, 0);
    ck_assert_int_eq(covey_runtime_step(alone.runtime, 1), COVEY_ERROR_ARGUMENT);
    covey_runtime_destroy(runtime);
    covey_runtime_destroy(alone.runtime);
}
END_TEST

/* Each of these scripts reads `other`, which has a different value in each of the two runtimes. */

static void leak_into_mail(covey_context *context, const script_fixture *fixture,
                           scripted_actor *self, const covey_message *message)
{
    (void)self;
    if (word_in(message) == 2)
        send_word(context, COVEY_HOST, (uint32_t)fixture->other);
}

static void leak_into_state(covey_context *context, const script_fixture *fixture,
                            scripted_actor *self, const covey_message *message)
{
    (void)context;
    self->value = word_in(message) == 2 ? fixture->other : 0;
}

static void leak_into_timer(covey_context *context, const script_fixture *fixture,
                            scripted_actor *self, const covey_message *message)
{
    (void)self;
    if (word_in(message) == 2)
        covey_set_timer(context, (covey_timer){fixture->kind, &signal_a_type,
                                               .after = (uint32_t)fixture->other});
}

static void fail_alone(covey_context *context, const script_fixture *fixture, scripted_actor *self,
                       const covey_message *message)
{
    (void)self;
    if (word_in(message) == 2 && fixture->other == 8)
        covey_fail(context, "stage fright");
}

static covey_status run_and_rehearse(script *act, rehearser *alone, script_fixture *replica)
{
    script_fixture fixture;
    script_fixture_init(&fixture, new_runtime(1), 5, act);
    script_fixture_init(replica, new_runtime(1), 5, act);
    fixture.other = 7;
    replica->other = 8;
    *alone = (rehearser){.runtime = replica->runtime, .actor = scripted_id(&fixture, 3)};
    follow(fixture.runtime, alone);
    for (uint32_t word = 1; word <= 3; word++) {
        covey_blob news = covey_blob_of_words(covey_runtime_blobs(fixture.runtime), &word, 1);
        MUST(fixture.runtime, covey_runtime_publish(fixture.runtime, fixture.kind, news));
        host_send_word(&fixture, fixture.kind, word);
        step(&fixture, 1);
    }
    covey_runtime_destroy(fixture.runtime);
    return alone->status;
}

START_TEST(an_actor_that_depends_on_more_than_its_mail_is_found_out)
{
    static const struct {
        script *act;
        const char *error;
    } cases[] = {
        {leak_into_mail,
         "at tick 2, in the whole run puppet/3 sent \"word\" to host with number = 7, "
         "but alone it sent \"word\" to host with number = 8"},
        {leak_into_state,
         "puppet/3 kept its state with value = 7, but alone it kept its state with "
         "value = 8"},
        {leak_into_timer,
         "alone it set the timer \"bell\" to puppet/* (after 8, phase 0, every 0)"},
        {fail_alone, "puppet/3 kept its state, but alone it failed"},
    };
    rehearser alone;
    script_fixture replica;
    ck_assert_int_eq(run_and_rehearse(cases[_i].act, &alone, &replica), COVEY_ERROR_DIFFERENCE);
    assert_contains(covey_runtime_error(alone.runtime)->message, cases[_i].error);
    covey_runtime_destroy(alone.runtime);
}
END_TEST

static void add_up_bulletins(covey_context *context, const script_fixture *fixture,
                             scripted_actor *self, const covey_message *message)
{
    size_t count;
    (void)message;
    self->value +=
        *covey_blob_words(covey_blobs_of(context), covey_bulletin(context, fixture->kind), &count);
}

START_TEST(a_rehearsal_has_the_bulletins_of_the_run_and_no_other_actor_runs)
{
    rehearser alone;
    script_fixture replica;
    MUST(alone.runtime, run_and_rehearse(add_up_bulletins, &alone, &replica));
    ck_assert_uint_eq(scripted_state(&replica, 3)->value, 1 + 2 + 3);
    ck_assert_uint_eq(scripted_state(&replica, 2)->heard, 0);
    ck_assert_uint_eq(alone.rehearsal.last_tick, 3);
    covey_runtime_destroy(alone.runtime);
}
END_TEST

static void rehearse_every_cut(void *user, const void *scene, size_t size)
{
    rehearser *alone = user;
    for (size_t cut = 0; cut <= size; cut++)
        alone->mail +=
            covey_runtime_rehearse(alone->runtime, scene, cut, &alone->rehearsal) == COVEY_OK;
}

START_TEST(only_a_whole_scene_is_accepted_and_only_one_actor_can_be_followed)
{
    script_fixture fixture, replica;
    covey_tap *tap;
    script_fixture_init(&fixture, new_runtime(1), 1, NULL);
    script_fixture_init(&replica, new_runtime(1), 1, NULL);
    rehearser alone = {.runtime = replica.runtime};
    ck_assert_int_eq(covey_runtime_follow(fixture.runtime, fixture.kind, rehearse, &alone, &tap),
                     COVEY_ERROR_ARGUMENT);
    MUST(fixture.runtime, covey_runtime_follow(fixture.runtime, scripted_id(&fixture, 0),
                                               rehearse_every_cut, &alone, &tap));
    host_send_word(&fixture, fixture.kind, 1);
    step(&fixture, 1);
    ck_assert_uint_eq(alone.mail, 1);
    covey_runtime_destroy(fixture.runtime);
    covey_runtime_destroy(alone.runtime);
}
END_TEST

void add_observe_scene_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_random_actor_does_the_same_alone, 0, 4);
    tcase_add_loop_test(tests, an_actor_that_depends_on_more_than_its_mail_is_found_out, 0, 4);
    tcase_add_test(tests, a_rehearsal_has_the_bulletins_of_the_run_and_no_other_actor_runs);
    tcase_add_test(tests, only_a_whole_scene_is_accepted_and_only_one_actor_can_be_followed);
}
