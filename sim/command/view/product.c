#include "sim/command/view/product.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sim/command/interrupt.h"
#include "sim/command/output.h"

#define ANYONE_MAY_USE 0666

static exit_status complain_unwritable(const product *product, int cause)
{
    return complain(STATUS_FAILED, "cannot write --out to %s: %s", product->path, strerror(cause));
}

/* Its name is short and plain, whatever the target's is. Returns a descriptor, or -1. */
static int open_draft(product *product, const struct stat *earlier)
{
    const char *slash = strrchr(product->target, '/');
    int folder = slash ? (int)(slash - product->target) + 1 : 0;
    if (earlier && access(product->target, W_OK) != 0)
        return -1;
    if (asprintf(&product->draft, "%.*s.covey-XXXXXX", folder, product->target) < 0) {
        product->draft = NULL;
        return -1;
    }
    mode_t mask = umask(0);
    umask(mask);
    int descriptor = mkostemp(product->draft, O_CLOEXEC);
    if (descriptor >= 0)
        (void)fchmod(descriptor, ANYONE_MAY_USE & (earlier ? earlier->st_mode : ~mask));
    return descriptor;
}

exit_status product_begin(product *product, const char *path, const char *const *inputs)
{
    *product = (struct product){.path = path};
    if (output_check_inputs(&(output){.option = "--out", .path = path}, inputs) != STATUS_DONE)
        return STATUS_BAD_INPUT;
    interrupts_defer();
    struct stat earlier;
    bool exists = stat(path, &earlier) == 0;
    int descriptor = -1;
    if (exists && !S_ISREG(earlier.st_mode))
        descriptor = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
    else if ((product->target = exists ? realpath(path, NULL) : strdup(path)))
        descriptor = open_draft(product, exists ? &earlier : NULL);
    if (descriptor >= 0 && (product->stream = fdopen(descriptor, "w")))
        return STATUS_DONE;
    int cause = errno;
    if (descriptor >= 0) {
        close(descriptor);
        if (product->draft)
            unlink(product->draft);
    }
    free(product->draft);
    free(product->target);
    return complain_unwritable(product, cause);
}

exit_status product_end(product *product, exit_status made)
{
    bool is_whole = made == STATUS_DONE;
    int cause = fflush(product->stream) != 0 || ferror(product->stream) ? errno : 0;
    if (fclose(product->stream) != 0 && !cause)
        cause = errno;
    if (product->draft && is_whole && !cause && rename(product->draft, product->target) != 0)
        cause = errno;
    if (product->draft && (!is_whole || cause))
        unlink(product->draft);
    free(product->draft);
    free(product->target);
    return is_whole && cause ? complain_unwritable(product, cause) : made;
}
