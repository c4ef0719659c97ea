// One operator's operands, and the steps written down so far for one element of its output.
#pragma once

#include "core/function_ref.h"
#include "ops/declaration.h"
#include "verif/explain/explain.h"

namespace assay {

Number element_of(const Tensor& tensor, const Shape& index);
double real(const Number& number);
int64_t whole(const Number& number);

// A float as `dtype` stores it.
double rounded(DType dtype, double value);

// An integer's bits in `dtype`, read without a sign.
int64_t as_unsigned(int64_t value, DType dtype);

// As to_string(), but in brackets if it is negative, for use in an expression.
std::string term(const Number& number);

// Arithmetic in one type: exact for integers, and rounded at each step for floats.
struct Arithmetic {
  DType dtype;

  bool is_float() const { return info(dtype).is_float; }
  Number zero() const { return is_float() ? Number(0.0) : int64_t{0}; }
  Number load(const Number& a) const { return is_float() ? Number(rounded(dtype, real(a))) : a; }
  Number add(const Number& a, const Number& b) const {
    return is_float() ? Number(rounded(dtype, real(a) + real(b))) : whole(a) + whole(b);
  }
  Number multiply(const Number& a, const Number& b) const {
    return is_float() ? Number(rounded(dtype, real(a) * real(b))) : whole(a) * whole(b);
  }
};

class Worksheet {
 public:
  Worksheet(const Operator& op, const Declaration& declaration, const Node& node, size_t row,
            const Call& call, size_t output, Explanation& explanation);

  const Operator& op;
  const Declaration& declaration;
  const Node& node;
  const Call& call;
  size_t which_output;
  const Tensor& output;
  const Shape& index;

  const Tensor& input(size_t i = 0) const { return call.input(i); }
  const std::string& role(size_t i) const { return explanation_.operands[i].role; }
  bool is_float() const { return info(output.dtype()).is_float; }

  // That of one of the operator's type variables, such as "acc_t"; the output's if there is none.
  DType type_of(std::string_view variable) const;
  DType accumulator() const { return type_of("acc_t"); }

  // A list such as "pad", from an attribute or an operand. Empty if there is none.
  Shape setting(std::string_view name) const;

  template <class T>
  const T& attribute(const std::string& name) const {
    return std::get<T>(op.attributes.at(name));
  }
  bool has(const std::string& name, const AttributeValue& value) const;

  // An operand's element, which is noted as the one that matters.
  Number take(size_t i, const Shape& at);
  Number take(size_t i) { return take(i, broadcast_index(i)); }

  // The output's index in an operand, or that of the element that is broadcast to it.
  Shape broadcast_index(size_t i) const;

  // Such as "weight[3,0,0,1]".
  std::string cite(size_t i, const Shape& at) const { return role(i) + to_string(at); }

  // Each returns the value.
  Number step(std::string name, std::string expression, Number value);
  int64_t integer_step(std::string name, std::string expression, int64_t value) {
    return whole(step(std::move(name), std::move(expression), value));
  }

  // The expression is asked for only if the term is kept.
  void add_term(FunctionRef<std::string()> expression, Number value, Number total);

  // The last step of a float: rounding to the output's type.
  void round(double value);
  // The last steps of an integer.
  void clip(int64_t value, int64_t low, int64_t high);
  void saturate(int64_t value);
  void keep_low_bits(int64_t value);

 private:
  size_t row_;
  Explanation& explanation_;
  int64_t terms_ = 0;
};

// Each of these files explains some operators, by their names.
using Explainers = std::map<std::string_view, void (*)(Worksheet&)>;
Explainers cast_explainers();
Explainers elementwise_explainers();
Explainers sum_explainers();
Explainers movement_explainers();

void explain_resize(Worksheet& sheet);

// For any other operator.
void explain_generally(Worksheet& sheet);

}  // namespace assay
