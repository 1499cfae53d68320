// A C++ program that calls ferroceed through its header.
#include <ferroceed.h>

extern "C" int example_main(int argc, char **argv);

int main(int argc, char **argv) {
  return example_main(argc, argv) || FerroceedGetLaunchCount() == 0;
}
