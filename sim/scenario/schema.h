/* A mapping whose keys a table describes. Reading it, writing it and documenting it all go by that
 * table, and by the types that the table names. */
#ifndef COVEY_SIM_SCENARIO_SCHEMA_H
#define COVEY_SIM_SCENARIO_SCHEMA_H

#include "sim/io/emitter.h"
#include "sim/scenario/scenario.h"

typedef struct covey_key covey_key;

typedef struct covey_section {
    const char *path; /* such as "groups.NAME"; "" for the top level */
    const covey_key *keys;
    size_t key_count;
    /* Works out what follows from its keys together, once they are read. May be NULL. */
    bool (*settle)(covey_reader *reader, const covey_node *node, covey_scenario *scenario,
                   void *record);
} covey_section;

/* One key of one record, which is the scenario, a group or an event. */
typedef struct covey_binding {
    const covey_key *key;
    covey_scenario *scenario;
    void *record;
} covey_binding;

typedef struct covey_key_type {
    bool (*read)(covey_reader *reader, covey_binding binding, const covey_node *node);
    void (*write)(covey_emitter *writer, covey_binding binding);
    /* What would be right, such as "a number from 0 to 360". */
    covey_short_string (*explain)(const covey_key *key);
    bool is_list;
} covey_key_type;

/* Keys are read in the order of their table, so one may rely on those before it. */
struct covey_key {
    const char *name;
    const covey_key_type *type;
    size_t offset, size; /* of its field in the record */
    /* The default as YAML, or in words if there is `derive`. With NULL, the field stays zero. */
    const char *fallback;
    covey_node *(*derive)(covey_reader *reader, covey_binding binding, covey_location mark);
    double low, high;
    const char *const *words;     /* a choice's, in the order of their values; ends in NULL */
    const covey_section *section; /* for a key that holds a mapping */
    /* Whether it means anything in this record, and so is written; NULL for always. */
    bool (*applies)(const void *record);
    /* The key is written only if its field is not all zeros. */
    bool omits_zero;
    /* The option that the key was made from, or NULL. The option says which models have the key. */
    const covey_option *option;
    /* A row that has no name stands for a key for each of a group's options in this category. */
    covey_option_category category;
    bool is_live; /* an event's `set` may change it */
    const char *help;
};

static inline void *covey_binding_field(covey_binding binding)
{
    return (char *)binding.record + binding.key->offset;
}

/* Returns false if `record` is a group whose model does not have the key. */
bool covey_key_fits(const covey_key *key, const void *record);

/* Says what the key must be, and what it is instead. */
bool covey_refuse_value(covey_reader *reader, const covey_key *key, const covey_node *node);

/* Says that a section has no key like `entry`'s, and what might have been meant. */
bool covey_refuse_unknown(covey_reader *reader, const covey_section *section,
                          const covey_node *entry);

/* With no `given` value it reads the default, as if that were written at `mark`. */
bool covey_key_read(covey_reader *reader, covey_binding binding, const covey_node *given,
                    covey_location mark);

/* `node` is a mapping, or blank or null for all the defaults. */
bool covey_section_read(covey_reader *reader, const covey_section *section, const covey_node *node,
                        covey_scenario *scenario, void *record);
void covey_section_write(covey_emitter *writer, const covey_section *section,
                         covey_scenario *scenario, void *record);
/* Markdown tables, for this section and those inside it. */
void covey_section_document(covey_emitter *writer, const covey_section *section);

/* Goes through a section's keys in order, and makes those that come from the tables of options. Set
 * `section`, and leave the rest as zeros. */
typedef struct covey_key_cursor {
    const covey_section *section;
    covey_key key;
    size_t row;
    covey_option_cursor options;
} covey_key_cursor;

/* Fills in the cursor's `key` with the next key, or returns false if there is none. */
bool covey_key_next(covey_key_cursor *cursor);

/* Returns a copy of the key of that name. Its `name` is NULL if the section has no such key. */
covey_key covey_section_find(const covey_section *section, const char *name);

/* A section within the same record. */
extern const covey_key_type covey_section_type;

#endif
