/* The lists at the head of a snapshot, and what their names mean in this runtime. */
#include "runtime/registry.h"
#include "runtime/snapshot/restore_restorer.h"

covey_id covey_get_stored_id(covey_restorer *in)
{
    covey_id id = covey_get(&in->bytes, 8);
    uint32_t kind = covey_id_kind(id);
    if ((id ^ COVEY_ID_GROUP) < in->group_count)
        return in->groups[id ^ COVEY_ID_GROUP];
    if (kind == 0 || kind >= in->kind_count)
        return id;
    return covey_id_with_kind(id, covey_id_kind(in->kinds[kind]->first));
}

static covey_blob get_handle(covey_restorer *in)
{
    uint64_t place = covey_get(&in->bytes, 8);
    return covey_require(&in->bytes, place <= in->blob_count) && place ? in->blobs[place - 1] : 0;
}

uint64_t covey_get_stored_reference(covey_decoder *bytes, covey_field_type type)
{
    return (type == COVEY_ID ? covey_get_stored_id : get_handle)((covey_restorer *)bytes);
}

static void get_blob(covey_restorer *in)
{
    covey_blob blob = covey_get_blob(&in->bytes, &in->runtime->blobs, !in->applying);
    if (blob && covey_decoder_reserve(&in->bytes, &in->blobs, &in->blob_capacity,
                                      in->blob_count + 1, sizeof *in->blobs))
        in->blobs[in->blob_count++] = blob;
}

static void get_kind(covey_restorer *in)
{
    covey_name name = covey_get_name(&in->bytes);
    covey_kind *kind = covey_kind_called(in->runtime, name.text);
    bool is_service = covey_get(&in->bytes, 1);
    uint64_t spawned = covey_get(&in->bytes, 8);
    covey_blob bulletin = get_handle(in);
    if (!kind || is_service != (kind->service.name != NULL)) {
        covey_decoder_lacks(&in->bytes, is_service ? "a service" : "a behaviour", name.text);
        return;
    }
    /* With no kind twice, there cannot be more of them than the runtime has room for. */
    for (uint32_t earlier = 1; earlier < in->kind_count; earlier++)
        covey_require(&in->bytes, in->kinds[earlier] != kind);
    if (!covey_require(&in->bytes, spawned <= (is_service ? 0 : UINT32_MAX)))
        return;
    in->kinds[in->kind_count] = kind;
    in->spawned[in->kind_count] = spawned;
    in->bulletins[covey_id_kind(kind->first)] = bulletin;
    in->records[in->kind_count] = covey_get_fields(&in->bytes, kind->record);
    in->annexes[in->kind_count++] = covey_get_fields(&in->bytes, kind->annex);
    if (in->applying) {
        kind->spawned = spawned;
        kind->bulletin = bulletin;
    }
}

static void get_group(covey_restorer *in)
{
    covey_name name = covey_get_name(&in->bytes);
    if (!covey_decoder_reserve(&in->bytes, &in->groups, &in->group_capacity, in->group_count + 1,
                               sizeof *in->groups))
        return;
    covey_id *group = &in->groups[in->group_count++];
    *group = COVEY_ID_GROUP;
    if (in->applying)
        covey_decoder_stop(&in->bytes, covey_runtime_group(in->runtime, name.text, group));
}

/* Every type is listed, but few are in use between ticks. The others may since have changed or
 * gone. */
static void get_type(covey_restorer *in)
{
    covey_listed_type listed = {.entry = in->bytes.at};
    const covey_layout *type = covey_type_called(in->runtime, covey_get_name(&in->bytes).text);
    if (!covey_skip_unfit_fields(&in->bytes, type))
        listed.stored = covey_get_fields(&in->bytes, type);
    if (covey_decoder_reserve(&in->bytes, &in->types, &in->type_capacity, in->type_count + 1,
                              sizeof *in->types))
        in->types[in->type_count++] = listed;
}

const covey_stored_layout *covey_use_stored_type(covey_restorer *in, uint64_t index)
{
    if (!covey_require(&in->bytes, index < in->type_count))
        return NULL;
    if (in->types[index].stored.layout)
        return &in->types[index].stored;
    in->bytes.at = in->types[index].entry;
    covey_decoder_lacks(&in->bytes, "a message type", covey_get_name(&in->bytes).text);
    return NULL;
}

static void get_list(covey_restorer *in, void (*get_item)(covey_restorer *))
{
    for (uint64_t left = covey_get(&in->bytes, 4); left && in->bytes.status == COVEY_OK; left--)
        get_item(in);
}

/* A kind that the snapshot leaves out would have no bulletin, so all are looked at. */
static void check_bulletins(covey_restorer *in)
{
    for (uint32_t kind = 1; kind < in->runtime->kind_count; kind++)
        covey_require(&in->bytes, covey_admits_bulletin(in->customs, in->runtime->kinds[kind].first,
                                                        in->bulletins[kind]));
}

void covey_restore_names(covey_restorer *in)
{
    in->kind_count = 1;
    in->group_count = in->type_count = in->bytes.field_count = 0;
    get_list(in, get_blob);
    get_list(in, get_kind);
    get_list(in, get_group);
    get_list(in, get_type);
    if (!in->applying)
        check_bulletins(in);
}
