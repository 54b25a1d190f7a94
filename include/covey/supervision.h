/* Supervision: monitors, links and supervisors, after Erlang's and counted in ticks.
 *
 * An actor fails by calling covey_fail, by being sent covey_crash_type, or with an actor that it is
 * linked to. Failures are dealt with at the end of their round, in order of id. An actor with a
 * supervisor is restarted under the same id, one with a link or a monitor dies, and the failure of
 * any other ends the step. So does misuse of the API or a want of memory, whoever is watching.
 *
 *     covey_child children[] = {{.id = workers}, {.id = foreman, .state = &first_orders}};
 *     covey_supervisor crew = {sizeof crew, "crew", children, COVEY_COUNT(children),
 *                              sizeof(covey_child), .strategy = COVEY_ONE_FOR_ALL};
 *     covey_runtime_add_supervisor(runtime, &crew, &id);
 */
#ifndef COVEY_SUPERVISION_H
#define COVEY_SUPERVISION_H

#include <covey/runtime.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- News of an end ---- */

typedef enum covey_cause {
    COVEY_CAUSE_STOP = 0,     /* it stopped, which is no failure */
    COVEY_CAUSE_FAILURE = 1,  /* it called covey_fail */
    COVEY_CAUSE_CRASH = 2,    /* `by` sent it covey_crash_type */
    COVEY_CAUSE_LINK = 3,     /* it was linked to `by`, which failed */
    COVEY_CAUSE_SHUTDOWN = 4, /* its supervisor, `by`, took it down along with others */
    COVEY_CAUSE_LIMIT = 5,    /* it is a supervisor, and `by` needed one restart too many */
    COVEY_CAUSE_ABSENT = 6    /* it was not alive when the monitor or link was asked for */
} covey_cause;

/* The sender is the actor, service or supervisor that it is about. */
typedef struct covey_down {
    covey_id by;        /* as the cause says, or COVEY_NOBODY */
    uint32_t cause;     /* covey_cause */
    uint32_t restarted; /* 1 if it lives on, from a clean state */
    char reason[112];   /* the start of what it gave covey_fail, or ""; it ends in a NUL */
} covey_down;

/* All three are covey_down. */
COVEY_API extern const covey_layout covey_down_type;      /* to each of its monitors */
COVEY_API extern const covey_layout covey_exit_type;      /* to each link that handles this type */
COVEY_API extern const covey_layout covey_restarted_type; /* to the host's inbox, for any restart */

/* A signal that makes its receiver fail, once it has had the rest of the round's mail. A behaviour
 * cannot handle it. For a pool it is one worker that fails. */
COVEY_API extern const covey_layout covey_crash_type;

/* Sends that from the host, having checked that `target` is a living actor, a service, a pool, a
 * supervisor or a group. */
COVEY_API covey_status covey_runtime_crash(covey_runtime *runtime, covey_id target);

/* ---- Monitors and links ----
 *
 * These take effect at the end of the round, before its failures are dealt with. So a parent that
 * asks on hearing "spawned" misses nothing. Asking twice is the same as asking once. The other may
 * be an actor, a service, a pool or a supervisor. */

/* The caller hears "down" whenever the other stops, dies or is restarted. The monitor lasts until
 * the other is gone for good, or the caller ends or is restarted. */
COVEY_API void covey_monitor(covey_context *context, covey_id other);
COVEY_API void covey_demonitor(covey_context *context, covey_id other);

/* If either fails, so does the other. One whose behaviour handles covey_exit_type hears that
 * instead, and hears of a stop too. A link is used up when either ends or is restarted. */
COVEY_API void covey_link_to(covey_context *context, covey_id other);
COVEY_API void covey_unlink(covey_context *context, covey_id other);

/* The host's own monitors, which start and end in phase 0 of the next tick. "down" comes to its
 * inbox. An id that is not alive now is COVEY_ERROR_ARGUMENT. */
COVEY_API covey_status covey_runtime_monitor(covey_runtime *runtime, covey_id other);
COVEY_API covey_status covey_runtime_demonitor(covey_runtime *runtime, covey_id other);

