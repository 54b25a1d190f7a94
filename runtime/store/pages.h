/* Records by id, in pages: one shard's states of one behaviour, or its part of a ledger.
 *
 * A record never moves. A page is used again once its last record has gone, and a chapter of the
 * index is freed with its last page, so memory follows the living though no id is used twice. Pages
 * are cut from slabs, which keeps a shard's records end to end in memory: a pass over them is then
 * three times as fast. */
#ifndef COVEY_RUNTIME_STORE_PAGES_H
#define COVEY_RUNTIME_STORE_PAGES_H

#include "runtime/store/pages_lanes.h"

#include <stdalign.h>

/* What there is for one page or service, while a round's mail is being sorted. */
typedef struct covey_pile {
    size_t count; /* of envelopes; the rest means nothing while it is 0 */
    union {
        covey_id last_sender; /* while they are counted */
        size_t end;           /* once they are brought together */
    };
    bool senders_fall; /* somewhere in it */
    bool has_wrapper;  /* a bundle or a train */
} covey_pile;

typedef struct covey_page {
    covey_pile pile;
    covey_id first;
    struct covey_page *next;
    covey_lanes alive;
    uint64_t *draws[COVEY_STREAMS]; /* each lane's counter, from a stream's first use on the page */
    unsigned char *annexes;         /* each lane's, from the first that is written on the page */
    alignas(64) unsigned char records[];
} covey_page;

#define COVEY_CHAPTER_SIZE 1024

/* The index of so many consecutive pages. */
typedef struct covey_chapter {
    covey_page *pages[COVEY_CHAPTER_SIZE];
    size_t count; /* of those that are not NULL */
} covey_chapter;

/* Starts as zeros, apart from `record_size`. */
typedef struct covey_table {
    size_t record_size;
    covey_chapter **index; /* NULL where there is no page; 128 KiB for all the ids there are */
    size_t index_capacity;
    covey_page **pages; /* in id order */
    size_t page_count, page_capacity;
    covey_page *spare; /* linked by `next` */
    void *slab;        /* the newest; each begins with the address of the one before */
} covey_table;

/* The page that an id is on, or NULL. Only the number is looked at. */
static inline covey_page *covey_table_page(const covey_table *table, covey_id id)
{
    uint32_t chapter = covey_id_page(id) / COVEY_CHAPTER_SIZE;
    if (chapter >= table->index_capacity || !table->index[chapter])
        return NULL;
    return table->index[chapter]->pages[covey_id_page(id) % COVEY_CHAPTER_SIZE];
}

static inline void *covey_page_record(covey_page *page, size_t record_size, uint32_t lane)
{
    return page->records + lane * record_size;
}

/* NULL unless the id has a record. */
static inline void *covey_table_record(const covey_table *table, covey_id id)
{
    covey_page *page = covey_table_page(table, id);
    if (!page || !covey_lanes_has(&page->alive, covey_id_lane(id)))
        return NULL;
    return covey_page_record(page, table->record_size, covey_id_lane(id));
}

/* The page that an id is on, made if need be. NULL if there is no memory. */
covey_page *covey_table_open(covey_table *table, const covey_allocator *allocator, covey_id id);
/* Stores records, or zeros for NULL, under `count` consecutive ids on one page. */
bool covey_table_put(covey_table *table, const covey_allocator *allocator, covey_id first,
                     uint32_t count, const void *records);
void covey_table_remove(covey_table *table, const covey_allocator *allocator, covey_id id);
/* Leaves the table empty and usable. */
void covey_table_clear(covey_table *table, const covey_allocator *allocator);

/* The first unbroken stretch of records from an id on. False if there is none. */
bool covey_table_seek(const covey_table *table, covey_id from, covey_span *span);

/* The counters of a stream on a page, made if need be. NULL if there is no memory. */
uint64_t *covey_page_draws(covey_page *page, const covey_allocator *allocator, uint32_t stream);
/* Likewise its annexes, of `size` bytes each. */
unsigned char *covey_page_annexes(covey_page *page, const covey_allocator *allocator, size_t size);

#endif
