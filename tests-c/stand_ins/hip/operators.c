#include "operators.h"

#include <ceed-impl.h>

#define IS_MAIN CEED_VERSION_GE(0, 13, 0)

// The CPU's own callbacks, which are the same for every Ceed.
static struct Ceed_private on_cpu;

// The real ones ask for these at once, and libCEED's fallbacks rely on that.
static int create_qfunction(CeedQFunction qfunction) {
  const char *text;
  CeedCall(CeedQFunctionGetKernelName(qfunction, (void *)&text));
  if (!IS_MAIN) CeedCall(CeedQFunctionGetSourcePath(qfunction, (void *)&text));
  return on_cpu.QFunctionCreate(qfunction);
}

// ref

// There is no such kernel to launch, so the host function still runs.
static int accept_kernel(CeedQFunction qfunction, void *kernel) {
  (void)qfunction, (void)kernel;
  return CEED_ERROR_SUCCESS;
}

static int create_ref_qfunction(CeedQFunction qfunction) {
  qfunction->SetHIPUserFunction = accept_kernel;
  return create_qfunction(qfunction);
}

void stand_in_own_as_ref(Ceed ref, Ceed cpu) {
  on_cpu.QFunctionCreate = cpu->QFunctionCreate;
  ref->QFunctionCreate = create_ref_qfunction;
  ref->OperatorCreate = on_cpu.OperatorCreate = cpu->OperatorCreate;
#if IS_MAIN
  ref->OperatorCreateAtPoints = on_cpu.OperatorCreateAtPoints = cpu->OperatorCreateAtPoints;
#endif
}

// gen, which leaves much of its assembly to a second ref, and in 0.12 all of it

#if IS_MAIN

static int (*cpu_apply_add[2])(CeedOperator, CeedVector, CeedVector, CeedRequest *);

// The real one never calls its parts' ApplyAdd either.
static int apply_parts(CeedOperator op, CeedVector in, CeedVector out, CeedRequest *request) {
  for (CeedInt i = 0; i < op->num_suboperators; i++) {
    const CeedOperator part = op->sub_operators[i];
    if (part->num_elem) CeedCall(cpu_apply_add[part->is_at_points](part, in, out, request));
  }
  return CEED_ERROR_SUCCESS;
}

static int (*cpu_add_diagonal)(CeedOperator, CeedVector, CeedRequest *);

// The real one builds the apply's kernel first, which needs one Q_1d.
static int add_diagonal_at_points(CeedOperator op, CeedVector diagonal, CeedRequest *request) {
  for (CeedInt i = 0; i < op->qf->num_input_fields; i++) {
    const CeedBasis basis = op->input_fields[i]->basis;
    if (basis != CEED_BASIS_NONE && basis->Q_1d != op->output_fields[0]->basis->Q_1d)
      return CEED_ERROR_BACKEND;
  }
  return cpu_add_diagonal(op, diagonal, request);
}

static int (*cpu_assemble)(CeedOperator, CeedVector *, CeedElemRestriction *, CeedRequest *);
static int (*cpu_update)(CeedOperator, CeedVector, CeedElemRestriction, CeedRequest *);

// The real one emits no code for div and curl, and gives no error.
static int lose_div_and_curl(CeedOperator op, CeedVector assembled) {
  for (CeedInt i = 0; i < op->qf->num_input_fields; i++)
    if (op->qf->input_fields[i]->eval_mode & (CEED_EVAL_DIV | CEED_EVAL_CURL))
      return CeedVectorSetValue(assembled, 0);
  return CEED_ERROR_SUCCESS;
}

static int assemble(CeedOperator op, CeedVector *assembled, CeedElemRestriction *restriction,
                    CeedRequest *request) {
  CeedCall(cpu_assemble(op, assembled, restriction, request));
  return lose_div_and_curl(op, *assembled);
}

static int update(CeedOperator op, CeedVector assembled, CeedElemRestriction restriction,
                  CeedRequest *request) {
  CeedCall(cpu_update(op, assembled, restriction, request));
  return lose_div_and_curl(op, assembled);
}

static int create_gen_composite(CeedOperator op) {
  op->ApplyAddComposite = apply_parts;
  return CEED_ERROR_SUCCESS;
}

#endif

static int create_gen_operator(CeedOperator op) {
#if IS_MAIN
  CeedCall((op->is_at_points ? on_cpu.OperatorCreateAtPoints : on_cpu.OperatorCreate)(op));
  cpu_apply_add[op->is_at_points] = op->ApplyAdd;
  if (op->is_at_points) {
    cpu_add_diagonal = op->LinearAssembleAddDiagonal;
    op->LinearAssembleAddDiagonal = add_diagonal_at_points;
  } else {
    cpu_assemble = op->LinearAssembleQFunction;
    cpu_update = op->LinearAssembleQFunctionUpdate;
    op->LinearAssembleQFunction = assemble;
    op->LinearAssembleQFunctionUpdate = update;
    return CEED_ERROR_SUCCESS;
  }
#else
  CeedCall(on_cpu.OperatorCreate(op));
#endif
  op->LinearAssembleQFunction = NULL;
  op->LinearAssembleQFunctionUpdate = NULL;
  return CEED_ERROR_SUCCESS;
}

int stand_in_own_as_gen(Ceed gen) {
  gen->QFunctionCreate = create_qfunction;
  gen->OperatorCreate = create_gen_operator;
#if IS_MAIN
  Ceed ref;
  gen->OperatorCreateAtPoints = create_gen_operator;
  gen->CompositeOperatorCreate = create_gen_composite;
  CeedCall(CeedInit("/gpu/hip/ref", &ref));
  CeedCall(CeedSetOperatorFallbackCeed(gen, ref));
  return CeedDestroy(&ref);
#else
  return CeedSetOperatorFallbackResource(gen, "/gpu/hip/ref");
#endif
}
