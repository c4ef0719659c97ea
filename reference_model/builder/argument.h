// What a Builder's calls take and give.
#pragma once

#include <functional>
#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

#include "core/tensor.h"

namespace assay {

class Argument;
class Builder;
class WorkingGraph;

using Ints = std::vector<int64_t>;

// A tensor, shape or variable of a graph that is being built.
class Symbol {
 public:
  const std::string& name() const;
  const TensorType& type() const;
  DType dtype() const { return type().dtype; }
  const Shape& shape() const { return type().shape; }
  int64_t rank() const { return std::ssize(shape()); }
  int64_t size() const { return type().size(); }

  // It has elements only for a constant or a shape.
  const Tensor& value() const;

  Builder builder() const;

  // Gives it the name that files, diagnostics and dumps will show.
  Symbol named(const std::string& name) const;

  // Python's x[-1, 5:0:-2, :, 1::4] is x[{-1, Slice{5, 0, -2}, Slice{}, Slice{1, {}, 4}}].
  Symbol operator[](const Argument& index) const;

  bool operator==(const Symbol&) const = default;

 private:
  friend class WorkingGraph;

  Symbol(std::shared_ptr<WorkingGraph> work, size_t id) : work_(std::move(work)), id_(id) {}

  std::shared_ptr<WorkingGraph> work_;
  size_t id_;
};

using Symbols = std::vector<Symbol>;

// The parts of an index besides integers, with Python's meanings.
struct Slice {
  std::optional<int64_t> start;
  std::optional<int64_t> stop;
  int64_t step = 1;
};
struct Ellipsis {};
using NewAxis = std::monostate;

// Gives the sizes of the parts into which an axis of this size is split.
using Partition = std::function<Ints(int64_t size)>;

// A symbol, a number, a name or a list of arguments, such as {{1, 2}, {3, 4}}. Numbers take the
// type that the operator needs. An empty Argument asks for the default.
class Argument {
 public:
  using List = std::vector<Argument>;

  Argument() = default;
  Argument(NewAxis /*nothing*/) {}
  Argument(Symbol symbol) : held_(std::move(symbol)) {}
  Argument(Tensor tensor) : held_(std::move(tensor)) {}
  Argument(std::string text) : held_(std::move(text)) {}
  Argument(const char* text) : held_(std::string(text)) {}
  Argument(DType dtype) : held_(std::string(name_of(dtype))) {}
  Argument(Bytes bytes) : held_(std::move(bytes)) {}
  Argument(Slice slice) : held_(slice) {}
  Argument(Ellipsis ellipsis) : held_(ellipsis) {}
  Argument(Partition partition) : held_(std::move(partition)) {}
  Argument(std::initializer_list<Argument> items) : held_(List(items)) {}

  template <class T>
  Argument(const std::vector<T>& items) : held_(List(items.begin(), items.end())) {}

  template <class T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0>
  Argument(T number) {
    using Wide = std::conditional_t<std::is_integral_v<T>, int64_t, double>;
    held_.emplace<std::conditional_t<std::is_same_v<T, bool>, bool, Wide>>(number);
  }

  bool is_empty() const { return held_.index() == 0; }

  // Null unless it holds a T.
  template <class T>
  const T* as() const {
    return std::get_if<T>(&held_);
  }

 private:
  std::variant<std::monostate, bool, int64_t, double, std::string, Bytes, Symbol, Tensor, Slice,
               Ellipsis, Partition, List>
      held_;
};

using Arguments = std::vector<Argument>;
using NamedArguments = std::map<std::string, Argument, std::less<>>;

}  // namespace assay
