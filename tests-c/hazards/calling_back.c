// A library that calls the program from its constructor and its destructor, while the loader is
// locked.
extern void (*in_loader)(void);

__attribute__((constructor, destructor)) static void call_program(void) {
  if (in_loader) in_loader();
}
