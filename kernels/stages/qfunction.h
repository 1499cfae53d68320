// What an operator does at one point. A QFunction's fields lie end to end in `in` and `out`, and a port
// lists where its own start: in Values those for interp or none, and in Slopes those for the derivative.
#pragma once

#include "stages/list.h"

namespace ferroceed {

// Mirrors `Call` in src/operator/arguments.rs.
struct Call {
  Global<void> context;
  const void *host_function;
  int *host_status;
};

// The user's source defines this, after all of our text, which its macros therefore cannot reach.
template <class Scalar>
FERROCEED_FN void call_compiled(void *context, const Scalar *const *in, Scalar *const *out);

// Mirrors `QFunction` in src/operator/description.rs.
enum class Body { Compiled, Host, Identity, Mix };

template <class Plan>
struct Point {
  using Scalar = typename Plan::Scalar;
  static constexpr int IN = greater(Plan::IN_VALUES, 1), OUT = greater(Plan::OUT_VALUES, 1);

  Scalar in[IN], out[OUT];

  // Value `index` of an input port: its values come first, and then its slopes, each part by part.
  template <class Port>
  FERROCEED_FN void set(int index, Scalar value) {
    constexpr int VALUES = Port::VALUE_PARTS * Port::COMPS;
    if (index < VALUES) Port::Values::each([&](int start) { in[start + index] = value; });
    else Port::Slopes::each([&](int start) { in[start + index - VALUES] = value; });
  }

  // The same of an output port, whose fields add up.
  template <class Port>
  FERROCEED_FN Scalar get(int index) const {
    constexpr int VALUES = Port::VALUE_PARTS * Port::COMPS;
    Scalar sum = -Scalar(0);
    if (index < VALUES) Port::Values::each([&](int start) { sum += out[start + index]; });
    else Port::Slopes::each([&](int start) { sum += out[start + index - VALUES]; });
    return sum;
  }

  FERROCEED_FN void clear() {
    FERROCEED_UNROLL
    for (int i = 0; i < OUT; i++) out[i] = 0;
  }

  FERROCEED_FN void run([[maybe_unused]] const Call &call) {
    // Copies, so that a QFunction which indexes at run time sends only these to local memory.
    Scalar r_in[IN], r_out[OUT] = {};
    FERROCEED_UNROLL
    for (int i = 0; i < Plan::IN_VALUES; i++) r_in[i] = in[i];
    run_body(call, r_in, r_out, typename Plan::InputStarts{}, typename Plan::OutputStarts{});
    FERROCEED_UNROLL
    for (int i = 0; i < OUT; i++) out[i] = r_out[i];
  }

 private:
  template <int... IN_STARTS, int... OUT_STARTS>
  static FERROCEED_FN void run_body([[maybe_unused]] const Call &call, const Scalar *r_in, Scalar *r_out, Numbers<IN_STARTS...>, Numbers<OUT_STARTS...>) {
    // Fortran's stub reads all sixteen.
    constexpr int FIELDS = Plan::BODY == Body::Host ? 16 : greater<int>(sizeof...(IN_STARTS), sizeof...(OUT_STARTS));
    [[maybe_unused]] const Scalar *const inputs[FIELDS] = {r_in + IN_STARTS...};
    [[maybe_unused]] Scalar *const outputs[FIELDS] = {r_out + OUT_STARTS...};
    if constexpr (Plan::BODY == Body::Compiled) {
      call_compiled<Scalar>(call.context, inputs, outputs);
    } else if constexpr (Plan::BODY == Body::Host) {
#if defined(FERROCEED_EMULATOR)
      if (const int status = call_host(call.host_function, call.context, inputs, outputs)) *call.host_status = status;
#endif
    } else if constexpr (Plan::BODY == Body::Identity) {
      FERROCEED_UNROLL
      for (int i = 0; i < OUT; i++) r_out[i] = r_in[i];
    } else {
      // For the self-check, which must not run the user's code. Mirrors `mix` in src/operator/self_check.
      Scalar total = 1;
      FERROCEED_UNROLL
      for (int i = 0; i < Plan::IN_VALUES; i++) total += r_in[i] * Scalar(i + 1) / IN;
      FERROCEED_UNROLL
      for (int i = 0; i < OUT; i++) r_out[i] = total * Scalar(i + 1) / OUT + (Plan::IN_VALUES ? r_in[i % IN] : 0);
    }
  }
};

}  // namespace ferroceed
