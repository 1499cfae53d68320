// A small program for the report, the comparison and FERROCEED_VERIFY. It knows nothing of
// ferroceed. Usage: workload RESOURCE STEP..., where a step is a word of `steps`, and then its
// count. QFUNCTION_NAME renames the QFunction. Rank r of a job has r + 1 times the elements.
#include "workload_qfunction.h"

#include <ceed.h>
#include <malloc.h>
#include <math.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#if CEED_VERSION_GE(0, 13, 0)
#define CeedCompositeOperatorCreate CeedOperatorCreateComposite
#define CeedCompositeOperatorAddSub CeedOperatorCompositeAddSub
#endif

enum { P = 3, Q = 4, MOST_ELEMENTS = 64 };

static Ceed ceed;
static CeedBasis basis;
static CeedQFunctionContext context;
static CeedInt num_elem = 5;

static CeedVector wave(CeedSize length, double first, double swing) {
  CeedVector vector;
  CeedScalar *values;
  CeedVectorCreate(ceed, length, &vector);
  CeedVectorGetArrayWrite(vector, CEED_MEM_HOST, &values);
  for (CeedSize i = 0; i < length; i++) values[i] = i ? 1.1 + swing * sin(i) : first;
  CeedVectorRestoreArray(vector, &values);
  return vector;
}

// Every bit of the result counts.
static void print_and_destroy(const char *step, CeedVector *vector) {
  CeedScalar norm;
  CeedVectorNorm(*vector, CEED_NORM_1, &norm);
  printf("%s %a\n", step, (double)norm);
  CeedVectorDestroy(vector);
}

static CeedSize num_nodes(CeedInt elements) { return elements * (P - 1) + 1; }

// A mass or a stiffness matrix on a line.
static CeedOperator create(CeedEvalMode mode, CeedInt elements, const char *name) {
  CeedInt offsets[MOST_ELEMENTS * P];
  CeedElemRestriction nodes, points;
  CeedQFunction qfunction;
  CeedOperator op;
  CeedVector data = wave(elements * Q, 2, 0.5);
  char *source;

  for (CeedInt i = 0; i < elements * P; i++) offsets[i] = i - i / P;
  CeedElemRestrictionCreate(ceed, elements, P, 1, 1, num_nodes(elements), CEED_MEM_HOST,
                            CEED_COPY_VALUES, offsets, &nodes);
  CeedElemRestrictionCreateStrided(ceed, elements, Q, 1, elements * Q, (CeedInt[]){1, Q, Q},
                                   &points);
  if (!name) name = getenv("QFUNCTION_NAME") ? getenv("QFUNCTION_NAME") : "Scale";
  const int path_length = strrchr(Scale_loc, ':') - Scale_loc;
  if (asprintf(&source, "%.*s:%s", path_length, Scale_loc, name) < 0) abort();
  CeedQFunctionCreateInterior(ceed, 1, Scale, source, &qfunction);
  CeedQFunctionAddInput(qfunction, "u", 1, mode);
  CeedQFunctionAddInput(qfunction, "data", 1, CEED_EVAL_NONE);
  CeedQFunctionAddOutput(qfunction, "v", 1, mode);
  CeedQFunctionSetContext(qfunction, context);
  CeedOperatorCreate(ceed, qfunction, NULL, NULL, &op);
  CeedOperatorSetField(op, "u", nodes, basis, CEED_VECTOR_ACTIVE);
  CeedOperatorSetField(op, "data", points, CEED_BASIS_NONE, data);
  CeedOperatorSetField(op, "v", nodes, basis, CEED_VECTOR_ACTIVE);

  free(source);
  CeedVectorDestroy(&data);
  CeedQFunctionDestroy(&qfunction);
  CeedElemRestrictionDestroy(&nodes);
  CeedElemRestrictionDestroy(&points);
  return op;
}

// It overwrites and adds in turn.
static void apply_and_destroy(const char *step, CeedOperator op, double swing, long count) {
  CeedVector u = wave(num_nodes(num_elem), 1.1, swing), v = wave(num_nodes(num_elem), 7, 1);
  for (long i = 0; i < count; i++)
    (i % 2 ? CeedOperatorApplyAdd : CeedOperatorApply)(op, u, v, CEED_REQUEST_IMMEDIATE);
  print_and_destroy(step, &v);
  CeedVectorDestroy(&u);
  CeedOperatorDestroy(&op);
}

static void mass(long count) {
  apply_and_destroy("mass", create(CEED_EVAL_INTERP, num_elem, NULL), 1, count);
}

// The result is nothing but rounding.
static void constant(long count) {
  apply_and_destroy("constant", create(CEED_EVAL_GRAD, num_elem, NULL), 0, count);
}

static void composite(long count) {
  CeedOperator whole;
  CeedCompositeOperatorCreate(ceed, &whole);
  for (int i = 0; i < 2; i++) {
    CeedOperator part = create(i ? CEED_EVAL_GRAD : CEED_EVAL_INTERP, num_elem, NULL);
    CeedCompositeOperatorAddSub(whole, part);
    CeedOperatorDestroy(&part);
  }
  apply_and_destroy("composite", whole, 1, count);
}

// No fused kernel can do this.
static void in_place(long count) {
  CeedOperator op = create(CEED_EVAL_INTERP, num_elem, NULL);
  CeedVector u = wave(num_nodes(num_elem), 1, 1);
  while (count--) CeedOperatorApplyAdd(op, u, u, CEED_REQUEST_IMMEDIATE);
  print_and_destroy("in_place", &u);
  CeedOperatorDestroy(&op);
}

