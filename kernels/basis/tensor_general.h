// Tensor interp and grad of any size. Sizes are run-time values and intermediates live in global
// scratch, so one slow kernel serves every shape that the fast one cannot hold.
#pragma once

#include "basis/batch.h"
#include "stages/contract_any.h"

namespace ferroceed {

template <class Plan>
struct TensorGeneral {
  using Scalar = typename Plan::Scalar;

  // Mirrors `Args` in src/basis/tensor/general.rs.
  struct Args {
    Batch<Scalar> batch;
    Scalar *scratch;              // two boxes a block
    const Scalar *interp, *grad;  // out_1d x in_1d; grad is null for interp
    Index box_size, in_size, out_size;
    int dim, in_1d, out_1d, transpose;
  };

  static FERROCEED_FN void run(const Args &args) {
    for (Index item = block_id(); item < args.batch.num_items; item += num_blocks()) {
      for (int part = 0; part < (args.grad ? args.dim : 1); part++) contract_part(args, item, part);
    }
  }

  static FERROCEED_FN void contract_part(const Args &args, Index item, int part) {
    Scalar *boxes = args.scratch + 2 * args.box_size * block_id();
    const Index item_at_points = part * args.batch.num_items + item;
    const Scalar *from = args.batch.in + (args.transpose ? item_at_points : item) * args.in_size;
    Scalar *out = args.batch.out + (args.transpose ? item : item_at_points) * args.out_size;

    AxisSizes sizes{1, static_cast<unsigned>(args.in_size), args.in_1d, args.out_1d};
    for (int axis = 0; axis < args.dim; axis++) {
      const bool is_last = axis == args.dim - 1;
      Scalar *to = is_last ? out : boxes + axis % 2 * args.box_size;
      sizes.after /= args.in_1d;
      contract_any<Plan::THREADS>(args.grad && axis == part ? args.grad : args.interp, sizes, from, to,
                                  is_last && (Plan::ADD || (args.transpose && part > 0)));
      sizes.before *= args.out_1d;
      from = to;
    }
  }
};

}  // namespace ferroceed
