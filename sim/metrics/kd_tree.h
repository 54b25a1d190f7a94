/* A k-d tree over points, for the metrics that search. Unlike a grid it needs no cell size, so it
 * takes about n log n steps for a tight clump and for a flock that has scattered without bound. */
#ifndef COVEY_SIM_METRICS_KD_TREE_H
#define COVEY_SIM_METRICS_KD_TREE_H

#include "sim/metrics/metrics.h"

typedef struct covey_kd_point {
    double at[COVEY_MAX_AXES];
} covey_kd_point;

typedef struct covey_kd_node covey_kd_node;

/* Starts as zeros but for the allocator and the periods. */
typedef struct covey_kd_tree {
    const covey_allocator *allocator;
    double period[COVEY_MAX_AXES]; /* the size of a wrapped axis; INFINITY for another */
    covey_kd_point *points;        /* the caller's, which it shuffles */
    size_t point_count;
    covey_kd_node *nodes;
    size_t node_count, node_capacity;
} covey_kd_tree;

/* Takes one or more spots, in place of any that it had. False if there is no memory. */
bool covey_kd_tree_build(covey_kd_tree *tree, covey_kd_point *points, size_t count);
void covey_kd_tree_clear(covey_kd_tree *tree);

/* The mean distance from a spot to the nearest other; 0 if there is only one. */
double covey_kd_tree_mean_nearest(const covey_kd_tree *tree);

/* How many sets the spots fall into, if any two nearer than `link` are in the same one. It uses the
 * tree up. `pending` is room for as many spots again. */
size_t covey_kd_tree_count_clusters(covey_kd_tree *tree, double link, covey_kd_point *pending);

#endif
