/* Text that was saved with gzip, as covey's own outputs can be. */
#ifndef COVEY_SIM_IO_TEXT_FILE_GZIP_H
#define COVEY_SIM_IO_TEXT_FILE_GZIP_H

#include "sim/io/text_file.h"

/* If the `size` bytes in the source's block are gzip's, replaces them with what they hold, which
 * may be at most `mebibytes`, and leaves room for one byte more. */
bool covey_gunzip(covey_reader *reader, covey_source *source, size_t *size, uint32_t mebibytes);

#endif
