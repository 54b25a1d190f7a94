/* Measures a gauge: the sum, mean, minimum or maximum of a field over a role's actors. */
#include "sim/metrics/gauges.h"

#include <math.h>

#include "runtime/base/field.h"

/* If any actor has a NaN, the result is NaN. */
static double combine(covey_statistic statistic, double so_far, double value)
{
    if (isnan(value))
        return value;
    if (statistic == COVEY_STATISTIC_MIN)
        return value < so_far ? value : so_far;
    if (statistic == COVEY_STATISTIC_MAX)
        return value > so_far ? value : so_far;
    return so_far + value;
}

/* The actors are taken in id order, so that every machine gets the same bits. */
double covey_gauge_measure(const covey_runtime *runtime, covey_id kind, const covey_gauge *gauge)
{
    const covey_layout *state = covey_runtime_layout(runtime, kind);
    const covey_field *field = covey_field_called(state, gauge->field);
    uint64_t count = 0;
    double result = 0;
    for (covey_span span = {0}; covey_runtime_view(runtime, kind, &span);) {
        const unsigned char *states = span.records;
        for (size_t i = 0; i < span.count; i++) {
            uint64_t bits = covey_field_bits(field, states + i * state->size, 0);
            double value = covey_bits_to_double(field->type, bits);
            result = count++ ? combine(gauge->statistic, result, value) : value;
        }
    }
    return count && gauge->statistic == COVEY_STATISTIC_MEAN ? result / (double)count : result;
}
