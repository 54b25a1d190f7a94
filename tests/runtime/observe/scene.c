#include <covey/blob.h>
#include <covey/scene.h>

#include "tests/runtime/support/scripted_actor.h"
#include "tests/runtime/support/random_actors.h"
#include "tests/runtime/suites.h"

/* Rehearses each scene as it is made, until one goes wrong. */
typedef struct stage {
    covey_runtime *runtime;
    covey_rehearsal rehearsal;
    covey_status status;
    uint64_t mail; /* that a tap has seen the actor get */
    covey_id actor;
} stage;

static void rehearse(void *user, const void *scene, size_t size)
{
    stage *alone = user;
    if (alone->status == COVEY_OK)
        alone->status = covey_runtime_rehearse(alone->runtime, scene, size, &alone->rehearsal);
}

static void count_mail(void *user, const covey_mail *mail)
{
    stage *alone = user;
    for (size_t i = 0; mail->outcome == COVEY_MAIL_DELIVERED && i < mail->count; i++)
        alone->mail += mail->to[i] == alone->actor;
}

static void follow(covey_runtime *runtime, stage *alone)
{
    covey_tap *tap;
    covey_tap_options options = {sizeof options, count_mail, .user = alone};
    MUST(runtime, covey_runtime_follow(runtime, alone->actor, rehearse, alone, &tap));
    MUST(runtime, covey_runtime_add_tap(runtime, &options, &tap));
}

/* One that takes mail singly, one that takes runs, one that is spawned later, and a service. */
START_TEST(a_random_actor_does_the_same_alone)
{
    rabble crowd, understudies;
    covey_runtime *runtime = new_runtime(3);
    stage alone = {.runtime = new_runtime(1)};
    MUST(runtime, gather_rabble(&crowd, runtime, 300));
    MUST(alone.runtime, gather_rabble(&understudies, alone.runtime, 0));
    const covey_id actors[] = {covey_actor_id(crowd.kinds[0], 2),
                               covey_actor_id(crowd.kinds[1], 258),
                               covey_actor_id(crowd.kinds[1], 301), crowd.mirror};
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

/* Each of these reads `other`, which the two runtimes are given different values of. */

static void leak_into_mail(covey_context *context, const show *play, puppet *self,
                           const covey_message *message)
{
    (void)self;
    if (word_in(message) == 2)
        say(context, COVEY_HOST, (uint32_t)play->other);
}

static void leak_into_state(covey_context *context, const show *play, puppet *self,
                            const covey_message *message)
{
    (void)context;
    self->value = word_in(message) == 2 ? play->other : 0;
}

static void leak_into_timer(covey_context *context, const show *play, puppet *self,
                            const covey_message *message)
{
    (void)self;
    if (word_in(message) == 2)
        covey_set_timer(context,
                        (covey_timer){play->kind, &bell_type, .after = (uint32_t)play->other});
}

static void fail_alone(covey_context *context, const show *play, puppet *self,
                       const covey_message *message)
{
    (void)self;
    if (word_in(message) == 2 && play->other == 8)
        covey_fail(context, "stage fright");
}

static covey_status play_twice(script *act, stage *alone, show *understudy)
{
    show play;
    open_show(&play, new_runtime(1), 5, act);
    open_show(understudy, new_runtime(1), 5, act);
    play.other = 7;
    understudy->other = 8;
    *alone = (stage){.runtime = understudy->runtime, .actor = puppet_id(&play, 3)};
    follow(play.runtime, alone);
    for (uint32_t word = 1; word <= 3; word++) {
        covey_blob news = covey_blob_of_words(covey_runtime_blobs(play.runtime), &word, 1);
        MUST(play.runtime, covey_runtime_publish(play.runtime, play.kind, news));
        cue(&play, play.kind, word);
        step(&play, 1);
    }
    covey_runtime_destroy(play.runtime);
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
    stage alone;
    show understudy;
    ck_assert_int_eq(play_twice(cases[_i].act, &alone, &understudy), COVEY_ERROR_DIFFERENCE);
    assert_contains(covey_runtime_error(alone.runtime)->message, cases[_i].error);
    covey_runtime_destroy(alone.runtime);
}
END_TEST

static void add_up_bulletins(covey_context *context, const show *play, puppet *self,
                             const covey_message *message)
{
    size_t count;
    (void)message;
    self->value +=
        *covey_blob_words(covey_blobs_of(context), covey_bulletin(context, play->kind), &count);
}

START_TEST(a_rehearsal_has_the_bulletins_of_the_run_and_no_other_actor_runs)
{
    stage alone;
    show understudy;
    MUST(alone.runtime, play_twice(add_up_bulletins, &alone, &understudy));
    ck_assert_uint_eq(puppet_of(&understudy, 3)->value, 1 + 2 + 3);
    ck_assert_uint_eq(puppet_of(&understudy, 2)->heard, 0);
    ck_assert_uint_eq(alone.rehearsal.last_tick, 3);
    covey_runtime_destroy(alone.runtime);
}
END_TEST

static void rehearse_every_cut(void *user, const void *scene, size_t size)
{
    stage *alone = user;
    for (size_t cut = 0; cut <= size; cut++)
        alone->mail +=
            covey_runtime_rehearse(alone->runtime, scene, cut, &alone->rehearsal) == COVEY_OK;
}

START_TEST(only_a_whole_scene_is_accepted_and_only_one_actor_can_be_followed)
{
    show play, understudy;
    covey_tap *tap;
    open_show(&play, new_runtime(1), 1, NULL);
    open_show(&understudy, new_runtime(1), 1, NULL);
    stage alone = {.runtime = understudy.runtime};
    ck_assert_int_eq(covey_runtime_follow(play.runtime, play.kind, rehearse, &alone, &tap),
                     COVEY_ERROR_ARGUMENT);
    MUST(play.runtime,
         covey_runtime_follow(play.runtime, puppet_id(&play, 0), rehearse_every_cut, &alone, &tap));
    cue(&play, play.kind, 1);
    step(&play, 1);
    ck_assert_uint_eq(alone.mail, 1);
    covey_runtime_destroy(play.runtime);
    covey_runtime_destroy(alone.runtime);
}
END_TEST

void add_scene_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_random_actor_does_the_same_alone, 0, 4);
    tcase_add_loop_test(tests, an_actor_that_depends_on_more_than_its_mail_is_found_out, 0, 4);
    tcase_add_test(tests, a_rehearsal_has_the_bulletins_of_the_run_and_no_other_actor_runs);
    tcase_add_test(tests, only_a_whole_scene_is_accepted_and_only_one_actor_can_be_followed);
}
