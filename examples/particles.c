// Particle-in-cell steps on a periodic square: spread the particles' mass and momentum to the grid,
// read velocities back, move. Both totals must stay constant while the particles change cells.
#include "example.h"

#include <math.h>
#include <string.h>

#if CEED_VERSION_GE(0, 13, 0)
#define apply_at_points CeedBasisApplyAtPoints
#else
// libCEED 0.12 takes one element at a time. ferroceed offers the later, batched call on any
// version.
static int (*apply_at_points)(CeedBasis, CeedInt num_elem, const CeedInt *num_points,
                              CeedTransposeMode, CeedEvalMode, CeedVector x_ref, CeedVector u,
                              CeedVector v);
#endif

// Lengths are in cells, times in steps. Each cell is a bilinear element.
enum { SIDE = 12, CELLS = SIDE * SIDE, CORNERS = 4, PARTICLES = 2000, STEPS = 20 };
enum { MASS, MOMENTUM_X, MOMENTUM_Y, QUANTITIES };

typedef struct {
  double mass, position[2], velocity[2];
  CeedInt cell, slot;
} Particle;

typedef struct {
  Particle particles[PARTICLES];
  CeedInt counts[CELLS];
  CeedInt slots; // every cell is padded to the largest count
  int cell_changes;
  double grid[QUANTITIES][CELLS];
} State;

// A rotating, drifting disc, which leaves many cells empty.
static void seed(State *state) {
  for (int i = 0; i < PARTICLES; i++) {
    const double radius = 0.3 * SIDE * i / PARTICLES;
    const double x = radius * cos(i), y = radius * sin(i);
    state->particles[i] = (Particle){.mass = 1 + i % 3,
                                     .position = {SIDE / 2.0 + x, SIDE / 2.0 + y},
                                     .velocity = {0.4 - 0.1 * y, 0.3 + 0.1 * x},
                                     .cell = -1};
  }
}

static double carried(const Particle *particle, int quantity) {
  return particle->mass * (quantity == MASS ? 1 : particle->velocity[quantity - MOMENTUM_X]);
}

// From -1 to 1 across the particle's cell.
static double reference_coordinate(const Particle *particle, int d) {
  return 2 * (particle->position[d] - floor(particle->position[d])) - 1;
}

static CeedInt grid_node(CeedInt cell, int corner) {
  return (cell + corner % 2) % SIDE + (cell / SIDE + corner / 2) % SIDE * SIDE;
}

static CeedSize point_index(const State *state, int component, const Particle *particle) {
  return (component * CELLS + particle->cell) * state->slots + particle->slot;
}

// Sorts the particles into cells, and returns their reference coordinates.
static CeedVector locate(Ceed ceed, State *state) {
  memset(state->counts, 0, sizeof state->counts);
  state->slots = 0;
  for (Particle *p = state->particles; p < state->particles + PARTICLES; p++) {
    const CeedInt cell = (CeedInt)p->position[0] % SIDE + (CeedInt)p->position[1] % SIDE * SIDE;
    state->cell_changes += p->cell >= 0 && p->cell != cell;
    p->cell = cell;
    p->slot = state->counts[cell]++;
    if (state->counts[cell] > state->slots) state->slots = state->counts[cell];
  }

  CeedVector x_ref;
  CeedScalar *x = vector_open(ceed, 2 * CELLS * state->slots, &x_ref);
  for (Particle *p = state->particles; p < state->particles + PARTICLES; p++)
    for (int d = 0; d < 2; d++) x[point_index(state, d, p)] = reference_coordinate(p, d);
  CeedVectorRestoreArray(x_ref, &x);
  return x_ref;
}

// Applies the basis to the open array of `in`, destroys `in`, and opens the result for reading.
static const CeedScalar *transfer(Ceed ceed, CeedBasis basis, const State *state,
                                  CeedTransposeMode t_mode, CeedVector x_ref, CeedVector in,
                                  CeedScalar *in_array, CeedVector *out) {
  const CeedScalar *result;
  CeedVectorRestoreArray(in, &in_array);
  CeedVectorCreate(ceed, QUANTITIES * CELLS * (t_mode == CEED_TRANSPOSE ? CORNERS : state->slots),
                   out);
  if (apply_at_points(basis, CELLS, state->counts, t_mode, CEED_EVAL_INTERP, x_ref, in, *out))
    exit(EXIT_FAILURE);
  CeedVectorDestroy(&in);
  CeedVectorGetArrayRead(*out, CEED_MEM_HOST, &result);
  return result;
}

