/* One self-contained HTML file: the files in page/, around data that page/data.js describes. */
#ifndef COVEY_SIM_CLI_VIEW_HTML_PAGE_H
#define COVEY_SIM_CLI_VIEW_HTML_PAGE_H

#include "sim/cli/common/output_file.h"
#include "sim/cli/view/options.h"

/* The build makes these from page/: all that comes before the data, and after. */
extern const unsigned char page_head[], page_tail[];

typedef struct page {
    covey_json data; /* an object that is still open, for more keys */
    covey_json layers;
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

/* Writes an array item for a chart, which needs no more digits than a float has. A whole number
 * keeps all of its digits. */
void write_chart_number(covey_json *json, double number);

#endif
