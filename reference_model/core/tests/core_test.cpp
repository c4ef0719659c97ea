#include <atomic>

#include "core/packing.h"
#include "core/thread_pool.h"
#include "testing/support.h"

namespace assay::testing {
namespace {

using namespace std::string_literals;

TEST_CASE("int4 packs low nibble first, across rows, and int48 takes six bytes") {
  const Tensor nibbles = tensor(int4, {3, 1}, {1, -2, 7});
  CHECK(pack(nibbles).text() == "\xe1\x07");
  check_same_bits(unpack(nibbles.type(), Bytes("\xe1\x07")), nibbles);

  const Tensor wide = vector(int48, {-2, 0x1p40});
  const std::string packed = "\xfe\xff\xff\xff\xff\xff\0\0\0\0\0\x01"s;
  CHECK(pack(wide).text() == packed);
  check_same_bits(unpack(wide.type(), Bytes(packed)), wide);
}

TEST_CASE("any byte but zero is true") {
  check_same_bits(unpack({boolean, {3}}, Bytes("\0\1\2"s)), vector(boolean, {0, 1, 1}));
}

TEST_CASE("a constant may be padded with zeros or repeats, and with nothing else") {
  const auto fault = [](const std::string& bytes) {
    return packing_fault({int16, {1}}, Bytes(bytes)).value_or("none");
  };
  CHECK(fault("\5\1") == "none");
  CHECK(fault("\5\1\0\0\0"s) == "none");
  CHECK(fault("\5\1\5\1\5\1") == "none");
  CHECK(fault("\5") == "int16[1] takes 2 bytes, but 1 are stored");
  CHECK(fault("\5\1\5") != "none");
  CHECK(fault("\5\1\5\1\6\1") != "none");
  CHECK(packing_fault({int4, {2}}, Bytes("\x81")) ==
        "element [1] is -8, but int4 runs from -7 to 7");
}

TEST_CASE("a misaligned constant is copied, and an aligned one is shared") {
  const Bytes bytes = vector(int32, {256, 0}).bytes();
  CHECK(unpack({int32, {1}}, bytes).data() == bytes.data());
  const Tensor copy = unpack({int32, {1}}, bytes.slice(1, 4));
  CHECK(reinterpret_cast<uintptr_t>(copy.data()) % 4 == 0);
  CHECK(copy.integer() == 1);
}

TEST_CASE("a diagnostic names the operator, the rule and the element") {
  constexpr Rule rule{Rule::Require, "add.overflow", "the sum must fit in int32"};
  Diagnostic diagnostic = Diagnostic::of(rule, "2147483000 + 1200");
  diagnostic.where = {.op = "ADD", .name = "layer3/add", .index = 41, .location = "model.py:88"};
  diagnostic.element = {0, 7, 7, 12};
  diagnostic.more_elements = 3;
  CHECK(diagnostic.text() ==
        "unpredictable: ADD \"layer3/add\" (operator 41, from model.py:88): the sum must fit in "
        "int32 [add.overflow]\n  output[0,7,7,12] = 2147483000 + 1200; 3 more elements fail");

  diagnostic.where->name = "a\x1b[2J\n";
  check_contains(diagnostic.text(), R"("a\x1b[2J\x0a")");
}

TEST_CASE("a thread pool covers each item once, and passes on failures") {
  ThreadPool pool(4);
  for (const int64_t count : {1, 2, 7, 1000}) {
    std::vector<std::atomic<int>> visits(count);
    CHECK(pool.for_ranges(count, 1'000'000, [&](int64_t first, int64_t last) {
      for (int64_t i = first; i < last; ++i) ++visits[i];
      return true;
    }));
    CHECK(std::ranges::count(visits, 1, [](const auto& n) { return n.load(); }) == count);
  }
  CHECK_FALSE(pool.for_ranges(100, 1'000'000, [](int64_t, int64_t last) { return last < 100; }));
  const auto out_of_memory = [](int64_t, int64_t) -> bool { throw std::bad_alloc(); };
  CHECK_THROWS_AS(pool.for_ranges(100, 1'000'000, out_of_memory), std::bad_alloc);
  CHECK(pool.for_ranges(100, 1'000'000, [](int64_t, int64_t) { return true; }));
}

}  // namespace
}  // namespace assay::testing
