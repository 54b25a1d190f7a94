#include "sim/cli/serve/sockets.h"

#include <arpa/inet.h>
#include <sys/resource.h>
#include <sys/un.h>

#include "sim/cli/common/process.h"
#include "sim/cli/common/signals.h"

#define SCHEME_LENGTH 6 /* of "tcp://" and of "ipc://" */
#define LAST_PORT 65535
#define LARGEST_PART (256 << 20)
#define LARGEST_SUBSCRIPTION 1024 /* which must also let a CURVE handshake through */
#define QUEUE_BYTES ((size_t)128 << 20)
#define BYTES_PER_BOID 100
#define FAREWELL_MILLISECONDS 500
#define MOST_REBINDS 1000
#define REBIND_MILLISECONDS 10
#define MOST_KNOCKS_AT_ONCE 8
#define THREADS_NEEDED 2 /* libzmq's, for I/O and for reaping */
#define DESCRIPTORS_NEEDED 24

/* ---- Endpoints ---- */

static bool is_tcp(const listener *listener)
{
    return strncmp(listener->endpoint, "tcp://", SCHEME_LENGTH) == 0;
}

/* The file behind an ipc endpoint, or NULL if it has none by that name. */
static const char *file_of(const listener *listener)
{
    const char *path = listener->endpoint + SCHEME_LENGTH;
    return is_tcp(listener) || *path == '@' ? NULL : path;
}

/* 0 for *, and -1 for anything that is no port. */
static long port_of(const listener *listener)
{
    const char *colon = strrchr(listener->endpoint + SCHEME_LENGTH, ':');
    if (!colon || !colon[1])
        return -1;
    if (strcmp(colon, ":*") == 0)
        return 0;
    long port = strtol(colon + 1, NULL, 10);
    return colon[1 + strspn(colon + 1, "0123456789")] || port > LAST_PORT ? -1 : port;
}

/* Only a literal address counts, since a name could stand for any interface. */
static bool is_loopback(const listener *listener)
{
    const char *start = listener->endpoint + SCHEME_LENGTH;
    char host[ENDPOINT_SIZE];
    (void)snprintf(host, sizeof host, "%.*s", (int)(strrchr(start, ':') - start), start);
    unsigned char address[4];
    return strcmp(host, "[::1]") == 0 ||
           (inet_pton(AF_INET, host, address) == 1 && address[0] == 127);
}

static exit_status plan_door(listener *listener, const char *option, const char *endpoint,
                             const args *args)
{
    static const char by_name[] = "tcp://localhost:";
    bool is_named = strncmp(endpoint, by_name, strlen(by_name)) == 0;
    listener->option = option;
    int length =
        snprintf(listener->endpoint, sizeof listener->endpoint, "%s%s",
                 is_named ? "tcp://127.0.0.1:" : "", endpoint + (is_named ? strlen(by_name) : 0));
    /* For a path of * ZeroMQ would make folders, and leave them behind. */
    bool is_ipc = strncmp(endpoint, "ipc://", SCHEME_LENGTH) == 0 && endpoint[SCHEME_LENGTH] &&
                  endpoint[SCHEME_LENGTH] != '*';
    if (length >= ENDPOINT_SIZE || !(is_ipc || (is_tcp(listener) && port_of(listener) >= 0)))
        return report_error(STATUS_BAD_INPUT,
                            "%s must be like ipc://covey.sock or tcp://127.0.0.1:5555, not '%s'",
                            option, endpoint);
    size_t room = sizeof((struct sockaddr_un){0}.sun_path);
    if (is_ipc && strlen(endpoint + SCHEME_LENGTH) >= room)
        return report_error(STATUS_BAD_INPUT,
                            "%s: a socket's path may have %zu bytes, and '%s' has more", option,
                            room - 1, endpoint + SCHEME_LENGTH);
    if (args->key || file_of(listener))
        return STATUS_DONE;
    if (!is_ipc && !is_loopback(listener))
        return report_error(
            STATUS_BAD_INPUT,
            "%s %s would let other machines in, so it needs --key and --clients; make "
            "keys with 'covey keygen', or use a socket file such as ipc://covey.sock",
            option, endpoint);
    /* Neither a port nor an abstract socket has an owner or permissions. */
    if (!args->allow_anyone)
        return report_error(
            STATUS_BAD_INPUT,
            "%s %s would let in every user of this machine; use a socket file such as "
            "ipc://covey.sock, or --key and --clients, or --allow-anyone",
            option, endpoint);
    return STATUS_DONE;
}

