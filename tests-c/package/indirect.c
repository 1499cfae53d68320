// A program that names nothing of libCEED's or ferroceed's, so --as-needed may drop both.
int example_main(int argc, char **argv);

int main(int argc, char **argv) { return example_main(argc, argv); }
