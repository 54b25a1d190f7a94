/* The command's signal handlers. */
#include "sim/cli/common/signals.h"

#include <errno.h>
#include <poll.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "sim/cli/common/process.h"

/* Interrupts that come within this time count as one, because timeout(1) and some terminals deliver
 * an interrupt twice. */
#define REPEAT_MILLISECONDS 1000

static atomic_bool is_deferred;
static atomic_llong first_interrupt; /* its time in milliseconds, or 0 if there was none */

/* Prints the message only if that cannot block, since standard error may be what is stuck. */
static _Noreturn void exit_at_once(exit_status status, const char *message)
{
    if (poll(&(struct pollfd){.fd = STDERR_FILENO, .events = POLLOUT}, 1, 0) > 0)
        (void)!write(STDERR_FILENO, message, strlen(message));
    _exit((int)status);
}

static void on_interrupt(int signal)
{
    (void)signal;
    long long now = (long long)(clock_seconds() * 1000) + 1, first = 0;
    bool is_first = atomic_compare_exchange_strong(&first_interrupt, &first, now);
    if (!atomic_load(&is_deferred) || (!is_first && now - first >= REPEAT_MILLISECONDS))
        exit_at_once(STATUS_INTERRUPTED, "covey: interrupted\n");
}

/* libzmq and czmq abort if they are refused memory or a descriptor, which another thread may have
 * just taken. Any other abort continues when this handler returns. */
static void on_abort(int signal)
{
    (void)signal;
    if (errno == ENOMEM)
        exit_at_once(STATUS_FAILED, "covey: out of memory\n");
    if (errno == EMFILE)
        exit_at_once(STATUS_FAILED, "covey: out of file descriptors; raise 'ulimit -n'\n");
}

void signals_install(void)
{
    /* SA_RESTART is left out, so that an interrupt can end the wait to open a FIFO that nobody
     * reads. */
    struct sigaction interrupt = {.sa_handler = on_interrupt}, ignore = {.sa_handler = SIG_IGN};
    sigaction(SIGINT, &interrupt, NULL);
    sigaction(SIGTERM, &interrupt, NULL);
    struct sigaction hang_up; /* nohup starts the command with this ignored */
    if (sigaction(SIGHUP, NULL, &hang_up) == 0 && hang_up.sa_handler != SIG_IGN)
        sigaction(SIGHUP, &interrupt, NULL);
    /* If SIGCHLD were inherited as ignored, a child's exit status would be lost. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    sigaction(SIGABRT, &(struct sigaction){.sa_handler = on_abort, .sa_flags = (int)SA_RESETHAND},
              NULL);
    sigaction(SIGPIPE, &ignore, NULL);
    sigaction(SIGXFSZ, &ignore, NULL);
}

void signals_defer(void)
{
    atomic_store(&is_deferred, true);
}

bool is_interrupted(void)
{
    return atomic_load(&first_interrupt) != 0;
}

sigset_t signals_block(void)
{
    sigset_t interrupts, before;
    sigemptyset(&interrupts);
    sigaddset(&interrupts, SIGINT);
    sigaddset(&interrupts, SIGTERM);
    sigaddset(&interrupts, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &interrupts, &before);
    return before;
}

void signals_unblock(const sigset_t *before)
{
    pthread_sigmask(SIG_SETMASK, before, NULL);
}
