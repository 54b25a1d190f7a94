/* The blob that holds the roles' changed parameters. actors/params_blob.c does the same for the
 * boids. */
#include "sim/plugin/parameters.h"

#include <covey/bytes.h>

#include <stdalign.h>

#include "runtime/base/blob_writer.h"
#include "runtime/base/buffer.h"
#include "runtime/base/field.h"
#include "sim/plugin/fields.h"
#include "sim/scenario/set_event.h"

/* A changed copy of every role's parameters. Only those that differ from the scenario's are saved,
 * so a run that is resumed with new values keeps only what its events changed. Each is saved as the
 * role's name and the parameter's name, both ending in a NUL, and then its elements,
 * little-endian. */
typedef struct parameter_values {
    const covey_live_roles *roles;
    alignas(max_align_t) unsigned char parameters[];
} parameter_values;

static parameter_values *copy_of(const covey_live_roles *roles, const unsigned char *parameters,
                                 const covey_allocator *allocator)
{
    parameter_values *copy =
        covey_allocate(allocator, 1, sizeof *copy + roles->table->parameters_size);
    if (copy) {
        copy->roles = roles;
        memcpy(copy->parameters, parameters, roles->table->parameters_size);
    }
    return copy;
}

/* ---- Saving ---- */

static void put_parameter(covey_blob_writer *out, const char *role, const covey_key *key,
                          const unsigned char *member)
{
    covey_blob_writer_put(out, role, strlen(role) + 1);
    covey_blob_writer_put(out, key->name, strlen(key->name) + 1);
    uint32_t width = covey_field_key_width(key);
    for (size_t at = 0; at < key->size; at += width) {
        unsigned char bytes[sizeof(uint64_t)];
        covey_pack(bytes, width, covey_element_load(member + at, width));
        covey_blob_writer_put(out, bytes, width);
    }
}

static covey_blob_writer put_changes(const parameter_values *now, unsigned char *bytes)
{
    const covey_live_roles *roles = now->roles;
    covey_blob_writer out = {.bytes = bytes};
    for (size_t i = 0; i < roles->table->entry_count; i++) {
        const covey_role_entry *role_entry = &roles->table->entries[i];
        const covey_section *section = &role_entry->checked_offer->parameters;
        for (const covey_key *key = section->keys; key < section->keys + section->key_count;
             key++) {
            size_t offset = role_entry->offset + key->offset;
            if (memcmp(now->parameters + offset, roles->parameters + offset, key->size) != 0)
                put_parameter(&out, role_entry->name, key, now->parameters + offset);
        }
    }
    return out;
}

static size_t save(const void *object, unsigned char *bytes)
{
    return put_changes(object, bytes).size;
}

static uint64_t digest(const void *object)
{
    return put_changes(object, NULL).digest;
}

/* ---- Loading ---- */

static const char *take_name(covey_cursor *in)
{
    const char *name = (const char *)in->at;
    return covey_cursor_take(in, strnlen(name, in->left) + 1).failed ? "" : name;
}

static bool take_parameter(covey_cursor *in, parameter_values *made)
{
    const char *role = take_name(in);
    const covey_role_entry *role_entry =
        covey_role_table_find(made->roles->table, role, strlen(role));
    if (!role_entry)
        return false;
    const covey_key key = covey_section_find(&role_entry->checked_offer->parameters, take_name(in));
    if (!key.is_live || key.size > in->left)
        return false;
    unsigned char *record = made->parameters + role_entry->offset;
    uint32_t width = covey_field_key_width(&key);
    for (size_t at = 0; at < key.size; at += width)
        covey_element_store(record + key.offset + at, width, covey_cursor_get(in, width));
    return covey_field_is_valid(&key, record);
}

static covey_status load(void **object, const unsigned char *bytes, size_t size,
                         const void *settings, const covey_allocator *allocator)
{
    const covey_live_roles *roles = settings;
    parameter_values *made = copy_of(roles, roles->parameters, allocator);
    if (!made)
        return COVEY_ERROR_MEMORY;
    for (covey_cursor in = covey_cursor_of(bytes, size); in.left;) {
        if (!take_parameter(&in, made)) {
            covey_release(allocator, made);
            return COVEY_ERROR_INPUT;
        }
    }
    *object = made;
    return COVEY_OK;
}

static void release(void *object, const covey_allocator *allocator)
{
    covey_release(allocator, object);
}

static const covey_blob_type parameter_values_type = {
    sizeof parameter_values_type, "parameter changes", save, load, digest, release};

/* ---- Reading and changing parameters ---- */

static const unsigned char *current(const covey_live_roles *roles, const covey_blobs *blobs,
                                    covey_blob bulletin)
{
    const parameter_values *changed =
        bulletin ? covey_blob_object(blobs, bulletin, &parameter_values_type) : NULL;
    return changed ? changed->parameters : roles->parameters;
}

const void *covey_parameters(const covey_context *context)
{
    const covey_live_role *live = covey_settings(context);
    const covey_live_roles *roles = live->all;
    return current(roles, covey_blobs_of(context), covey_bulletin(context, roles->bulletin_owner)) +
           live->entry->offset;
}

covey_status covey_parameters_register(covey_live_roles *roles, covey_read_arena *arena)
{
    /* A kind with no actors owns the bulletin, which leaves each role's own bulletin free for its
     * behaviour. No role can have this name. */
    static const covey_behaviour bulletin_owner = {.struct_size = sizeof bulletin_owner,
                                                   .name = "actors.params"};
    roles->parameters = covey_read_arena_alloc(arena, roles->table->parameters_size);
    if (!roles->parameters)
        return covey_runtime_out_of_memory(roles->runtime);
    covey_status status =
        covey_runtime_add_blob_type(roles->runtime, &parameter_values_type, roles);
    return status == COVEY_OK ? covey_runtime_register(roles->runtime, &bulletin_owner, NULL,
                                                       &roles->bulletin_owner)
                              : status;
}

covey_status covey_parameters_change(const covey_live_roles *roles, const covey_assignment *change)
{
    covey_runtime *runtime = roles->runtime;
    covey_blobs *blobs = covey_runtime_blobs(runtime);
    parameter_values *next = copy_of(
        roles, current(roles, blobs, covey_runtime_bulletin(runtime, roles->bulletin_owner)),
        covey_runtime_allocator(runtime));
    if (!next)
        return covey_runtime_out_of_memory(runtime);
    covey_assignment_copy(change, next->parameters + change->role_entry->offset);
    bool differs = save(next, NULL) > 0;
    covey_blob blob =
        covey_blob_new(blobs, &parameter_values_type, next, roles->table->parameters_size);
    return blob ? covey_runtime_publish(runtime, roles->bulletin_owner, differs ? blob : 0)
                : covey_runtime_out_of_memory(runtime);
}
