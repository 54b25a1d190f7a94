#include "runtime/service/pool_workers_chute.h"

#include "runtime/mail/inproc_socket.h"

enum {
    SENDING,
    TAKING
};

bool covey_chute_open(covey_chute *chute, void *context, void **sockets, const char *address)
{
    *chute = (covey_chute){.lock = PTHREAD_MUTEX_INITIALIZER, .sockets = sockets};
    return covey_socket_open(context, &sockets[SENDING], ZMQ_PUSH) &&
           covey_socket_open(context, &sockets[TAKING], ZMQ_PULL) &&
           covey_socket_bind(sockets[TAKING], address) &&
           covey_socket_connect(sockets[SENDING], address);
}

void covey_chute_close(covey_chute *chute)
{
    if (chute->sockets)
        pthread_mutex_destroy(&chute->lock);
}

bool covey_chute_put(covey_chute *chute, covey_errand *errand)
{
    errand->behind = NULL;
    pthread_mutex_lock(&chute->lock);
    bool is_sent = true;
    if (chute->last) {
        chute->last->behind = errand;
    } else {
        is_sent = covey_socket_send(chute->sockets[SENDING], errand, sizeof *errand);
        chute->is_loaded = is_sent;
    }
    chute->last = is_sent ? errand : NULL;
    pthread_mutex_unlock(&chute->lock);
    return is_sent;
}

covey_errand *covey_chute_take(covey_chute *chute, bool wait)
{
    /* Finding a socket empty costs both its ends a system call. */
    if (!wait && !chute->is_loaded)
        return NULL;
    size_t size;
    covey_errand *first = covey_socket_receive(chute->sockets[TAKING], wait, &size);
    if (!first)
        return NULL;
    pthread_mutex_lock(&chute->lock);
    chute->last = NULL;
    chute->is_loaded = false;
    pthread_mutex_unlock(&chute->lock);
    return first;
}
