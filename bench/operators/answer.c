#include "answer.h"

#include "gather.h"
#include "testbed/device.h"
#include "testbed/verify.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SPREAD_SAMPLES = 4, MOST_ELEMENTS_AT_A_NODE = 24, CHUNK = 1 << 19 };

static char message[200];

static void add_sample(const Mesh *mesh, CeedInt elem, Answer *answer) {
  const size_t count = mesh->num_comp * mesh->elem_size;
  CeedSize *indices = element_indices(mesh, elem);
  answer->indices = reallocarray(answer->indices, answer->count + count, sizeof *indices);
  if (!answer->indices) die("out of memory");
  memcpy(&answer->indices[answer->count], indices, count * sizeof *indices);
  answer->count += count;
  free(indices);
}

static void choose_samples(const Problem *problem, Answer *answer) {
  for (int i = 0; i < problem->num_parts; i++) {
    const Mesh *mesh = part_output(&problem->parts[i]);
    for (CeedSize sample = 0; sample < SPREAD_SAMPLES; sample++)
      add_sample(mesh, (mesh->num_elem - 1) * sample / (SPREAD_SAMPLES - 1), answer);
  }
  if (problem->particles.offsets) {
    CeedInt last_filled = problem->num_elem - 1;
    while (!particles_in(&problem->particles, last_filled)) last_filled--;
    add_sample(&problem->parts->mesh, last_filled, answer);
  }

  qsort(answer->indices, answer->count, sizeof *answer->indices, compare_indices);
  size_t distinct = 1;
  for (size_t i = 1; i < answer->count; i++)
    if (answer->indices[i] != answer->indices[i - 1])
      answer->indices[distinct++] = answer->indices[i];
  answer->count = distinct;
}

static void add_element(const Operator *op, int part, CeedInt elem, CeedInt *chain,
                        Answer *answer) {
  const Mesh *mesh = part_output(&op->problem->parts[part]);
  CeedSize *indices = element_indices(mesh, elem);
  Sum *terms = element_reference(op, part, elem, chain);
  for (CeedInt i = 0; i < mesh->num_comp * mesh->elem_size; i++) {
    const CeedSize *found =
        bsearch(&indices[i], answer->indices, answer->count, sizeof *found, compare_indices);
    if (!found) continue;
    answer->sums[found - answer->indices].value += terms[i].value;
    answer->sums[found - answer->indices].magnitude += terms[i].magnitude;
  }
  free(terms);
  free(indices);
}

static bool has_a_sampled_node(const Mesh *mesh, CeedInt elem, const uint8_t *sampled) {
  const CeedInt *offsets = &mesh->offsets[elem * mesh->elem_size];
  unsigned any = 0;
  for (CeedInt i = 0; i < mesh->elem_size; i++) any |= sampled[offsets[i] >> 3] >> (offsets[i] & 7);
  return any & 1;
}

Answer answer_create(const Operator *op) {
  Answer answer = {0};
  choose_samples(op->problem, &answer);
  answer.sums = NEW(Sum, answer.count);

  // A bit for each entry, since every offset of the mesh is looked up.
  uint8_t *sampled = NEW(uint8_t, op->arrays.v_length / 8 + 1);
  for (size_t i = 0; i < answer.count; i++)
    sampled[answer.indices[i] >> 3] |= 1 << (answer.indices[i] & 7);

  CeedInt chain = 0;
  for (int part = 0; part < op->problem->num_parts; part++) {
    const Mesh *mesh = part_output(&op->problem->parts[part]);
    for (CeedInt elem = 0; elem < mesh->num_elem; elem++)
      if (has_a_sampled_node(mesh, elem, sampled)) add_element(op, part, elem, &chain, &answer);
  }
  free(sampled);
  answer.limit = rounding_limit(answer.sums, answer.count, chain + MOST_ELEMENTS_AT_A_NODE);
  return answer;
}

void answer_free(Answer *answer) {
  free(answer->indices);
  free(answer->sums);
}

const char *answer_check(const Answer *answer, const Operator *op) {
  if (CeedVectorSyncArray(op->v, device_mem_type())) die("cannot read the operator's result");
  device_wait();
  CeedScalar *values = gather(op->arrays.v, answer->indices, answer->count);
  size_t i = 0;
  while (i < answer->count && fabsl(values[i] - answer->sums[i].value) <= answer->limit) i++;
  if (i < answer->count)
    snprintf(message, sizeof message, "entry %td of %td is %.17g, expected %.17Lg within %.2Lg",
             answer->indices[i], op->arrays.v_length, values[i], answer->sums[i].value,
             answer->limit);
  free(values);
  return i < answer->count ? message : NULL;
}

// Each step is one to one, so a change in one entry always changes the hash.
static uint64_t add_to_hash(uint64_t hash, double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  return ((hash << 23 | hash >> 41) ^ bits) * 0x100000001b3;
}

const char *answer_check_all(const Answer *answer, const Operator *op, uint64_t *hash) {
  static CeedScalar chunk[CHUNK];
  const char *wrong = answer_check(answer, op);
  const CeedSize length = op->arrays.v_length;
  uint64_t so_far = 0;

  for (CeedSize first = 0; !wrong && first < length; first += CHUNK) {
    const CeedSize count = fmin(CHUNK, length - first);
    device_fetch(chunk, &op->arrays.v[first], count);
    CeedSize i = 0;
    while (i < count && isfinite(chunk[i])) so_far = add_to_hash(so_far, chunk[i++]);
    if (i == count) continue;
    snprintf(message, sizeof message, "entry %td of %td is %g", first + i, length, chunk[i]);
    wrong = message;
  }
  *hash = so_far;
  return wrong;
}
