/* What the writer and the reader of MCAP files (https://mcap.dev/spec) both speak of. This folder
 * knows nothing of covey's channels. */
#ifndef COVEY_SIM_TRACE_MCAP_MCAP_H
#define COVEY_SIM_TRACE_MCAP_MCAP_H

#include <covey/base.h>

/* Schemas and channels are numbered from 1, and a file may have this many of each. */
#define COVEY_MCAP_MOST_CHANNELS 255

/* The most bytes in a message or an attachment. The reader refuses what the writer would. */
#define COVEY_MCAP_LARGEST ((size_t)1 << 30)

typedef struct covey_mcap_bytes {
    const void *data;
    size_t size;
} covey_mcap_bytes;

typedef struct covey_mcap_pair {
    const char *key, *value;
} covey_mcap_pair;

typedef struct covey_mcap_schema {
    const char *name, *encoding; /* such as "jsonschema" */
    covey_mcap_bytes definition;
} covey_mcap_schema;

typedef struct covey_mcap_channel {
    const char *topic, *encoding; /* such as "json" */
    uint16_t schema;              /* 0 for none */
} covey_mcap_channel;

typedef struct covey_mcap_attachment {
    const char *name, *media_type;
    covey_mcap_bytes content;
} covey_mcap_attachment;

/* The format gives metadata no checksum of its own, so what a replay depends on belongs in an
 * attachment or a message. */
typedef struct covey_mcap_metadata {
    const char *name;
    const covey_mcap_pair *pairs;
    size_t count;
} covey_mcap_metadata;

typedef struct covey_mcap_chunk {
    uint64_t offset, length; /* of its record in the file */
    uint64_t size;           /* uncompressed */
    uint64_t first_time, last_time;
    uint64_t channels[4]; /* a bit for each that it holds */
} covey_mcap_chunk;

#endif
