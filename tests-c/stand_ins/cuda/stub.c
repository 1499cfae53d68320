// The toolkit's stub of the driver, which is only for linking.
int cuInit(unsigned flags) {
  enum { STUB_LIBRARY = 34 };
  (void)flags;
  return STUB_LIBRARY;
}
