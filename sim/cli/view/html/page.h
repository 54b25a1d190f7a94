/* One self-contained HTML file: the files in page/, around data that page/data.js describes. */
#ifndef COVEY_SIM_CLI_VIEW_HTML_PAGE_H
#define COVEY_SIM_CLI_VIEW_HTML_PAGE_H

#include "sim/cli/format/output_file.h"
#include "sim/cli/view/options.h"

/* The build makes these from page/: all that comes before the data, and after. */
extern const unsigned char page_head[], page_tail[];

typedef struct page {
    json_text data; /* an object that is still open, for more keys */
    json_text layers;
    size_t layer_count;
} page;

/* The title is the last part of `path`. */
void page_init(page *page, const style *style, const char *kind, const char *path);
/* Closes the data, with the line under the title and the one at the foot. */
void page_end(page *page, const char *facts, const char *notes);
void page_clear(page *page);

/* Each adds a layer and returns its number. */
size_t page_add_layer(page *page, const void *bytes, size_t size);
size_t page_add_deflated(page *page, const void *bytes, size_t size);

/* Of the file, once the data is closed. */
uint64_t page_size(const page *page);
/* Leaves a failure to write in the stream. */
exit_status page_write(const page *page, output *output);
exit_status report_page_too_large(const page *page);

/* In zlib's format, to be freed; NULL if there is no memory. */
unsigned char *deflate_bytes(const void *bytes, size_t size, size_t *deflated_size);

/* A key and its value, or with no key the next item of an array. What is not finite is null. */
void write_key(json_text *text, const char *key);
void write_number(json_text *text, const char *key, double number);
/* An item for a chart, which needs no more digits than a float has. A count keeps them all. */
void write_rough_number(json_text *text, double number);
void write_numbers(json_text *text, const char *key, const double *numbers, size_t count);
void write_string(json_text *text, const char *key, const char *string);
/* Such as "[" or "true". */
void write_raw(json_text *text, const char *key, const char *raw);

#endif