/* Frames go by default to the next port, or to a socket beside the requests'. */
static void endpoint_beside(const listener *listener, char *endpoint, size_t size)
{
    const char *given = listener->endpoint;
    long port = is_tcp(listener) ? port_of(listener) : 0;
    if (port > 0)
        (void)snprintf(endpoint, size, "%.*s:%ld", (int)(strrchr(given, ':') - given), given,
                       port < LAST_PORT ? port + 1 : port - 1);
    else
        (void)snprintf(endpoint, size, "%s%s", given, is_tcp(listener) ? "" : "-frames");
}

exit_status sockets_configure(sockets *sockets, const args *args)
{
    if (!args->key != !args->clients)
        return report_error(STATUS_BAD_INPUT,
                            "--key and --clients go together: the server's secret "
                            "key, and a folder of the public keys that it lets in");
    if (args->key && args->allow_anyone)
        return report_error(STATUS_BAD_INPUT,
                            "--allow-anyone is for a server without keys; leave out "
                            "either it, or --key and --clients");
    exit_status status = plan_door(&sockets->requests, "--bind", args->bind, args);
    if (status != STATUS_DONE)
        return status;
    char beside[2 * ENDPOINT_SIZE];
    endpoint_beside(&sockets->requests, beside, sizeof beside);
    status = plan_door(&sockets->frames, "--publish", args->publish ? args->publish : beside, args);
    if (status != STATUS_DONE || !args->key)
        return status;
    sockets->clients = args->clients;
    if (!is_client_key_listed(sockets->clients, NULL))
        return report_error(
            STATUS_BAD_INPUT,
            "--clients must be a folder with a NAME.key for each client, and %s is not",
            sockets->clients);
    return load_secret_key(args->key, sockets->key);
}

/* ---- Sockets ---- */

/* ZeroMQ deletes whatever is at an ipc path. Only a socket that nobody listens on may go. */
static exit_status check_vacant(const listener *listener, const char *path)
{
    struct stat facts;
    if (lstat(path, &facts) != 0)
        return STATUS_DONE;
    if (!S_ISSOCK(facts.st_mode))
        return report_error(STATUS_BAD_INPUT, "%s would replace %s, which is not a socket",
                            listener->option, path);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    memcpy(address.sun_path, path, strlen(path));
    int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    bool is_stale = probe >= 0 &&
                    connect(probe, (struct sockaddr *)&address, sizeof address) != 0 &&
                    errno == ECONNREFUSED;
    if (probe >= 0)
        close(probe);
    return is_stale
               ? STATUS_DONE
               : report_error(STATUS_FAILED, "cannot bind %s: it is in use", listener->endpoint);
}

/* A socket that has just been closed gives up its port in the background. */
static bool bind_door(const listener *listener)
{
    for (int tries = 0; zmq_bind(zsock_resolve(listener->socket), listener->endpoint) != 0;
         tries++) {
        if (!listener->is_bound || errno != EADDRINUSE || tries == MOST_REBINDS)
            return false;
        zclock_sleep(REBIND_MILLISECONDS);
    }
    return true;
}

static exit_status open_door(listener *listener, int type, int largest, int queue, uint8_t *key)
{
    exit_status status =
        file_of(listener) ? check_vacant(listener, file_of(listener)) : STATUS_DONE;
    if (status != STATUS_DONE)
        return status;
    zsock_t *socket = listener->socket = zsock_new(type);
    zsock_set_maxmsgsize(socket, largest);
    zsock_set_sndhwm(socket, queue);
    zsock_set_rcvhwm(socket, 16);
    zsock_set_linger(socket, FAREWELL_MILLISECONDS);
    if (type == ZMQ_XPUB)
        zsock_set_xpub_verbose(socket, 1); /* to hear of every subscriber, not just the first */
    zsock_set_ipv6(socket, is_tcp(listener) && listener->endpoint[SCHEME_LENGTH] == '[');
    if (key) {
        zsock_set_zap_domain(socket, "covey");
        zsock_set_curve_secretkey_bin(socket, key);
        zsock_set_curve_server(socket, 1);
    }
    /* A socket file is its owner's alone, unless keys guard it. */
    mode_t usual = umask(0);
    umask(key ? usual : 077);
    listener->is_bound = bind_door(listener);
    int failure = errno;
    umask(usual);
    if (!listener->is_bound)
        return report_error(STATUS_FAILED, "cannot bind %s: %s", listener->endpoint,
                            zmq_strerror(failure));
    size_t size = sizeof listener->endpoint;
    (void)zmq_getsockopt(zsock_resolve(socket), ZMQ_LAST_ENDPOINT, listener->endpoint, &size);
    return STATUS_DONE;
}

