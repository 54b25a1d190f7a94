#include "actors/path/worker.h"

#include "actors/map/clearance.h"
#include "actors/path/worker_finder.h"

#define KNOWN_FLAGS                                                                                \
    (COVEY_PATH_FOUR_NEIGHBOURS | COVEY_PATH_PARTIAL | COVEY_PATH_SMOOTH | COVEY_PATH_LENGTH_ONLY)

static const covey_field request_fields[] = {
    COVEY_FIELD(covey_path_request, map, COVEY_BLOB),
    COVEY_FIELD(covey_path_request, from, COVEY_U32),
    COVEY_FIELD(covey_path_request, to, COVEY_U32),
    COVEY_FIELD(covey_path_request, flags, COVEY_U32),
    COVEY_FIELD(covey_path_request, clearance, COVEY_U32),
    COVEY_FIELD(covey_path_request, tag, COVEY_U64),
};
const covey_layout covey_path_request_type =
    COVEY_LAYOUT("path request", covey_path_request, request_fields);

static const covey_field answer_fields[] = {
    COVEY_FIELD(covey_path_answer, tag, COVEY_U64),
    COVEY_FIELD(covey_path_answer, version, COVEY_U64),
    COVEY_FIELD(covey_path_answer, length, COVEY_F64),
    COVEY_FIELD(covey_path_answer, cells, COVEY_BLOB),
    COVEY_FIELD(covey_path_answer, found, COVEY_U32),
};
const covey_layout covey_path_answer_type =
    COVEY_LAYOUT("path answer", covey_path_answer, answer_fields);

static bool is_cancelled(const void *errand)
{
    return covey_errand_cancelled(errand);
}

static covey_status work(covey_errand *errand, void *finder, const void *question, void *reply)
{
    const covey_path_request *request = question;
    covey_blobs *blobs = covey_errand_blobs(errand);
    const covey_map *map = covey_blob_object(blobs, request->map, &covey_map_blob);
    if (!map || request->clearance > COVEY_MAX_CLEARANCE || request->flags & ~(uint32_t)KNOWN_FLAGS)
        return COVEY_ERROR_ARGUMENT;

    covey_finding finding;
    covey_status status =
        covey_finder_find(finder, map, request, (covey_recall){is_cancelled, errand},
                          covey_blobs_allocator(blobs), &finding);
    if (status != COVEY_OK)
        return status;

    covey_path_answer *answer = reply;
    answer->tag = request->tag;
    answer->version = map->version;
    answer->length = finding.length;
    answer->found = finding.found;
    if (!finding.count)
        return COVEY_OK;
    answer->cells = covey_blob_of_words(blobs, finding.cells, finding.count);
    return answer->cells ? COVEY_OK : COVEY_ERROR_MEMORY;
}

static void release(void *finder, const covey_allocator *allocator)
{
    covey_finder_release(finder, allocator);
}

covey_status covey_paths_register(covey_runtime *runtime, uint32_t delay, covey_id *paths)
{
    covey_pool_options pool = {
        .struct_size = sizeof pool,
        .name = "paths",
        .request = &covey_path_request_type,
        .answer = &covey_path_answer_type,
        .delay = delay,
        .worker_size = sizeof(covey_finder),
        .work = work,
        .release = release,
    };
    return covey_runtime_add_pool(runtime, &pool, NULL, paths);
}
