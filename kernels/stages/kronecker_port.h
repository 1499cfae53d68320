// A port with a dense basis on hexahedra, whose 1D factors src/element/kronecker.rs has found. Each block of
// its functions is contracted as a tensor basis is, with the steps and the columns of tensor_port.h.
//
// The nodal values stay in the basis's own order. The step along x picks them out by a table, which has the
// port's matrices, then each product's multiple, and then its node.
#pragma once

#include "stages/matrix.h"

namespace ferroceed {

// A block gives NX, NY and NZ functions, and where its table entries, boxes and matrices start. Its SLOPE_X is
// zero if that slope is unused, and otherwise one more than the part that it adds to, with its sign.
template <class Port>
struct KroneckerPort {
  using Scalar = typename Port::Scalar;
  using Blocks = typename Port::Blocks;
  static constexpr int Q = Port::Q, SIZE = Port::SIZE, COMPS = Port::COMPS, ITEMS = COMPS * Port::ELEMS, PARTS = Port::VALUE_PARTS + Port::SLOPE_PARTS;
  static constexpr int ROW = Port::ROW_STRIDE, PLANE = Port::PLANE_STRIDE, ITEM = Port::ITEM_STRIDE;

  static FERROCEED_FN Scalar *s_node(unsigned local, unsigned comp) { return s_nodes() + comp * Port::ELEMS * SIZE + local; }

  template <int STEP, class Args>
  static FERROCEED_FN void step(const Args &args) {
    Blocks::each([&](auto block) {
      using Block = decltype(block);
      constexpr int LINES = (STEP == 0 ? Block::NY : Q) * Block::NZ;
      FERROCEED_NO_UNROLL
      for (unsigned line = thread_id(); line < ITEMS * LINES; line += Port::THREADS) {
        if constexpr (STEP == 0) along_x<Block>(args, line / LINES, line % LINES);
        else along_y<Block>(args, line / LINES * ITEM + line % LINES / Q * PLANE + line % Q);
      }
    });
  }

  template <class Args, class Point>
  static FERROCEED_FN void read_column(const Args &args, Point (&r_points)[Q]) {
    FERROCEED_UNROLL
    for (int comp = 0; comp < COMPS; comp++) {
      Scalar r_sums[PARTS * Q];
      FERROCEED_UNROLL
      for (int i = 0; i < PARTS * Q; i++) r_sums[i] = -Scalar(0);
      Blocks::each([&](auto block) {
        each_term(args, block, [&](const auto &matrix, int box, int part, int sign) {
          Scalar r_line[decltype(block)::NZ];
          column(box, comp).read(r_line);
          matrix.apply(r_line, [&](int q, Scalar value) { r_sums[part * Q + q] += sign < 0 ? -value : value; });
        });
      });
      FERROCEED_UNROLL
      for (int i = 0; i < PARTS * Q; i++) r_points[i % Q].template set<Port>(i / Q * COMPS + comp, r_sums[i]);
    }
  }

  template <class Args, class Point>
  static FERROCEED_FN void write_column(const Args &args, const Point (&r_points)[Q]) {
    FERROCEED_UNROLL
    for (int comp = 0; comp < COMPS; comp++) {
      Blocks::each([&](auto block) {
        // Terms that share a box come one after the other.
        Scalar r_sums[decltype(block)::NZ] = {};
        int last_box = -1;
        each_term(args, block, [&](const auto &matrix, int box, int part, int sign) {
          Scalar r_line[Q];
          FERROCEED_UNROLL
          for (int q = 0; q < Q; q++) r_line[q] = sign * r_points[q].template get<Port>(part * COMPS + comp);
          matrix.apply(r_line, [&](int z, Scalar value) { column(box, comp)(z, r_sums[z] = box == last_box ? r_sums[z] + value : value); });
          last_box = box;
        });
      });
    }
  }

 private:
  static FERROCEED_FN Scalar *s_nodes() { return Port::Boxes::template take<ITEMS * (SIZE + Port::BOXES * ITEM)>(); }
  static FERROCEED_FN Scalar *s_box(int box) { return s_nodes() + ITEMS * (SIZE + box * ITEM); }

  static FERROCEED_FN Line<Scalar, PLANE> column(int box, int comp) {
    return {s_box(box) + (comp * Port::ELEMS + thread_id() / (Q * Q)) * ITEM + thread_id() / Q % Q * ROW + thread_id() % Q};
  }

  // Between N functions and the points, in the port's direction.
  template <int N, class Args>
  static FERROCEED_FN const auto &matrix_at(const Args &args, int start) {
    using Factor = Matrix<Scalar, Port::IS_OUTPUT ? N : Q, Port::IS_OUTPUT ? Q : N, Structure::General, Port::MATRICES_BY_VALUE>;
    return *reinterpret_cast<const Factor *>(&args.template matrices_of<Scalar>(Port{}) + start);
  }

