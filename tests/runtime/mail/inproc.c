/* Tests that mail between threads goes through ZeroMQ. The linker redirects the library's ZeroMQ
 * calls to the wrappers here (--wrap), so the tests watch the sockets themselves and need not trust
 * the runtime's counters. */
#include "tests/runtime/suites.h"
#include "tests/runtime/support/scripted_actor.h"

#include <zmq.h>

enum {
    ACTORS = 2048,
    PAGE = COVEY_MAX_RUN
};

static struct {
    atomic_uint binds, other_binds, sent, received, copied;
    atomic_size_t bytes;
    _Atomic(void *) frames[64];
    atomic_bool cut;
} observed;

int real_bind(void *socket, const char *address) __asm__("__real_zmq_bind");
int real_send(zmq_msg_t *message, void *socket, int flags) __asm__("__real_zmq_msg_send");
int real_receive(zmq_msg_t *message, void *socket, int flags) __asm__("__real_zmq_msg_recv");
int wrapped_bind(void *socket, const char *address) __asm__("__wrap_zmq_bind");
int wrapped_send(zmq_msg_t *message, void *socket, int flags) __asm__("__wrap_zmq_msg_send");
int wrapped_receive(zmq_msg_t *message, void *socket, int flags) __asm__("__wrap_zmq_msg_recv");

int wrapped_bind(void *socket, const char *address)
{
    observed.binds++;
    observed.other_binds += strncmp(address, "inproc://", strlen("inproc://")) != 0;
    return real_bind(socket, address);
}

int wrapped_send(zmq_msg_t *message, void *socket, int flags)
{
    observed.frames[observed.sent++ % COVEY_COUNT(observed.frames)] = zmq_msg_data(message);
    return real_send(message, socket, flags);
}

int wrapped_receive(zmq_msg_t *message, void *socket, int flags)
{
    int result = real_receive(message, socket, flags);
    if (result < 0 || observed.cut)
        return -1;
    bool was_sent = false;
    for (size_t i = 0; i < COVEY_COUNT(observed.frames); i++)
        was_sent |= observed.frames[i] == zmq_msg_data(message);
    observed.received++;
    observed.copied += !was_sent;
    observed.bytes += zmq_msg_size(message);
    return result;
}

/* With two threads, the next page of actors always belongs to the other thread. */
static void greet_next_page(covey_context *context, const script_fixture *fixture,
                            scripted_actor *self, const covey_message *message)
{
    (void)self;
    if (message->from == COVEY_HOST)
        send_word(context, scripted_id(fixture, (covey_number_of(message->to) + PAGE) % ACTORS), 1);
}

static void start_observing(script_fixture *fixture, uint32_t threads)
{
    memset(&observed, 0, sizeof observed);
    script_fixture_init(fixture, new_runtime(threads), ACTORS, greet_next_page);
    host_send_word(fixture, fixture->kind, 0);
}

START_TEST(mail_crosses_threads_through_inproc_sockets_in_batches_without_a_copy)
{
    script_fixture fixture;
    start_observing(&fixture, 2);
    step(&fixture, 1);
    for (uint32_t i = 0; i < ACTORS; i++)
        ck_assert_uint_eq(scripted_state(&fixture, i)->senders[1],
                          scripted_id(&fixture, (i + ACTORS - PAGE) % ACTORS));
    ck_assert_uint_eq(observed.binds, 2);
    ck_assert_uint_eq(observed.other_binds, 0);
    /* One frame takes the host's message to the second thread, and one goes each way with the
     * actors' messages. */
    ck_assert_uint_eq(observed.sent, 3);
    ck_assert_uint_eq(observed.received, 3);
    ck_assert_uint_eq(covey_runtime_count(fixture.runtime, COVEY_FRAMES), 3);
    ck_assert_uint_eq(observed.copied, 0);
    ck_assert_uint_ge(observed.bytes, ACTORS * sizeof(covey_message));
    covey_runtime_destroy(fixture.runtime);
}
END_TEST

START_TEST(with_the_sockets_cut_no_mail_reaches_the_other_thread)
{
    script_fixture fixture;
    start_observing(&fixture, 2);
    observed.cut = true;
    ck_assert_int_eq(covey_runtime_step(fixture.runtime, 1), COVEY_ERROR_SYSTEM);
    assert_contains(covey_runtime_error(fixture.runtime)->message, "lost a batch between threads");
    ck_assert_uint_eq(covey_runtime_count(fixture.runtime, COVEY_MESSAGES), ACTORS / 2);
    observed.cut = false;
    covey_runtime_destroy(fixture.runtime);
}
END_TEST

START_TEST(one_thread_opens_no_socket)
{
    script_fixture fixture;
    start_observing(&fixture, 1);
    step(&fixture, 1);
    ck_assert_uint_eq(covey_runtime_count(fixture.runtime, COVEY_MESSAGES), 2 * (uint64_t)ACTORS);
    ck_assert_uint_eq(observed.binds + observed.sent, 0);
    covey_runtime_destroy(fixture.runtime);
}
END_TEST

void add_mail_inproc_tests(TCase *tests)
{
    tcase_add_test(tests, mail_crosses_threads_through_inproc_sockets_in_batches_without_a_copy);
    tcase_add_test(tests, with_the_sockets_cut_no_mail_reaches_the_other_thread);
    tcase_add_test(tests, one_thread_opens_no_socket);
}
