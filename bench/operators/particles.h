// How the points of an operator at points are spread over its elements.
#pragma once

#include "testbed/common.h"

typedef enum {
  EVEN,
  UNEVEN,      // from none to the most, at random
  FREE_SURFACE // the last half of the cells empty, the others with 8, and one in 1,000 crowded
} Spread;

enum { CROWDED_POINTS = 200 };

typedef struct {
  CeedInt count;
  CeedInt *offsets; // as libCEED takes them: where each element's list starts, and then the lists
} Particles;

// `most` is the count of the fullest element.
double mean_points_per_element(Spread spread, CeedInt most);

// The points are numbered element by element.
Particles particles_create(Spread spread, CeedInt most, CeedInt num_elem);
void particles_free(Particles *particles);

CeedInt particles_in(const Particles *particles, CeedInt elem);
CeedInt first_particle_in(const Particles *particles, CeedInt elem);