// Totals would survive any weights that sum to 1, so this also returns how far the corners'
// first moment in x lies from the particles'.
static double particles_to_grid(Ceed ceed, CeedBasis basis, CeedVector x_ref, State *state) {
  CeedVector points, corners;
  CeedScalar *at_points = vector_open(ceed, QUANTITIES * CELLS * state->slots, &points);
  double moment = 0;
  for (Particle *p = state->particles; p < state->particles + PARTICLES; p++) {
    for (int c = 0; c < QUANTITIES; c++) at_points[point_index(state, c, p)] = carried(p, c);
    moment += p->mass * reference_coordinate(p, 0);
  }

  const CeedScalar *at_corners =
      transfer(ceed, basis, state, CEED_TRANSPOSE, x_ref, points, at_points, &corners);
  memset(state->grid, 0, sizeof state->grid);
  for (int i = 0; i < CELLS * CORNERS; i++) {
    for (int c = 0; c < QUANTITIES; c++)
      state->grid[c][grid_node(i / CORNERS, i % CORNERS)] += at_corners[c * CELLS * CORNERS + i];
    moment -= i % 2 ? at_corners[i] : -at_corners[i];
  }
  CeedVectorRestoreArrayRead(corners, &at_corners);
  CeedVectorDestroy(&corners);
  return fabs(moment);
}

static void grid_to_particles(Ceed ceed, CeedBasis basis, CeedVector x_ref, State *state) {
  CeedVector corners, points;
  CeedScalar *at_corners = vector_open(ceed, QUANTITIES * CELLS * CORNERS, &corners);
  for (int i = 0; i < CELLS * CORNERS; i++) {
    const CeedInt node = grid_node(i / CORNERS, i % CORNERS);
    for (int c = MOMENTUM_X; c < QUANTITIES && state->grid[MASS][node] > 0; c++)
      at_corners[c * CELLS * CORNERS + i] = state->grid[c][node] / state->grid[MASS][node];
  }

  const CeedScalar *at_points =
      transfer(ceed, basis, state, CEED_NOTRANSPOSE, x_ref, corners, at_corners, &points);
  for (Particle *p = state->particles; p < state->particles + PARTICLES; p++)
    for (int d = 0; d < 2; d++) {
      p->velocity[d] = at_points[point_index(state, MOMENTUM_X + d, p)];
      if (!(fabs(p->velocity[d]) < SIDE)) {
        puts("A particle has an impossible velocity.");
        exit(EXIT_FAILURE);
      }
      p->position[d] = fmod(p->position[d] + p->velocity[d] + SIDE, SIDE);
    }
  CeedVectorRestoreArrayRead(points, &at_points);
  CeedVectorDestroy(&points);
}

// Unlike fmax, keeps a NaN.
static double worse(double a, double b) { return a > b || isnan(a) ? a : b; }

int main(int argc, char **argv) {
  static State state;
  Ceed ceed = example_start(argc, argv);
#if !CEED_VERSION_GE(0, 13, 0)
  apply_at_points = dlsym(RTLD_DEFAULT, "FerroceedBasisApplyAtPoints");
  if (!apply_at_points) {
    puts("With libCEED 0.12 this example needs ferroceed.");
    return EXIT_FAILURE;
  }
#endif
  CeedBasis basis;
  CeedBasisCreateTensorH1Lagrange(ceed, 2, QUANTITIES, 2, 2, CEED_GAUSS, &basis);

  long double initial[QUANTITIES] = {0};
  double drift = 0;
  seed(&state);
  for (int i = 0; i < PARTICLES; i++)
    for (int c = 0; c < QUANTITIES; c++) initial[c] += carried(&state.particles[i], c);

  for (int step = 0; step < STEPS; step++) {
    CeedVector x_ref = locate(ceed, &state);
    drift = worse(drift, particles_to_grid(ceed, basis, x_ref, &state) / initial[MASS]);
    for (int c = 0; c < QUANTITIES; c++) {
      long double total = 0;
      for (CeedInt node = 0; node < CELLS; node++) total += state.grid[c][node];
      drift = worse(drift, fabsl(total / initial[c] - 1));
    }
    grid_to_particles(ceed, basis, x_ref, &state);
    CeedVectorDestroy(&x_ref);
  }
  printf("%d particles changed cells %d times in %d steps\n", PARTICLES, state.cell_changes, STEPS);
  printf("Largest relative error in mass, momentum or first moment: %.1e\n", drift);

  CeedBasisDestroy(&basis);
  // The basis sums to 1 only to a few roundings, and each step transfers twice.
  return example_finish(ceed, drift <= 8 * STEPS * EPSILON && state.cell_changes > PARTICLES);
}
