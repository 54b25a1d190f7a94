/* That mail between threads goes through ZeroMQ. The linker sends the library's calls of these
 * functions here first (--wrap), so the tests see the sockets and not the runtime's word for them.
 */
#include "tests/runtime/support/scripted_actor.h"
#include "tests/runtime/suites.h"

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
} tap;

int real_bind(void *socket, const char *address) __asm__("__real_zmq_bind");
int real_send(zmq_msg_t *message, void *socket, int flags) __asm__("__real_zmq_msg_send");
int real_receive(zmq_msg_t *message, void *socket, int flags) __asm__("__real_zmq_msg_recv");
int tapped_bind(void *socket, const char *address) __asm__("__wrap_zmq_bind");
int tapped_send(zmq_msg_t *message, void *socket, int flags) __asm__("__wrap_zmq_msg_send");
int tapped_receive(zmq_msg_t *message, void *socket, int flags) __asm__("__wrap_zmq_msg_recv");

int tapped_bind(void *socket, const char *address)
{
    tap.binds++;
    tap.other_binds += strncmp(address, "inproc://", strlen("inproc://")) != 0;
    return real_bind(socket, address);
}

int tapped_send(zmq_msg_t *message, void *socket, int flags)
{
    tap.frames[tap.sent++ % COVEY_COUNT(tap.frames)] = zmq_msg_data(message);
    return real_send(message, socket, flags);
}

int tapped_receive(zmq_msg_t *message, void *socket, int flags)
{
    int result = real_receive(message, socket, flags);
    if (result < 0 || tap.cut)
        return -1;
    bool was_sent = false;
    for (size_t i = 0; i < COVEY_COUNT(tap.frames); i++)
        was_sent |= tap.frames[i] == zmq_msg_data(message);
    tap.received++;
    tap.copied += !was_sent;
    tap.bytes += zmq_msg_size(message);
    return result;
}

/* With two threads, the next page is always the other thread's. */
static void greet_next_page(covey_context *context, const show *play, puppet *self,
                            const covey_message *message)
{
    (void)self;
    if (message->from == COVEY_HOST)
        say(context, puppet_id(play, (covey_number_of(message->to) + PAGE) % ACTORS), 1);
}

static void open_tapped(show *play, uint32_t threads)
{
    memset(&tap, 0, sizeof tap);
    open_show(play, new_runtime(threads), ACTORS, greet_next_page);
    cue(play, play->kind, 0);
}

START_TEST(mail_crosses_threads_through_inproc_sockets_in_batches_without_a_copy)
{
    show play;
    open_tapped(&play, 2);
    step(&play, 1);
    for (uint32_t i = 0; i < ACTORS; i++)
        ck_assert_uint_eq(puppet_of(&play, i)->senders[1],
                          puppet_id(&play, (i + ACTORS - PAGE) % ACTORS));
    ck_assert_uint_eq(tap.binds, 2);
    ck_assert_uint_eq(tap.other_binds, 0);
    /* One frame takes the host's cue to the second thread, and one goes each way with greetings. */
    ck_assert_uint_eq(tap.sent, 3);
    ck_assert_uint_eq(tap.received, 3);
    ck_assert_uint_eq(covey_runtime_count(play.runtime, COVEY_FRAMES), 3);
    ck_assert_uint_eq(tap.copied, 0);
    ck_assert_uint_ge(tap.bytes, ACTORS * sizeof(covey_message));
    covey_runtime_destroy(play.runtime);
}
END_TEST

START_TEST(with_the_sockets_cut_no_mail_reaches_the_other_thread)
{
    show play;
    open_tapped(&play, 2);
    tap.cut = true;
    ck_assert_int_eq(covey_runtime_step(play.runtime, 1), COVEY_ERROR_SYSTEM);
    assert_contains(covey_runtime_error(play.runtime)->message, "lost a batch between threads");
    ck_assert_uint_eq(covey_runtime_count(play.runtime, COVEY_MESSAGES), ACTORS / 2);
    tap.cut = false;
    covey_runtime_destroy(play.runtime);
}
END_TEST

START_TEST(one_thread_opens_no_socket)
{
    show play;
    open_tapped(&play, 1);
    step(&play, 1);
    ck_assert_uint_eq(covey_runtime_count(play.runtime, COVEY_MESSAGES), 2 * (uint64_t)ACTORS);
    ck_assert_uint_eq(tap.binds + tap.sent, 0);
    covey_runtime_destroy(play.runtime);
}
END_TEST

void add_wire_tests(TCase *tests)
{
    tcase_add_test(tests, mail_crosses_threads_through_inproc_sockets_in_batches_without_a_copy);
    tcase_add_test(tests, with_the_sockets_cut_no_mail_reaches_the_other_thread);
    tcase_add_test(tests, one_thread_opens_no_socket);
}
