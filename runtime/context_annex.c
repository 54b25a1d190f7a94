/* The part of an actor's state that is stored only on pages where somebody has used it. */
#include "runtime/context.h"

/* NULL, after a failure, unless the caller is an actor whose behaviour has an annex. */
static covey_page *page_of_caller(covey_context *context)
{
    if (context->kind->annex)
        return covey_table_page(covey_table_of(context->runtime, context->self), context->self);
    covey_context_fail(context, COVEY_ERROR_ARGUMENT,
                       "used an annex, and has none; give its behaviour one");
    return NULL;
}

void *covey_annex(covey_context *context)
{
    covey_page *page = page_of_caller(context);
    if (!page)
        return NULL;
    size_t size = context->kind->annex->size;
    unsigned char *annexes = covey_page_annexes(page, &context->runtime->options.allocator, size);
    if (annexes)
        return annexes + covey_id_lane(context->self) * size;
    covey_fail_for_memory(context);
    return NULL;
}

const void *covey_peek_annex(covey_context *context)
{
    const unsigned char *annexes = covey_annexes(context);
    return annexes ? annexes + (size_t)covey_id_lane(context->self) * context->kind->annex->size
                   : NULL;
}

const void *covey_annexes(covey_context *context)
{
    const covey_page *page = page_of_caller(context);
    return page ? page->annexes : NULL;
}

const void *covey_runtime_annex(const covey_runtime *runtime, covey_id actor)
{
    if (!covey_runtime_state(runtime, actor))
        return NULL;
    const covey_page *page = covey_table_page(covey_table_of(runtime, actor), actor);
    const covey_layout *layout = runtime->kinds[covey_id_kind(actor)].annex;
    return page->annexes ? page->annexes + (size_t)covey_id_lane(actor) * layout->size : NULL;
}
