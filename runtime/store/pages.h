/* Records by id, in pages: one shard's states of one behaviour, or its part of a ledger.
 *
 * A record never moves. A page is used again once its last record has gone, and a chapter of the
 * index is freed with its last page, so memory follows the living though no id is used twice. Pages
 * are cut from slabs, which keeps a shard's records end to end in memory: a pass over them is then
 * three times as fast. */
#ifndef COVEY_RUNTIME_STORE_PAGES_H
#define COVEY_RUNTIME_STORE_PAGES_H

#include <stdalign.h>

#include "runtime/id.h"

/* A set of the places on one page. */

#define COVEY_LANE_WORDS (COVEY_PAGE_SIZE / 64)

typedef struct covey_lanes {
    uint64_t words[COVEY_LANE_WORDS];
} covey_lanes;

/* 0, 1, 2, ... and 0, 0, 0, ...: the offsets of consecutive ids and of one id. */
extern const uint16_t covey_counting_offsets[COVEY_PAGE_SIZE];
extern const uint16_t covey_zero_offsets[COVEY_PAGE_SIZE];

static inline bool covey_lanes_has(const covey_lanes *lanes, uint32_t lane)
{
    return (lanes->words[lane / 64] >> (lane % 64)) & 1;
}

static inline void covey_lanes_add(covey_lanes *lanes, uint32_t lane)
{
    lanes->words[lane / 64] |= (uint64_t)1 << (lane % 64);
}

static inline void covey_lanes_remove(covey_lanes *lanes, uint32_t lane)
{
    lanes->words[lane / 64] &= ~((uint64_t)1 << (lane % 64));
}

/* Whether `count` ascending offsets have no gap. */
static inline bool covey_offsets_are_dense(const uint16_t *offsets, uint32_t count)
{
    return (uint32_t)(offsets[count - 1] - offsets[0]) == count - 1;
}

/* The first lane from `from` on that is in the set, or that is not; COVEY_PAGE_SIZE for none. */
uint32_t covey_lanes_find(const covey_lanes *lanes, uint32_t from, bool present);
/* Whether the set has each of `count` ascending offsets. */
bool covey_lanes_cover(const covey_lanes *lanes, const uint16_t *offsets, uint32_t count);
/* Writes the members in order, and returns how many there are. */
uint32_t covey_lanes_list(const covey_lanes *lanes, uint16_t offsets[COVEY_PAGE_SIZE]);

/* What there is for one page or service, while a round's mail is being sorted. */
typedef struct covey_bucket {
    size_t count; /* of envelopes; the rest means nothing while it is 0 */
    union {
        covey_id last_sender; /* while they are counted */
        size_t end;           /* once they are brought together */
    };
    bool senders_fall; /* somewhere in it */
    bool has_wrapper;  /* a bundle or a train */
} covey_bucket;

typedef struct covey_page {
    covey_bucket bucket;
    covey_id first;
    struct covey_page *next;
    covey_lanes alive;
    uint64_t *draws[COVEY_STREAMS]; /* each lane's counter, from a stream's first use on the page */
    unsigned char *annexes;         /* each lane's, from the first that is written on the page */
    alignas(64) unsigned char records[];
} covey_page;

#define COVEY_DIRECTORY_SIZE 1024

/* The index of so many consecutive pages. */
typedef struct covey_page_directory {
    covey_page *pages[COVEY_DIRECTORY_SIZE];
    size_t count; /* of those that are not NULL */
} covey_page_directory;

/* Starts as zeros, apart from `record_size`. */
typedef struct covey_page_table {
    size_t record_size;
    covey_page_directory *
        *index; /* NULL where there is no page; 128 KiB for all the ids there are */
    size_t index_capacity;
    covey_page **pages; /* in id order */
    size_t page_count, page_capacity;
    covey_page *spare; /* linked by `next` */
    void *slab;        /* the newest; each begins with the address of the one before */
} covey_page_table;

/* The page that an id is on, or NULL. Only the number is looked at. */
static inline covey_page *covey_page_table_page(const covey_page_table *table, covey_id id)
{
    uint32_t chapter = covey_id_page(id) / COVEY_DIRECTORY_SIZE;
    if (chapter >= table->index_capacity || !table->index[chapter])
        return NULL;
    return table->index[chapter]->pages[covey_id_page(id) % COVEY_DIRECTORY_SIZE];
}

static inline void *covey_page_record(covey_page *page, size_t record_size, uint32_t lane)
{
    return page->records + lane * record_size;
}

/* NULL unless the id has a record. */
static inline void *covey_page_table_record(const covey_page_table *table, covey_id id)
{
    covey_page *page = covey_page_table_page(table, id);
    if (!page || !covey_lanes_has(&page->alive, covey_id_lane(id)))
        return NULL;
    return covey_page_record(page, table->record_size, covey_id_lane(id));
}

/* The page that an id is on, made if need be. NULL if there is no memory. */
covey_page *covey_page_table_ensure_page(covey_page_table *table, const covey_allocator *allocator,
                                         covey_id id);
/* Stores records, or zeros for NULL, under `count` consecutive ids on one page. */
bool covey_page_table_put(covey_page_table *table, const covey_allocator *allocator, covey_id first,
                          uint32_t count, const void *records);
void covey_page_table_remove(covey_page_table *table, const covey_allocator *allocator,
                             covey_id id);
/* Leaves the table empty and usable. */
void covey_page_table_clear(covey_page_table *table, const covey_allocator *allocator);

/* The first unbroken stretch of records from an id on. False if there is none. */
bool covey_page_table_seek(const covey_page_table *table, covey_id from, covey_span *span);

/* The counters of a stream on a page, made if need be. NULL if there is no memory. */
uint64_t *covey_page_draws(covey_page *page, const covey_allocator *allocator, uint32_t stream);
/* Likewise its annexes, of `size` bytes each. */
unsigned char *covey_page_annexes(covey_page *page, const covey_allocator *allocator, size_t size);

#endif