/* ---- Supervisors ----
 *
 * A restart keeps what belongs to the id: timers, groups, mail on its way, random streams, the
 * bulletin and the monitors on it. It cleans the rest. An actor gets a new state and an empty
 * annex, and its requests to pools are cancelled. A service gets new members and an empty ledger. A
 * pool gets a new worker, which takes over what the old one was doing. A supervisor restarts all
 * its children. Before any other mail, it then hears from COVEY_RESTART: covey_restarted_type if
 * it handles that, or else covey_started_type. */

#define COVEY_RESTART ((covey_id)3)

typedef enum covey_restart {
    COVEY_TRANSIENT = 0, /* restarted unless it stops */
    COVEY_PERMANENT = 1, /* restarted even then */
    COVEY_TEMPORARY = 2, /* left dead, and the run goes on; only for actors */
    /* As transient, but its own covey_fail ends the step. This is for a child whose failures mean
     * that the model is wrong, which a restart would hide. */
    COVEY_STRICT = 3,
    /* Restarted after a crash or a shutdown, and otherwise as if it had no supervisor. A later
     * declaration of the same child replaces this one. */
    COVEY_FALLBACK = 4
} covey_restart;

typedef struct covey_child {
    /* An actor, which need not exist yet; a kind, for all its actors now and later, at no cost for
     * each; a service, a pool or a supervisor. An actor's own entry overrides its kind's. */
    covey_id id;
    covey_restart restart;
    /* The rest is for actors. The state to restart from, which is copied and may hold no blob; NULL
     * for zeros. */
    const void *state;
    /* If not NULL, this then completes that state, and may bring things over from the one that was
     * left. `settings` are the behaviour's. It runs between rounds, on the calling thread. */
    void (*salvage)(void *state, const void *wreck, covey_id actor, const void *settings);
    bool keeps_state; /* restart from the state that was left, and not from `state` */
    bool keeps_annex;
} covey_child;

typedef enum covey_strategy {
    COVEY_ONE_FOR_ONE = 0, /* only the one that failed is restarted, even in a kind */
    COVEY_ONE_FOR_ALL = 1, /* all the children are */
    COVEY_REST_FOR_ONE = 2 /* that child is, and those declared after it */
} covey_strategy;

#define COVEY_UNLIMITED UINT32_MAX

typedef struct covey_supervisor {
    size_t struct_size; /* sizeof(covey_supervisor) */
    const char *name;   /* unique among behaviours and services; it must outlive the runtime */
    const covey_child *children;
    size_t child_count;
    size_t child_size; /* sizeof(covey_child), so that it too can grow */
    covey_strategy strategy;
    /* If it would need more than `max_restarts` within `period` ticks, it fails itself. Then its
     * own supervisor restarts it; with none, the step ends with an error that tells the chain.
     * Restarting several children for one failure counts once. */
    uint32_t max_restarts; /* default: 3; or COVEY_UNLIMITED */
    uint32_t period;       /* default: 60 */
} covey_supervisor;

/* Supervisors are part of setting up, like behaviours: a snapshot or a trace holds what they have
 * done, and needs the same ones declared. Each takes one of the COVEY_MAX_BEHAVIOURS places. A
 * child can have only one. */
COVEY_API covey_status covey_runtime_add_supervisor(covey_runtime *runtime,
                                                    const covey_supervisor *supervisor,
                                                    covey_id *id);
/* Declares one more child, after the others. `child_size` is sizeof(covey_child). */
COVEY_API covey_status covey_runtime_supervise(covey_runtime *runtime, covey_id supervisor,
                                               const covey_child *child, size_t child_size);

/* Who supervises an actor, a kind, a service, a pool or a supervisor; or COVEY_NOBODY. */
COVEY_API covey_id covey_runtime_supervisor_of(const covey_runtime *runtime, covey_id child);

/* How many times the actors of a kind have been restarted, or a service, a pool or a supervisor
 * has; for COVEY_NOBODY, all of them together. Snapshots hold these counts. */
COVEY_API uint64_t covey_runtime_restarts(const covey_runtime *runtime, covey_id kind_or_service);

#ifdef __cplusplus
}
#endif
#endif
