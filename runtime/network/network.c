#include "runtime/network/network.h"

#include "runtime/mail/busiest_sender.h"
#include "runtime/network/in_flight.h"
#include "runtime/snapshot/journal.h"

/* The lists of conditions and of partitions. */

static bool same_kind(covey_id a, covey_id b)
{
    return covey_id_kind(a) == covey_id_kind(b);
}

const covey_network *covey_mesh_find(const covey_mesh *mesh, covey_id from, covey_id to,
                                     const covey_layout *type)
{
    const covey_network *found = NULL;
    for (size_t i = 0; i < mesh->network_count; i++) {
        const covey_network *network = &mesh->networks[i];
        if (!same_kind(network->from, from) || !same_kind(network->to, to))
            continue;
        if (network->type == type)
            return network;
        found = network->type ? found : network;
    }
    return found;
}

static bool is_kind_or_service(const covey_runtime *runtime, covey_id id)
{
    return covey_behaviour_named_by(runtime, id) || covey_service_named_by(runtime, id);
}

static const char *fault_of_type(const covey_runtime *runtime, const covey_layout *type)
{
    bool is_known = !type || covey_type_index(runtime, type) < runtime->type_count;
    return is_known ? NULL : "a type that something handles, or NULL";
}

/* ---- Conditions ---- */

const char *covey_network_fault(const covey_runtime *runtime, const covey_network *network)
{
    if (!is_kind_or_service(runtime, network->from) || !is_kind_or_service(runtime, network->to))
        return "a kind or a service for each of from and to";
    if (network->latency > COVEY_MAX_LATENCY || network->jitter > COVEY_MAX_LATENCY)
        return "a latency and a jitter of at most 1000000 ticks";
    if (!(network->loss >= 0 && network->loss <= 1))
        return "a loss from 0 to 1";
    if (network->flags & ~(network->to & COVEY_ID_SERVICE ? COVEY_NETWORK_LIVING_SENDERS : 0))
        return "no flags, or for mail to a service COVEY_NETWORK_LIVING_SENDERS";
    return fault_of_type(runtime, network->type);
}

static covey_status make_room(covey_runtime *runtime, void *list, size_t *capacity, size_t count,
                              size_t size)
{
    if (count == COVEY_MAX_NETWORKS)
        return covey_error_set(
            &runtime->error, COVEY_ERROR_LIMIT,
            "a runtime can have no more than %d networks, and as many partitions",
            COVEY_MAX_NETWORKS);
    return covey_reserve(&runtime->options.allocator, list, capacity, count + 1, size)
               ? COVEY_OK
               : covey_runtime_out_of_memory(runtime);
}

covey_status covey_mesh_set(covey_runtime *runtime, const covey_network *network)
{
    covey_mesh *mesh = &runtime->mesh;
    const covey_network *known = covey_mesh_find(mesh, network->from, network->to, network->type);
    size_t place = mesh->network_count;
    if (known && known->type == network->type) {
        place = (size_t)(known - mesh->networks);
    } else {
        covey_status status =
            make_room(runtime, &mesh->networks, &mesh->network_capacity, place, sizeof *network);
        if (status != COVEY_OK)
            return status;
        mesh->network_count++;
    }
    mesh->networks[place] = *network;
    mesh->is_on = true;
    return COVEY_OK;
}

covey_status covey_runtime_set_network(covey_runtime *runtime, const covey_network *network)
{
    covey_network given;
    const char *fault = covey_copy_sized(&given, sizeof given, network)
                            ? covey_network_fault(runtime, &given)
                            : "a struct_size of sizeof(covey_network)";
    if (fault)
        return covey_error_set(&runtime->error, COVEY_ERROR_ARGUMENT, "a network needs %s", fault);
    given.struct_size = sizeof given;
    given.loss += 0; /* so that -0 is hashed as 0 */
    covey_status status = covey_mesh_set(runtime, &given);
    if (status == COVEY_OK)
        covey_journal_network(runtime, &given);
    return status;
}

