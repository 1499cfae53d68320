// With RUNTIME, chipStar's library. Without, the HIP backends of a libCEED that is built on it.
#include <ceed/backend.h>

int hipMalloc(void);

#ifdef RUNTIME
int hipMalloc(void) { return 0; }
#else
static int init(const char *resource, Ceed ceed) { return (void)resource, (void)ceed, hipMalloc(); }

int CeedRegister_Hip(void) { return CeedRegister("/gpu/hip/ref", init, 40); }
int CeedRegister_Hip_Shared(void) { return CeedRegister("/gpu/hip/shared", init, 25); }
int CeedRegister_Hip_Gen(void) { return CeedRegister("/gpu/hip/gen", init, 20); }
#endif
