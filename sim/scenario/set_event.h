/* Keys that take new values in mid-run. They are read by the same tables as at the start, and are
 * held to the same rules. */
#ifndef COVEY_SIM_SCENARIO_SET_EVENT_H
#define COVEY_SIM_SCENARIO_SET_EVENT_H

#include "sim/scenario/schema.h"

/* Dotted keys with their values; kept in an event's `changes`. The groups must have been read. */
extern const covey_key_type covey_set_key_type;

/* The part of a scenario that `goal` and `set` events change, as it stands at some tick. */
typedef struct covey_live_settings {
    covey_timing timing;
    covey_boid_group *groups; /* a copy of the scenario's */
} covey_live_settings;

/* Makes the changes of a `goal` or `set` event to `settings`. It refuses an outcome that breaks a
 * rule between keys, and allocates nothing. */
bool covey_apply_changes(covey_reader *reader, const covey_scenario *scenario,
                         covey_live_settings *settings, const covey_event *event, uint64_t tick);

/* Goes through the changes in their order in time, so that one that breaks a rule is refused before
 * the run. Repeats need never end, so it follows only the first several thousand. */
bool covey_check_set_events(covey_reader *reader, const covey_scenario *scenario);

/* The keys of a `set` event that are about roles and networks, and not about how boids steer. */

struct covey_tweak {
    const char *path;
    const struct covey_role_entry *role_entry; /* for a parameter; otherwise it is for a link */
    const covey_scenario_link *link;           /* NULL for that between the boids and the flock */
    const covey_key *key;
    void *record; /* whose field for the key holds the new value */
    covey_tweak *next;
};

/* Whether a dotted key is one of those. */
bool covey_is_tweak(const char *path);

/* Adds one to the `tweaks` of the binding's event. */
bool covey_tweak_read(covey_reader *reader, covey_binding binding, const char *path,
                      const covey_node *node);
/* Writes them as entries of a mapping that is open. */
void covey_tweaks_write(covey_emitter *writer, covey_binding binding);

#endif
