#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

int main(int argc, char** argv) {
  doctest::Context context(argc, argv);
  // The coverage tests look back on all the others, so their suite must come last.
  context.setOption("order-by", "suite");
  return context.run();
}
