// SPDX-License-Identifier: BSD-2-Clause

#ifndef FERROCEED_H
#define FERROCEED_H

// Generated from src/ffi/exports.rs by `UPDATE_HEADER=1 cargo test --test header`.

#include <ceed.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Takes over "/gpu/cuda/shared" for Ceeds made from now on.
//
// The `CeedRegister_*` functions are for a program that loads ferroceed after libCEED; preloading
// needs none of them. They may be called at any time, and more than once. They return 0, or print
// why not and return a libCEED error code, with libCEED's own backend left in place. They do
// nothing for a vendor that libCEED was built without. libferroceed.a has none of them, since
// libceed.a has its own under these names.
int CeedRegister_Cuda_Shared(void);

// Takes over "/gpu/hip/shared".
int CeedRegister_Hip_Shared(void);

// Takes over "/gpu/hip/magma" if libCEED was built with HIP, and otherwise "/gpu/cuda/magma".
int CeedRegister_Magma(void);

// Takes over "/gpu/hip/magma/det" or "/gpu/cuda/magma/det", likewise.
int CeedRegister_Magma_Det(void);

// Adds "/cpu/self/ferroceed", which runs the GPU kernels on the CPU.
int FerroceedRegisterEmulator(void);

// The backend behind "/gpu/cuda/shared". Pass a `CeedInit_*` function to `CeedRegister` to offer
// it under a name or a priority of your own.
int CeedInit_Cuda_shared(const char *resource, Ceed ceed);

// The backend behind "/gpu/hip/shared".
int CeedInit_Hip_shared(const char *resource, Ceed ceed);

// The backend behind the magma names, for the vendor in `resource` or else libCEED's own.
int CeedInit_Magma(const char *resource, Ceed ceed);

// The backend behind the magma/det names, likewise.
int CeedInit_Magma_Det(const char *resource, Ceed ceed);

// libCEED 1.0's `CeedBasisApplyAtPoints`, for a ferroceed tensor basis on any libCEED.
//
// Element e has num_points[e] points, and every element is padded to the largest count, M. With E
// elements and C components, coordinate d of point i is x_ref[(d*E + e)*M + i], and its value is
// at ((d*C + c)*E + e)*M + i, where d is 0 for interp. The transpose never reads the padding.
int FerroceedBasisApplyAtPoints(CeedBasis basis,
                                CeedInt num_elem,
                                const CeedInt *num_points,
                                CeedTransposeMode t_mode,
                                CeedEvalMode eval_mode,
                                CeedVector x_ref,
                                CeedVector u,
                                CeedVector v);

// As `FerroceedBasisApplyAtPoints`, but adds to v. It takes CEED_TRANSPOSE only.
int FerroceedBasisApplyAddAtPoints(CeedBasis basis,
                                   CeedInt num_elem,
                                   const CeedInt *num_points,
                                   CeedTransposeMode t_mode,
                                   CeedEvalMode eval_mode,
                                   CeedVector x_ref,
                                   CeedVector u,
                                   CeedVector v);

// How many kernels ferroceed has launched in this process. If it does not rise, stock is answering.
uint64_t FerroceedGetLaunchCount(void);

// How many operator applies ferroceed has run fused in this process. Each part of a composite counts as one.
uint64_t FerroceedGetFusedApplyCount(void);

// How many kernels ferroceed has compiled in this process.
uint64_t FerroceedGetCompileCount(void);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* FERROCEED_H */