static void interpolate(long count) {
  CeedVector u = wave(num_elem * P, 1, 1), v = wave(num_elem * Q, 1, 1);
  while (count--) CeedBasisApply(basis, num_elem, CEED_NOTRANSPOSE, CEED_EVAL_INTERP, u, v);
  print_and_destroy("interpolate", &v);
  CeedVectorDestroy(&u);
}

// The same, with the basis's matrices given whole.
static void dense(long count) {
  const CeedScalar *interp, *grad, *q_ref, *q_weight;
  CeedBasis tensor = basis;
  CeedBasisGetInterp1D(tensor, &interp), CeedBasisGetGrad1D(tensor, &grad);
  CeedBasisGetQRef(tensor, &q_ref), CeedBasisGetQWeights(tensor, &q_weight);
  CeedBasisCreateH1(ceed, CEED_TOPOLOGY_LINE, 1, P, Q, interp, grad, q_ref, q_weight, &basis);
  interpolate(count);
  CeedBasisDestroy(&basis);
  basis = tensor;
}

static void diagonal(long count) {
  CeedOperator op = create(CEED_EVAL_INTERP, num_elem, NULL);
  CeedVector entries = wave(num_nodes(num_elem), 1, 1);
  while (count--) CeedOperatorLinearAssembleDiagonal(op, entries, CEED_REQUEST_IMMEDIATE);
  print_and_destroy("diagonal", &entries);
  CeedOperatorDestroy(&op);
}

// Short-lived operators, each with a name of its own. It says how the second half grew the heap.
static void churn(long count) {
  CeedVector u[2], v[2];
  size_t halfway = 0;
  for (int i = 0; i < 2; i++)
    u[i] = wave(num_nodes(i + 1), 1, 1), v[i] = wave(num_nodes(i + 1), 1, 1);
  for (long i = 0; i < count; i++) {
    char name[32];
    snprintf(name, sizeof name, "Scale%ld", i);
    CeedOperator op = create(CEED_EVAL_INTERP, 1 + i % 2, name);
    CeedOperatorApply(op, u[i % 2], v[i % 2], CEED_REQUEST_IMMEDIATE);
    CeedOperatorDestroy(&op);
    if (i == count / 2) halfway = mallinfo2().uordblks;
  }
  printf("churn %ld bytes an operator\n", (long)(mallinfo2().uordblks - halfway) / (count / 2));
  for (int i = 0; i < 2; i++) CeedVectorDestroy(&u[i]), CeedVectorDestroy(&v[i]);
}

// The child outlives the parent, and applies an operator before it exits.
static void fork_child(long count) {
  int parent[2];
  fflush(stdout);
  if (pipe(parent) || fork()) return;
  close(parent[1]);
  if (read(parent[0], parent, 1) == 0) mass(count);
  exit(0);
}

static jmp_buf escape;

#pragma GCC diagnostic ignored "-Wunused-parameter"
static int jump_away(Ceed ceed, const char *file, int line, const char *function, int code,
                     const char *format, va_list *arguments) {
  longjmp(escape, 1);
}

// An error whose handler never returns.
static void jump(long count) {
  CeedVector u = wave(P * Q, 1, 1), v = wave(P * Q, 1, 1);
  CeedSetErrorHandler(ceed, jump_away);
  if (!setjmp(escape)) CeedBasisApply(basis, 1, CEED_NOTRANSPOSE, CEED_EVAL_INTERP, u, u);
  else if (count)
    CeedBasisApply(basis, 1, CEED_NOTRANSPOSE, CEED_EVAL_INTERP, u, v), puts("jumped");
}

// With nothing destroyed.
static void quit(long status) { exit(status); }

static const struct {
  const char *word;
  void (*run)(long count);
} steps[] = {{"mass", mass},
             {"constant", constant},
             {"composite", composite},
             {"in_place", in_place},
             {"interpolate", interpolate},
             {"diagonal", diagonal},
             {"churn", churn},
             {"fork", fork_child},
             {"jump", jump},
             {"exit", quit},
             {"dense", dense}};

int main(int argc, char **argv) {
  const Scaling *scaling;
  if (argc % 2 || CeedInit(argv[1], &ceed)) return 2;
  if (getenv("PMI_RANK")) num_elem *= 1 + atoi(getenv("PMI_RANK")) % (MOST_ELEMENTS / num_elem);
  CeedBasisCreateTensorH1Lagrange(ceed, 1, 1, P, Q, CEED_GAUSS, &basis);
  CeedQFunctionContextCreate(ceed, &context);
  CeedQFunctionContextSetData(context, CEED_MEM_HOST, CEED_COPY_VALUES, sizeof *scaling,
                              &(Scaling){.factor = 0.3});

  for (char **word = argv + 2; *word; word += 2) {
    size_t step = 0;
    while (strcmp(steps[step].word, *word))
      if (++step == sizeof steps / sizeof *steps) return 2;
    steps[step].run(atol(word[1]));
  }

  CeedQFunctionContextGetDataRead(context, CEED_MEM_HOST, &scaling);
  printf("marked %d\n", (int)scaling->marked_points);
  CeedQFunctionContextRestoreDataRead(context, &scaling);
  CeedQFunctionContextDestroy(&context);
  CeedBasisDestroy(&basis);
  return CeedDestroy(&ceed);
}
