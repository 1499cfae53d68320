// Makes a libCEED look as if it were built for both vendors, which is more than its table can take.
// libCEED's own definitions, where it has them, replace these.
__attribute__((weak)) void CeedQFunctionSetCUDAUserFunction(void) {}
__attribute__((weak)) void CeedQFunctionSetHIPUserFunction(void) {}
