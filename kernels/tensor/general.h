// Tensor interp and grad of any size. Sizes are run-time values and intermediates live in global
// scratch, so one slow kernel serves every shape that the fast one cannot hold.
#pragma once

#include "batch.h"

namespace ferroceed {

template <class Plan>
struct TensorGeneral {
  using Scalar = typename Plan::Scalar;

  // Mirrors `Args` in src/basis/tensor/general.rs.
  struct Args {
    Batch<Scalar> batch;
    const Scalar *interp, *grad;  // out_1d x in_1d; grad is null for interp
    Scalar *scratch;              // two boxes a block
    Index box_size, in_size, out_size;
    int dim, in_1d, out_1d, transpose;
  };

  static FERROCEED_FN void run(const Args &args) {
    Scalar *boxes = args.scratch + 2 * args.box_size * block_id();
    for (Index item = block_id(); item < args.batch.num_items; item += num_blocks()) {
      for (int part = 0; part < (args.grad ? args.dim : 1); part++) {
        const Index item_at_points = part * args.batch.num_items + item;
        const Scalar *from = args.batch.in + (args.transpose ? item_at_points : item) * args.in_size;
        Scalar *out = args.batch.out + (args.transpose ? item : item_at_points) * args.out_size;

        unsigned before = 1, after = static_cast<unsigned>(args.in_size);
        for (int axis = 0; axis < args.dim; axis++) {
          const bool is_last = axis == args.dim - 1;
          Scalar *to = is_last ? out : boxes + axis % 2 * args.box_size;
          after /= args.in_1d;
          contract(args, args.grad && axis == part ? args.grad : args.interp, from, to, before, after,
                   is_last && (Plan::ADD || (args.transpose && part > 0)));
          before *= args.out_1d;
          from = to;
        }
      }
    }
  }

  // `before` and `after` count the values along the faster and the slower axes.
  static FERROCEED_FN void contract(const Args &args, const Scalar *matrix, const Scalar *from, Scalar *to, unsigned before, unsigned after,
                                    bool add) {
    for (unsigned i = thread_id(); i < before * args.out_1d * after; i += Plan::THREADS) {
      const Scalar *row = matrix + Index(i / before % args.out_1d) * args.in_1d;
      const Scalar *line = from + i / before / args.out_1d * args.in_1d * before + i % before;
      Scalar sum = 0;
      for (int k = 0; k < args.in_1d; k++) sum += row[k] * line[k * before];
      to[i] = add ? to[i] + sum : sum;
    }
    barrier();
  }
};

}  // namespace ferroceed