bool covey_runtime_network(const covey_runtime *runtime, covey_network *network)
{
    covey_network asked;
    if (!covey_copy_sized(&asked, sizeof asked, network))
        return false;
    const covey_network *known = covey_mesh_find(&runtime->mesh, asked.from, asked.to, asked.type);
    covey_network found = known ? *known : (covey_network){0};
    found.from = asked.from;
    found.to = asked.to;
    found.type = asked.type;
    return covey_fill_sized(network, &found, sizeof found) && known;
}

/* ---- Partitions ---- */

const char *covey_partition_fault(const covey_runtime *runtime, const covey_partition *partition)
{
    covey_id first = partition->first, last = partition->last;
    bool are_actors = covey_table_of(runtime, first) && first >> 32 == last >> 32 && first <= last;
    if (!are_actors && !(covey_service_named_by(runtime, first) && last == first))
        return "a first and a last actor of one kind, in order, or one service as both";
    return fault_of_type(runtime, partition->type);
}

static void drop_ended_partitions(covey_runtime *runtime)
{
    covey_mesh *mesh = &runtime->mesh;
    size_t kept = 0;
    for (size_t i = 0; i < mesh->partition_count; i++)
        if (mesh->partitions[i].until > runtime->tick)
            mesh->partitions[kept++] = mesh->partitions[i];
    mesh->partition_count = kept;
}

covey_status covey_mesh_partition(covey_runtime *runtime, const covey_partition *partition)
{
    covey_mesh *mesh = &runtime->mesh;
    size_t place = 0;
    while (place < mesh->partition_count && (mesh->partitions[place].first != partition->first ||
                                             mesh->partitions[place].last != partition->last ||
                                             mesh->partitions[place].type != partition->type))
        place++;
    if (place == mesh->partition_count) {
        covey_status status = make_room(runtime, &mesh->partitions, &mesh->partition_capacity,
                                        place, sizeof *partition);
        if (status != COVEY_OK)
            return status;
        mesh->partition_count++;
    }
    mesh->partitions[place] = *partition;
    mesh->is_on = true;
    drop_ended_partitions(runtime);
    return COVEY_OK;
}

covey_status covey_runtime_partition(covey_runtime *runtime, const covey_partition *partition)
{
    covey_partition given;
    const char *fault = covey_copy_sized(&given, sizeof given, partition)
                            ? covey_partition_fault(runtime, &given)
                            : "a struct_size of sizeof(covey_partition)";
    if (fault)
        return covey_error_set(&runtime->error, COVEY_ERROR_ARGUMENT, "a partition needs %s",
                               fault);
    given.struct_size = sizeof given;
    covey_status status = covey_mesh_partition(runtime, &given);
    if (status == COVEY_OK)
        covey_journal_partition(runtime, &given);
    return status;
}

/* ---- The whole ---- */

covey_status covey_mesh_end_tick(covey_runtime *runtime)
{
    covey_mesh *mesh = &runtime->mesh;
    drop_ended_partitions(runtime);
    uint64_t bytes = 0;
    for (uint32_t shard = 0; shard < runtime->options.threads; shard++)
        bytes += runtime->shards[shard].transit.held.bytes;
    mesh->is_on = mesh->network_count || mesh->partition_count || bytes;
    if (bytes <= runtime->options.max_mail_bytes)
        return COVEY_OK;
    return covey_blame_backlog(runtime, covey_busiest_in_transit(runtime),
                               "mail are held by the network");
}

void covey_mesh_clear(covey_runtime *runtime)
{
    const covey_allocator *allocator = &runtime->options.allocator;
    for (uint32_t shard = 0; runtime->shards && shard < runtime->options.threads; shard++) {
        covey_transit *transit = &runtime->shards[shard].transit;
        covey_calendar_clear(&transit->held, allocator);
        void *blocks[] = {transit->arriving.bytes, transit->opened, transit->order};
        for (size_t i = 0; i < COVEY_COUNT(blocks); i++)
            covey_release(allocator, blocks[i]);
        *transit = (covey_transit){0};
    }
    covey_release(allocator, runtime->mesh.networks);
    covey_release(allocator, runtime->mesh.partitions);
    runtime->mesh = (covey_mesh){.own_type_count = runtime->mesh.own_type_count};
}
