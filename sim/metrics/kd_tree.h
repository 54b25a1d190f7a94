/* A k-d tree over points, for the metrics that search. Unlike a grid it needs no cell size, so it
 * takes about n log n steps for a tight clump and for a flock that has scattered without bound. */
#ifndef COVEY_SIM_METRICS_KD_TREE_H
#define COVEY_SIM_METRICS_KD_TREE_H

#include "sim/metrics/metrics.h"

typedef struct covey_spot {
    double at[COVEY_MAX_AXES];
} covey_spot;

typedef struct covey_bough covey_bough;

/* Starts as zeros but for the allocator and the periods. */
typedef struct covey_grove {
    const covey_allocator *allocator;
    double period[COVEY_MAX_AXES]; /* the size of a wrapped axis; INFINITY for another */
    covey_spot *spots;             /* the caller's, which it shuffles */
    size_t spot_count;
    covey_bough *boughs;
    size_t bough_count, bough_capacity;
} covey_grove;

/* Takes one or more spots, in place of any that it had. False if there is no memory. */
bool covey_grove_plant(covey_grove *grove, covey_spot *spots, size_t count);
void covey_grove_release(covey_grove *grove);

/* The mean distance from a spot to the nearest other; 0 if there is only one. */
double covey_grove_mean_nearest(const covey_grove *grove);

/* How many sets the spots fall into, if any two nearer than `link` are in the same one. It uses the
 * tree up. `pending` is room for as many spots again. */
size_t covey_grove_count_clusters(covey_grove *grove, double link, covey_spot *pending);

#endif
