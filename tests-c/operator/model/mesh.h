// Random connectivity, orientations and clouds of points. The caller frees each array.
#pragma once

#include "spec.h"

// Nodes are numbered below this.
CeedInt mesh_num_nodes(unsigned traits, CeedInt num_elem, CeedInt elem_size);

// Each element's nodes. Unless the traits say otherwise, most are shared with a neighbour, some
// with a distant element, and one with a tenth of the mesh; and some elements name a node twice.
// Node 0, and every seventh after it, belongs to no element.
CeedInt *mesh_nodes(unsigned traits, CeedInt num_elem, CeedInt elem_size);

bool *mesh_orients(CeedInt num_elem, CeedInt elem_size);
CeedInt8 *mesh_curl_orients(unsigned traits, CeedInt num_elem, CeedInt elem_size);

// libCEED's form: where each cell's list starts in this same array, and then the lists. Points are
// in order in an even cloud, and shuffled in the others.
CeedInt *mesh_points(Cloud cloud, CeedInt num_elem);

void shuffle(CeedInt *values, CeedInt count);