  // What a block's boxes give along z: visit(matrix, box, part, sign).
  template <class Args, class Block, class Visit>
  static FERROCEED_FN void each_term(const Args &args, Block, Visit visit) {
    const auto slope = [&](int matrix, int box, int code) { visit(matrix_at<Block::NZ>(args, matrix), box, Port::VALUE_PARTS + greater(code, -code) - 1, code < 0 ? -1 : 1); };
    if constexpr (Port::VALUE_PARTS > 0) visit(matrix_at<Block::NZ>(args, Block::INTERP_Z), Block::BOX, Block::PART, 1);
    if constexpr (Block::SLOPE_Z != 0) slope(Block::GRAD_Z, Block::BOX, Block::SLOPE_Z);
    if constexpr (Block::SLOPE_X != 0) slope(Block::INTERP_Z, Block::BOX_X, Block::SLOPE_X);
    if constexpr (Block::SLOPE_Y != 0) slope(Block::INTERP_Z, Block::BOX_Y, Block::SLOPE_Y);
  }

  // Between a line of N functions in registers and a line of points. The transpose adds to the first.
  template <int N, class Args, class Points>
  static FERROCEED_FN void contract(const Args &args, int matrix, Scalar (&r_nodes)[N], Points points) {
    if constexpr (Port::IS_OUTPUT) {
      Scalar r_line[Q];
      points.read(r_line);
      matrix_at<N>(args, matrix).apply(r_line, [&](int i, Scalar value) { r_nodes[i] += value; });
    } else {
      matrix_at<N>(args, matrix).apply(r_nodes, points);
    }
  }

  // Runs `work` on a line of N functions, which `read(i)` gives first, or `write(i, value)` takes afterwards.
  template <int N, class Read, class Write, class Work>
  static FERROCEED_FN void with_line([[maybe_unused]] Read read, [[maybe_unused]] Write write, Work work) {
    Scalar r_nodes[N];
    FERROCEED_UNROLL
    for (int i = 0; i < N; i++) r_nodes[i] = Port::IS_OUTPUT ? -Scalar(0) : read(i);
    work(r_nodes);
    FERROCEED_UNROLL
    for (int i = 0; i < N; i++) {
      if (Port::IS_OUTPUT) write(i, r_nodes[i]);
    }
  }

  template <class Block, class Args>
  static FERROCEED_FN void along_x(const Args &args, unsigned item, unsigned line) {
    constexpr int LINES = Block::NY * Block::NZ;
    const Scalar *all_scales = args[Port{}].table + Port::MATRIX_ENTRIES, *scales = all_scales + Block::FIRST_NODE + line;
    const int *nodes = reinterpret_cast<const int *>(all_scales + SIZE) + Block::FIRST_NODE + line;
    const auto at = [&](int i) -> Scalar & { return s_nodes()[item * SIZE + load_constant(nodes + i * LINES)]; };
    const auto scale = [&](int i) { return load_constant(scales + i * LINES); };
    const auto in = [&](int box) { return Line<Scalar, 1>{s_box(box) + item * ITEM + line / Block::NY * PLANE + line % Block::NY * ROW}; };
    with_line<Block::NX>([&](int i) { return scale(i) * at(i); }, [&](int i, Scalar value) { at(i) = scale(i) * value; }, [&](auto &r_nodes) {
      if constexpr (Port::VALUE_PARTS > 0 || Block::SLOPE_Y != 0 || Block::SLOPE_Z != 0) contract(args, Block::INTERP_X, r_nodes, in(Block::BOX));
      if constexpr (Block::SLOPE_X != 0) contract(args, Block::GRAD_X, r_nodes, in(Block::BOX_X));
    });
  }

  template <class Block, class Args>
  static FERROCEED_FN void along_y(const Args &args, unsigned start) {
    constexpr bool GOES_ON = Port::VALUE_PARTS > 0 || Block::SLOPE_Z != 0;
    const auto in = [&](int box) { return Line<Scalar, ROW>{s_box(box) + start}; };
    const auto in_place = [&](int box, auto work) { with_line<Block::NY>([&](int i) { return in(box).start[i * ROW]; }, in(box), work); };
    if constexpr (Block::SLOPE_X != 0) in_place(Block::BOX_X, [&](auto &r_nodes) { contract(args, Block::INTERP_Y, r_nodes, in(Block::BOX_X)); });
    if constexpr (GOES_ON || Block::SLOPE_Y != 0) {
      in_place(Block::BOX, [&](auto &r_nodes) {
        if constexpr (GOES_ON) contract(args, Block::INTERP_Y, r_nodes, in(Block::BOX));
        if constexpr (Block::SLOPE_Y != 0) contract(args, Block::GRAD_Y, r_nodes, in(Block::BOX_Y));
      });
    }
  }
};

}  // namespace ferroceed
