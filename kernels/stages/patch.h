// A scatter that first sums the terms that a block's elements share. Its target is then a list of the
// block's distinct nodes, which is far shorter where many elements meet at each.
#pragma once

#include "stages/gather.h"
#include "stages/load.h"

namespace ferroceed {

// Mirrors `Head` in src/operator/patches.rs. After it comes where each block's nodes start in the list.
// Both arrays are of halves, and are copied in whole words.
struct PatchesHead {
  Global<const unsigned> positions;  // where each term goes, when its block's are sorted by node
  Global<const unsigned> ends;       // where each node's terms then end
};

template <class Port>
struct PatchScatter {
  using Scalar = typename Port::Scalar;
  using Target = typename Port::Target;
  static constexpr int SIZE = Port::SIZE, COMPS = Port::COMPS, TERMS = Port::ELEMS * SIZE, TURNS = div_ceil(TERMS, Port::THREADS);
  static constexpr int SPREAD = Target::IS_INTERLACED ? COMPS : 1, OWN_COMPS = COMPS / SPREAD, GROUP = greater(8 / OWN_COMPS, 1);
  // A block's halves may start in the middle of a word.
  static constexpr int WORDS_OF_HALVES = TERMS / 2 + 1, TABLE_WORDS = 2 * WORDS_OF_HALVES + (Target::IS_STAGED ? 0 : TERMS);

  unsigned first, end, thread;
  Route r_routes[TURNS];

  FERROCEED_FN void start(const Link<Scalar> &link, Consecutive elements) {
    const unsigned *own = link.patches + sizeof(PatchesHead) / sizeof(unsigned) + elements.first / Port::ELEMS;
    first = load_constant(own), end = load_constant(own + 1);
    load_now(first), load_now(end);
  }

  // They land with the gather, so that the scatter waits for no memory.
  FERROCEED_FN void start_loading_tables(const Link<Scalar> &link, Consecutive elements) const {
    const PatchesHead &head = *reinterpret_cast<const PatchesHead *>(static_cast<const unsigned *>(link.patches));
    const unsigned *positions = head.positions, *ends = head.ends;
    start_loading_halves(s_positions(), positions, first_term(elements), elements.count * SIZE);
    start_loading_halves(s_ends(), ends, first, end - first);
    if constexpr (!Target::IS_STAGED) start_loading_words(s_offsets(), link.offsets + first, end - first);
  }

  FERROCEED_FN void prepare_scatter(const Link<Scalar> &link, Consecutive elements) {
    thread = fresh_thread_id<Port::THREADS>();
    FERROCEED_UNROLL
    for (int i = 0; i < TURNS; i++) {
      r_routes[i] = Restriction<Port>{link}.template route<true, false>(elements.node<SIZE>(lesser(i * Port::THREADS + thread, elements.count * SIZE - 1)));
    }
    FERROCEED_UNROLL
    for (int i = 0; i < TURNS; i++) load_now(r_routes[i].factors[1]);
  }

  template <class Place>
  FERROCEED_FN void scatter(const Link<Scalar> &link, Consecutive elements, Place s_value) const {
    FERROCEED_UNROLL
    for (int i = 0; i < TURNS; i++) {
      const unsigned local = i * Port::THREADS + thread;
      if (local >= elements.count * SIZE) continue;
      Scalar *to = s_term(elements, local);
      FERROCEED_UNROLL
      for (int comp = 0; comp < COMPS; comp++) to[comp] = Restriction<Port>::orient(r_routes[i], [&](int step) { return *s_value(local, comp, step); });
    }
    barrier();
    sum_nodes(link);
  }

  // Where a term's components lie among the sorted ones.
  static FERROCEED_FN Scalar *s_term(Consecutive elements, unsigned local) { return s_sorted() + half(s_positions(), first_term(elements), local) * COMPS; }

  // Once every term lies there.
  FERROCEED_FN void sum_nodes(const Link<Scalar> &link) const {
    FERROCEED_NO_UNROLL
    for (unsigned index = thread; index < (end - first) * SPREAD; index += Port::THREADS) {
      const unsigned node = quotient<SPREAD>(index), first_comp = remainder_of<SPREAD>(index);
      const int last = half(s_ends(), first, node);
      Scalar r_sums[OWN_COMPS] = {};
      FERROCEED_NO_UNROLL
      for (int term = node == 0 ? 0 : half(s_ends(), first, node - 1); term < last; term += GROUP) add_group(s_sorted() + term * COMPS + first_comp, last - term, r_sums);
      const int offset = Target::IS_STAGED ? 0 : s_offsets()[node];
      FERROCEED_UNROLL
      for (int comp = 0; comp < OWN_COMPS; comp++) Restriction<Target>{link}.write(Node{first + node, first + node, 0}, offset, first_comp + comp, r_sums[comp]);
    }
  }

 private:
  static FERROCEED_FN Scalar *s_sorted() { return Port::Sorted::template take<TERMS * COMPS>(); }
  static FERROCEED_FN unsigned *s_positions() { return reinterpret_cast<unsigned *>(Port::Tables::template take<div_ceil(TABLE_WORDS, sizeof(Scalar) / sizeof(unsigned))>()); }
  static FERROCEED_FN unsigned *s_ends() { return s_positions() + WORDS_OF_HALVES; }
  static FERROCEED_FN int *s_offsets() { return reinterpret_cast<int *>(s_ends() + WORDS_OF_HALVES); }
  static FERROCEED_FN unsigned first_term(Consecutive elements) { return static_cast<unsigned>(elements.first) * SIZE; }

  // Of those that were loaded from `start` on.
  static FERROCEED_FN int half(const unsigned *s_words, unsigned start, unsigned index) {
    return (reinterpret_cast<const unsigned short *>(s_words) + start % 2)[index];
  }

  static FERROCEED_FN void start_loading_halves(unsigned *to, const unsigned *all, unsigned start, unsigned count) {
    start_loading_words(to, all + start / 2, (start % 2 + count + 1) / 2);
  }

  template <class Word>
  static FERROCEED_FN void start_loading_words(Word *to, const Word *from, unsigned count) {
    start_loading_singly<Port::THREADS>(to, from, count, [](unsigned i) { return i; });
  }

  // All of a group's loads are under way before any is used.
  static FERROCEED_FN void add_group(const Scalar *s_first, int count, Scalar (&r_sums)[OWN_COMPS]) {
    Scalar r_terms[GROUP * OWN_COMPS];
    FERROCEED_UNROLL
    for (int i = 0; i < GROUP * OWN_COMPS; i++) r_terms[i] = i / OWN_COMPS < count ? s_first[i * SPREAD] : 0;
    FERROCEED_UNROLL
    for (int i = 0; i < GROUP * OWN_COMPS; i++) r_sums[i % OWN_COMPS] += r_terms[i];
  }
};

}  // namespace ferroceed
