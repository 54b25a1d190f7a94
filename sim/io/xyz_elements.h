/* The chemical elements, as the species of an XYZ file. */
#ifndef COVEY_SIM_IO_XYZ_ELEMENTS_H
#define COVEY_SIM_IO_XYZ_ELEMENTS_H

#include "sim/io/csv.h"

/* The mass that ASE gives an atom of that element, or 0 if the symbol is no element's. */
double covey_element_mass(covey_cell symbol);

#endif
