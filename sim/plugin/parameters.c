#include "sim/plugin/parameters.h"

#include <covey/bytes.h>

#include <stdalign.h>
#include <xxhash.h>

#include "runtime/store/layout.h"
#include "sim/plugin/fields.h"

/* It is saved as the parameters that differ from the scenario's, so a run that is resumed with new
 * values keeps only what its events did. Each is its role's name and its own, both ending in a NUL,
 * and then its elements, little-endian. */
typedef struct revision {
    const covey_company *company;
    alignas(max_align_t) unsigned char parameters[];
} revision;

static revision *copy_of(const covey_company *company, const unsigned char *parameters,
                         const covey_allocator *allocator)
{
    revision *copy = covey_allocate(allocator, 1, sizeof *copy + company->parameters_size);
    if (copy) {
        copy->company = company;
        memcpy(copy->parameters, parameters, company->parameters_size);
    }
    return copy;
}

/* ---- Saving ---- */

typedef struct output {
    unsigned char *bytes; /* NULL to measure and digest */
    size_t size;
    uint64_t digest;
} output;

static void put(output *out, const void *bytes, size_t size)
{
    if (out->bytes)
        memcpy(out->bytes + out->size, bytes, size);
    out->digest = XXH3_64bits_withSeed(bytes, size, out->digest);
    out->size += size;
}

static void put_parameter(output *out, const char *role, const covey_key *key,
                          const unsigned char *member)
{
    put(out, role, strlen(role) + 1);
    put(out, key->name, strlen(key->name) + 1);
    uint32_t width = covey_record_width(key);
    for (size_t at = 0; at < key->size; at += width) {
        unsigned char bytes[sizeof(uint64_t)];
        covey_pack(bytes, width, covey_element_load(member + at, width));
        put(out, bytes, width);
    }
}

static output put_changes(const revision *now, unsigned char *bytes)
{
    const covey_company *company = now->company;
    output out = {.bytes = bytes};
    for (size_t i = 0; i < company->casting_count; i++) {
        const covey_casting *casting = &company->castings[i];
        const covey_section *section = &casting->repertoire->parameters;
        for (const covey_key *key = section->keys; key < section->keys + section->key_count;
             key++) {
            size_t offset = casting->offset + key->offset;
            if (memcmp(now->parameters + offset, company->parameters + offset, key->size) != 0)
                put_parameter(&out, casting->role.name, key, now->parameters + offset);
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

typedef struct input {
    const unsigned char *next, *end;
} input;

static const char *take_name(input *in)
{
    const char *name = (const char *)in->next;
    const unsigned char *nul = memchr(name, '\0', (size_t)(in->end - in->next));
    in->next = nul ? nul + 1 : in->end;
    return nul ? name : "";
}

static bool take_parameter(input *in, revision *made)
{
    const char *role = take_name(in);
    const covey_casting *casting = covey_casting_called(made->company, role, strlen(role));
    const covey_key *key =
        casting ? covey_section_find(&casting->repertoire->parameters, take_name(in)) : NULL;
    if (!key || !key->is_live || key->size > (size_t)(in->end - in->next))
        return false;
    unsigned char *record = made->parameters + casting->offset;
    uint32_t width = covey_record_width(key);
    for (size_t at = 0; at < key->size; at += width)
        covey_element_store(record + key->offset + at, width, covey_unpack(in->next + at, width));
    in->next += key->size;
    return covey_record_admits(key, record);
}

static covey_status load(void **object, const unsigned char *bytes, size_t size,
                         const void *settings, const covey_allocator *allocator)
{
    const covey_company *company = settings;
    revision *made = copy_of(company, company->parameters, allocator);
    if (!made)
        return COVEY_ERROR_MEMORY;
    for (input in = {bytes, size ? bytes + size : bytes}; in.next != in.end;) {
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

static const covey_blob_type revision_type = {
    sizeof revision_type, "parameter changes", save, load, digest, release};

/* ---- Reading and changing them ---- */

static const unsigned char *current(const covey_company *company, const covey_blobs *blobs,
                                    covey_blob bulletin)
{
    const revision *changed = bulletin ? covey_blob_object(blobs, bulletin, &revision_type) : NULL;
    return changed ? changed->parameters : company->parameters;
}

const void *covey_parameters(const covey_context *context)
{
    const covey_casting *casting = covey_settings(context);
    const covey_company *company = casting->company;
    return current(company, covey_blobs_of(context),
                   covey_bulletin(context, company->noticeboard)) +
           casting->offset;
}

covey_status covey_parameters_register(covey_company *company, covey_read_arena *store)
{
    /* A role's own bulletin is left for its behaviour to use. No role can have this name. */
    static const covey_behaviour noticeboard = {.struct_size = sizeof noticeboard,
                                                .name = "actors.params"};
    company->parameters = covey_read_arena_alloc(store, company->parameters_size);
    if (!company->parameters)
        return covey_runtime_out_of_memory(company->runtime);
    covey_status status = covey_runtime_add_blob_type(company->runtime, &revision_type, company);
    return status == COVEY_OK
               ? covey_runtime_register(company->runtime, &noticeboard, NULL, &company->noticeboard)
               : status;
}

covey_status covey_parameters_change(const covey_casting *casting, const covey_key *key,
                                     const void *record)
{
    const covey_company *company = casting->company;
    covey_runtime *runtime = company->runtime;
    covey_blobs *blobs = covey_runtime_blobs(runtime);
    revision *next = copy_of(
        company, current(company, blobs, covey_runtime_bulletin(runtime, company->noticeboard)),
        covey_runtime_allocator(runtime));
    if (!next)
        return covey_runtime_out_of_memory(runtime);
    memcpy(next->parameters + casting->offset + key->offset,
           (const unsigned char *)record + key->offset, key->size);
    bool differs = save(next, NULL) > 0;
    covey_blob blob = covey_blob_new(blobs, &revision_type, next, company->parameters_size);
    return blob ? covey_runtime_publish(runtime, company->noticeboard, differs ? blob : 0)
                : covey_runtime_out_of_memory(runtime);
}
