/* The snapshot format, in the terms of runtime/snapshot/encoder.h.
 *
 *   "COVEYSNP", u32 version, u64 seed, u64 tick, a u64 for each covey_counter up to
 *                COVEY_ROUNDS
 *   u32 blobs, and those
 *   u32 kinds    each: name, u8 is a service, u64 spawned, blob bulletin, fields, annex fields
 *   u32 groups   each: name
 *   u32 types    each: name, fields
 *   for each kind, stretches of records in id order, ended by a u16 0
 *                each: u16 count, u32 first number, u8 set of streams, the records,
 *                      u8 has annexes and if so those, and a u64 counter for each of the
 *                      streams and records
 *   for each group, u64 members and their ids
 *   the calendar in order of delivery, ended by a u64 0
 *                each: u64 moment, id from, id to, u32 type, and for a timer (which is from the
 *                      clock) its u32 period, or else the message's record
 *                the network's things come last in this list, each with a u64 below in place of
 *                a moment, and with a u32 type that counts from 1, or is 0 for every type
 *                      1: id from, id to, type, u32 latency, u32 jitter, f64 loss, u32 flags
 *                      2: a partition's id first, id last, type, u64 until
 *                      3: a held message's id from, id to, type, u64 moment, u64 serial, record
 *   u64 unanswered requests, each: id pool, id sender, u64 due tick, u32 type, the record
 *   u32 scores that are not 0, each: name, u64 total
 *   supervision's ties (see supervision/ties.h), if there are any, up to the checksum
 *                each: id owner, u8 sort, id other or u64 tick, u64 count
 *   u64 XXH3 of all that comes before
 *
 * An id is a u64 that counts kinds and groups by the lists above. A blob's handle is a u64 that is
 * its place in the list, from 1.
 */
#ifndef COVEY_RUNTIME_SNAPSHOT_SAVE_H
#define COVEY_RUNTIME_SNAPSHOT_SAVE_H

#define COVEY_SNAPSHOT_MAGIC "COVEYSNP"
#define COVEY_SNAPSHOT_MAGIC_SIZE 8
#define COVEY_SNAPSHOT_VERSION 2

enum {
    COVEY_STORED_NETWORK = 1,
    COVEY_STORED_PARTITION = 2,
    COVEY_STORED_HELD = 3
};

typedef struct covey_snapshot_writer covey_snapshot_writer;

/* These are the `save` functions of the stores of waiting mail, which mail/waiting.c lists. */
void covey_save_calendar(covey_snapshot_writer *out);
void covey_save_network(covey_snapshot_writer *out);
void covey_save_requests(covey_snapshot_writer *out);

#endif
