/* Services: one id in front of as many member actors as there are threads.
 *
 * Each sender's mail always reaches the same member, and members send as the service. A service is
 * reproducible as long as what it sends does not depend on how many members it has, and all its
 * mail for one receiver in one round comes from one member. Replies always do.
 *
 * What a service remembers lives in its ledger, a record for each client, which the runtime hashes,
 * saves and deals out again among any number of members. A member's own state is working space.
 *
 * Members that need one another convene. They then take steps together within the round, trading
 * notes that no count, hash or snapshot sees. */
#ifndef COVEY_SERVICE_H
#define COVEY_SERVICE_H

#include <covey/runtime.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Mail between members. It can be read until the step in which it arrives ends. */
typedef struct covey_note {
    uint32_t member; /* who wrote it */
    uint32_t tag;    /* the writer's own word for what it is */
    const void *data;
} covey_note;

/* Everything that was posted to one job, by member and then in order of writing. A job that
 * outweighs a member's fair share is handed out `parts` times, for the service to divide. Later
 * versions add fields at the end. */
typedef struct covey_job {
    uint32_t number;
    uint32_t part;
    uint32_t parts;
    const covey_note *notes;
    size_t note_count;
} covey_job;

typedef struct covey_service {
    size_t struct_size; /* sizeof(covey_service) */
    const char *name;
    const covey_handler *handlers; /* their `state` is the member's */
    size_t handler_count;
    uint32_t cost;              /* as for a behaviour */
    const covey_layout *ledger; /* NULL for none */
    size_t member_size;         /* of a member's state, which starts as zeros */
    /* Called on every member at each step, counted from 0, with the notes for it. */
    void (*step)(covey_context *context, void *member, uint32_t step, const covey_note *notes,
                 size_t note_count);
    /* Called after `step` for each job, on whichever member is free. */
    void (*job)(covey_context *context, void *member, const covey_job *job);
    /* Frees what a member allocated. */
    void (*release)(void *member, const covey_allocator *allocator);
} covey_service;

/* Adds a service. `clients` is the kind whose actors the ledger is about, or COVEY_NOBODY. */
COVEY_API covey_status covey_runtime_add_service(covey_runtime *runtime,
                                                 const covey_service *service, const void *settings,
                                                 covey_id clients, covey_id *id);

/* ---- Inside a service's callback ---- */

COVEY_API uint32_t covey_member_count(const covey_context *context);
/* Which of them this is, from 0. Nothing that the service sends may depend on it. */
COVEY_API uint32_t covey_member_number(const covey_context *context);
/* As covey_reserve, for a member's own arrays. Running out of memory ends the step with an error.
 */
COVEY_API bool covey_member_reserve(covey_context *context, void *array, size_t *capacity,
                                    size_t count, size_t size);

/* Names the client that a member is acting for. A service's spawns, timers and delayed sends take
 * effect in order of client, and the failure that is reported is the lowest client's. In a handler
 * it starts as the sender, and follows covey_select. In a step or a job it starts as nobody: the
 * target then decides, and spawning is an error. */
COVEY_API void covey_member_act_for(covey_context *context, covey_id client);

/* Asks for a step, or for one more, once everyone has finished what they are doing. `cost` is this
 * member's estimate of the work that it brings, in nanoseconds. The messages and runs of this round
 * stay valid through all its steps, and can be answered in any of them. */
COVEY_API void covey_member_convene(covey_context *context, uint64_t cost);

/* During a step, says that once it ends this member will not read the contents of this round's
 * messages again, so that their memory can be used for its notes and replies. Its runs still say
 * who sent them, and can be answered. */
COVEY_API void covey_member_done_reading(covey_context *context);

#define COVEY_EVERY_MEMBER UINT32_MAX
#define COVEY_MAX_JOBS (1u << 20)

/* During a step, these write a note for the next one: to a member, or to a numbered job. Each
 * returns `size` bytes that can be filled in until the step ends, or NULL after a failure. A job's
 * weight is the sum over its notes. */
COVEY_API void *covey_member_tell(covey_context *context, uint32_t member, uint32_t tag,
                                  size_t size);
COVEY_API void *covey_member_post(covey_context *context, uint32_t job, uint32_t weight,
                                  uint32_t tag, size_t size);

/* A member holds the records of the clients whose mail it gets, and no others. */

/* Stores a record for each of `count` ascending clients, such as the senders of a run. */
COVEY_API void covey_ledger_write(covey_context *context, covey_ids clients, uint32_t count,
                                  const void *records);
COVEY_API void covey_ledger_erase(covey_context *context, covey_id client);
/* NULL if this member has no record for that client. */
COVEY_API const void *covey_ledger_read(const covey_context *context, covey_id client);
/* Walks over this member's records, as covey_runtime_view does over them all. */
COVEY_API bool covey_ledger_view(const covey_context *context, covey_span *span);

#ifdef __cplusplus
}
#endif
#endif