static exit_status open_both(sockets *sockets)
{
    uint8_t *key = sockets->clients ? sockets->key : NULL;
    exit_status status =
        open_door(&sockets->requests, ZMQ_ROUTER, LARGEST_PART, sockets->queue, key);
    return status != STATUS_DONE
               ? status
               : open_door(&sockets->frames, ZMQ_XPUB, LARGEST_SUBSCRIPTION, sockets->queue, key);
}

static exit_status open_all(sockets *sockets, size_t boids)
{
    /* With nobody to ask, ZeroMQ would let in any client that knows the server's public key. */
    if (sockets->clients && !(sockets->authenticator = zsock_new_rep("inproc://zeromq.zap.01")))
        return report_error(STATUS_FAILED, "cannot start checking clients' keys");
    size_t fit = QUEUE_BYTES / (BYTES_PER_BOID * (boids + 1));
    sockets->queue = fit < 4 ? 4 : fit > 1000 ? 1000 : (int)fit;
    return open_both(sockets);
}

/* Each client takes a descriptor, and libzmq aborts if it has none for one that comes by ipc. */
static void take_all_descriptors(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        (void)setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

exit_status sockets_open(sockets *sockets, size_t boids)
{
    take_all_descriptors();
    covey_error error;
    if (covey_check_room(THREADS_NEEDED, DESCRIPTORS_NEEDED, &error) != COVEY_OK)
        return report_error(STATUS_FAILED, "cannot serve: %s", error.message);
    sigset_t before = signals_block();
    czmq_set_up(1);
    exit_status status = open_all(sockets, boids);
    signals_unblock(&before);
    return status;
}

/* ZeroMQ's authentication protocol. The folder is read each time, so that a client can be added or
 * removed without a restart. */
void sockets_authenticate(sockets *sockets)
{
    for (int i = 0; sockets->authenticator && i < MOST_KNOCKS_AT_ONCE &&
                    (zsock_events(sockets->authenticator) & ZMQ_POLLIN);
         i++) {
        char *number = NULL, *mechanism = NULL;
        zframe_t *key = NULL;
        /* Its version, its number, the domain, the client's address and identity, and then these.
         */
        if (zsock_recv(sockets->authenticator, "ssssssf", NULL, &number, NULL, NULL, NULL,
                       &mechanism, &key) != 0)
            return;
        bool is_welcome = mechanism && strcmp(mechanism, "CURVE") == 0 && key &&
                          zframe_size(key) == KEY_SIZE &&
                          is_client_key_listed(sockets->clients, zframe_data(key));
        (void)zstr_sendx(sockets->authenticator, "1.0", number, is_welcome ? "200" : "400", "", "",
                         "", NULL);
        zstr_free(&number);
        zstr_free(&mechanism);
        zframe_destroy(&key);
    }
}

static void close_door(listener *listener)
{
    zsock_destroy(&listener->socket);
    if (listener->is_bound && file_of(listener))
        (void)unlink(file_of(listener));
}

exit_status sockets_reset(sockets *sockets)
{
    zsock_set_linger(sockets->requests.socket, 0);
    zsock_set_linger(sockets->frames.socket, 0);
    close_door(&sockets->requests);
    close_door(&sockets->frames);
    return open_both(sockets);
}

void sockets_close(sockets *sockets)
{
    close_door(&sockets->requests);
    close_door(&sockets->frames);
    zsock_destroy(&sockets->authenticator);
}
