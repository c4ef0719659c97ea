#include "testing/support.h"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <stdexcept>

#include "numeric/formats.h"

namespace assay::testing {
namespace {

std::string describe_element(const Tensor& tensor, int64_t i) {
  std::string text = fmt::format("{}", tensor.number(i));
  for (int64_t byte = tensor.element_size(); std::isnan(tensor.number(i)) && byte-- > 0;) {
    text += fmt::format(":{:02x}", tensor.data<uint8_t>()[i * tensor.element_size() + byte]);
  }
  return text;
}

}  // namespace

Tensor tensor(DType dtype, Shape shape, const std::vector<double>& values) {
  Tensor result = tensor_of({dtype, std::move(shape)}, values);
  for (int64_t i = 0; i < std::min(result.size(), std::ssize(values)); ++i) {
    if (result.number(i) != values[i] && !std::isnan(values[i])) {
      throw std::logic_error(fmt::format("{} cannot hold {}", name_of(dtype), values[i]));
    }
  }
  return result;
}

Tensor vector(DType dtype, const std::vector<double>& values) {
  return tensor(dtype, {std::ssize(values)}, values);
}

Tensor shape(const std::vector<double>& values) { return vector(DType::Shape, values); }

std::string describe(const Tensor& tensor) {
  std::string text = to_string(tensor.type());
  for (int64_t i = 0; i < tensor.size(); ++i) text += " " + describe_element(tensor, i);
  return text;
}

void check_same_bits(const Tensor& actual, const Tensor& expected) {
  REQUIRE(to_string(actual.type()) == to_string(expected.type()));
  if (is_block_scaled(actual.dtype())) {
    check_same_bits(actual.scales(), expected.scales());
    return check_same_bits(actual.values(), expected.values());
  }
  if (actual.size() <= 32) CHECK(describe(actual) == describe(expected));
  const std::string_view a = actual.bytes().text();
  const std::string_view b = expected.bytes().text();
  const int64_t same = (std::ranges::mismatch(a, b).in1 - a.begin()) / actual.element_size();
  if (same == actual.size()) return;
  FAIL("element ", to_string(index_of(actual.shape(), same)), " is ",
       describe_element(actual, same), ", not ", describe_element(expected, same));
}

Diagnostic failure_of(FunctionRef<void()> action) {
  try {
    action();
  } catch (const Error& error) {
    return error.diagnostic();
  }
  FAIL("this should have failed");
  return {};
}

void check_contains(const std::string& text, const std::string& part) {
  CHECK_MESSAGE(text.find(part) != std::string::npos, "<", text, "> lacks <", part, ">");
}

int64_t Random::between(int64_t low, int64_t high) {
  return low + static_cast<int64_t>(engine_() % static_cast<uint64_t>(high - low + 1));
}

Tensor Random::tensor(DType dtype, Shape shape, double low, double high) {
  if (is_block_scaled(dtype)) return tensor(fp32, std::move(shape), low, high).converted(dtype);
  Tensor result = Tensor::uninitialised({dtype, std::move(shape)});
  visit_format(dtype, [&]<class T>(T) {
    const double from = std::max<double>(low, T::is_float ? -4 : T::lowest);
    const double to = std::min<double>(high, T::is_float ? 4 : static_cast<double>(T::highest));
    for (int64_t i = 0, size = result.size(); i < size; ++i) {
      const double fraction = static_cast<double>(engine_() >> 11) * 0x1p-53;
      const double value = T::is_float ? from + fraction * (to - from)
                                       : from + std::floor(fraction * (to - from + 1));
      result.data<Storage<T>>()[i] = T::store(static_cast<Value<T>>(value));
    }
  });
  return result;
}

TemporaryFolder::TemporaryFolder() {
  std::string pattern = std::filesystem::temp_directory_path() / "assay-test-XXXXXX";
  REQUIRE(mkdtemp(pattern.data()) != nullptr);
  path_ = pattern;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path TemporaryFolder::write(const std::string& name,
                                             std::string_view contents) const {
  std::ofstream(path_ / name, std::ios::binary) << contents;
  return path_ / name;
}

std::vector<std::string> TemporaryFolder::files() const {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(path_)) {
    if (!entry.is_directory()) names.push_back(entry.path().lexically_relative(path_));
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace assay::testing
