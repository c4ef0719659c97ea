// Reads the generic form of operations, and the custom forms that printers have used since
// TOSA 1.0.
#include "io/mlir/dialect.h"
#include "io/mlir/syntax.h"

namespace assay::mlir {
namespace {

class Parser {
 public:
  explicit Parser(Document& document) : document_(document), in_(document.scan(source().text)) {}

  void parse() {
    while (!in_.at_end()) {
      if (in_.accept("{-#")) {
        metadata(0);
      } else if (in_.peek() == '#' || in_.peek() == '!') {
        const std::string_view name = in_.word();
        in_.expect("=");
        document_.aliases[name] = scan_value(in_);
      } else {
        document_.operations.push_back(operation());
      }
    }
  }

 private:
  const Source& source() const { return document_.source; }

  // {-# dialect_resources: { builtin: { name: "0x..." } } #-}
  void metadata(int depth) {
    in_.list(depth == 0 ? "#-}" : "}", [&] {
      const std::string_view key = in_.peek() == '"' ? in_.quoted() : in_.word();
      in_.expect(":");
      if (depth < 2) {
        in_.expect("{");
        metadata(depth + 1);
      } else {
        document_.resources[key] = scan_value(in_);
      }
    });
  }

  Operation operation() {
    Operation op{.text = in_.rest()};
    if (in_.peek() == '%') in_.list("=", [&] { op.results.push_back(value_name(":", 1)); });

    const bool is_generic = in_.peek() == '"';
    op.name = is_generic ? in_.quoted() : in_.word();
    if (op.name.empty()) throw in_.expected("an operation");
    if (is_generic) op.name = op.name.substr(1, op.name.size() - 2);
    const Kind kind = kind_of(op.name);
    if (kind == Kind::Foreign) throw source().error(op.name, advice_on_foreign(op.name));

    if (is_generic) {
      generic(op);
    } else if (kind == Kind::Module || kind == Kind::Function) {
      container(op);
    } else if (kind == Kind::Terminator) {
      terminator(op);
    } else if (kind == Kind::Variable) {
      variable(op);
    } else if (op.name == "arith.constant") {
      optional_dictionary(op.attributes);
      op.result_types.push_back(typed_value(op, "value"));
    } else {
      custom(op, kind);
    }
    op.location = optional_location();
    refuse_old_syntax(source(), op);
    return op;
  }

  // "name"(operands) <{properties}> (regions) {attributes} : (types) -> types
  void generic(Operation& op) {
    in_.expect("(");
    in_.list(")", [&] { operand(op); });
    optional_properties(op);
    if (in_.accept("(")) in_.list(")", [&] { op.regions.push_back(region()); });
    optional_dictionary(op.attributes);
    in_.expect(":");
    op.operand_types = types();
    in_.expect("->");
    op.result_types = types();
  }

  // module @name attributes {...} {...}, or func.func @name(arguments) -> results attributes ...
  void container(Operation& op) {
    if (in_.peek() != '@' && kind_of(op.name) == Kind::Function) {
      op.attributes.all.push_back({"sym_visibility", in_.word()});
    }
    if (in_.peek() == '@') op.attributes.all.push_back({"sym_name", symbol()});
    std::vector<Argument> arguments;
    if (in_.accept("(")) in_.list(")", [&] { arguments.push_back(argument()); });
    if (in_.accept("->")) {
      if (in_.accept("(")) {
        in_.list(")", [&] { op.returns.push_back(argument()); });
      } else {
        op.returns.push_back({.type = scan_type(in_)});
      }
    }
    if (in_.accept_word("attributes")) scan_dictionary(in_, op.attributes);
    if (in_.peek() == '{' && !in_.at("{-#")) op.regions.push_back(region(std::move(arguments)));
  }

  void terminator(Operation& op) {
    optional_dictionary(op.attributes);
    if (in_.peek() != '%') return;
    do operand(op);
    while (in_.accept(","));
    optional_dictionary(op.attributes);
    in_.expect(":");
    do op.operand_types.push_back(scan_type(in_));
    while (in_.accept(","));
  }

  // tosa.variable @name = value : type, where the value is optional
  void variable(Operation& op) {
    op.attributes.all.push_back({"sym_name", symbol()});
    optional_dictionary(op.attributes);
    if (in_.accept("=")) {
      op.result_types.push_back(typed_value(op, "initial_value"));
    } else {
      in_.expect(":");
      op.result_types.push_back(scan_type(in_));
    }
  }

  // name operands keyword(value) keyword<VALUE> {attributes} : (types) -> types {region} else ...
  void custom(Operation& op, Kind kind) {
    std::vector<Argument> bound;
    while (!in_.at(":") && !in_.at("->") && !in_.at("to ")) {
      if (in_.peek() == '%') {
        operand(op);
      } else if (in_.peek() == '@') {
        op.attributes.all.push_back({"name", symbol()});
      } else if (in_.accept("(")) {
        in_.list(")", [&] { binding(op, bound); });
      } else if (in_.peek() == '{' && op.name == "tosa.cond_if") {
        break;  // The oldest form has no types if it has no results.
      } else if (in_.peek() == '{') {
        scan_dictionary(in_, op.attributes);
      } else if (!in_.accept(",") && !optional_properties(op)) {
        keyword(op);
      }
    }
    signature(op, kind);
    if (in_.peek() != '{' || in_.at("{-#")) return;

    // The values that are bound are the last operands.
    for (size_t i = 1; i <= std::min(bound.size(), op.operand_types.size()); ++i) {
      bound[bound.size() - i].type = op.operand_types[op.operand_types.size() - i];
    }
    do op.regions.push_back(region(bound));
    while (op.regions.size() < 2 && (in_.accept_word("else") || in_.accept_word("do")));
    in_.accept_word("attributes");
    optional_dictionary(op.attributes);
  }

  void signature(Operation& op, Kind kind) {
    if (in_.accept(":")) {
      op.operand_types = types();
      if (in_.peek() == '(') {  // cond_if puts its condition's type apart.
        for (const std::string_view type : types()) op.operand_types.push_back(type);
      }
    }
    if (in_.accept("->") || in_.accept_word("to")) {
      op.result_types = types();
    } else if (kind != Kind::VariableWrite && !op.results.empty()) {
      op.result_types.swap(op.operand_types);
    }
  }

  void keyword(Operation& op) {
    const std::string_view start = in_.rest();
    const std::string_view name = in_.word();
    if (name.empty() || (in_.peek() != '(' && in_.peek() != '<')) {
      throw Scanner(source(), start).expected("an operand, an attribute or ':'");
    }
    op.attributes.all.push_back({name, Scanner(source(), in_.group()).rest(), false});
  }

  // %inner = %outer, or just an operand
  void binding(Operation& op, std::vector<Argument>& bound) {
    operand(op);
    if (!in_.accept("=")) return;
    bound.push_back({.name = op.operands.back().name});
    op.operands.back() = value_name("#", 0);
  }

  // A label gives the arguments anew.
  Region region(std::vector<Argument> arguments = {}) {
    if (++depth_ > deepest_nesting) {
      throw source().error(in_.rest(),
                           fmt::format("regions nest more than {} deep", deepest_nesting));
    }
    Region region{.arguments = std::move(arguments)};
    in_.expect("{");
    if (in_.peek() == '^') {
      in_.word();
      region.arguments.clear();
      if (in_.accept("(")) in_.list(")", [&] { region.arguments.push_back(argument()); });
      in_.expect(":");
    }
    while (!in_.accept("}")) {
      if (in_.peek() == '^') throw source().error(in_.rest(), "a TOSA region has only one block");
      region.operations.push_back(operation());
    }
    --depth_;
    return region;
  }

  Argument argument() {
    Argument argument;
    if (in_.peek() == '%') {
      argument.name = in_.word();
      in_.expect(":");
    }
    argument.type = scan_type(in_);
    optional_dictionary(argument.attributes);
    optional_location();
    return argument;
  }

  ValueName value_name(std::string_view before_number, int64_t default_number) {
    if (in_.peek() != '%') throw in_.expected("a value such as %0");
    const std::string_view name = in_.word();
    return {name, in_.accept(before_number) ? in_.integer() : default_number};
  }

  void operand(Operation& op) { op.operands.push_back(value_name("#", 0)); }

  std::string_view symbol() {
    const std::string_view start = in_.rest();
    if (in_.peek() != '@') throw in_.expected("a name such as @main");
    if (in_.word() == "@") in_.quoted();
    return in_.since(start);
  }

  // Adds `value : type` as an attribute, and gives the type.
  std::string_view typed_value(Operation& op, std::string_view name) {
    const std::string_view start = in_.rest();
    scan_type(in_);  // dense<...> has the form of a type.
    in_.expect(":");
    const std::string_view type = scan_type(in_);
    op.attributes.all.push_back({name, in_.since(start)});
    return type;
  }

  // One type, or a list in parentheses.
  std::vector<std::string_view> types() {
    if (!in_.accept("(")) return {scan_type(in_)};
    std::vector<std::string_view> list;
    in_.list(")", [&] { list.push_back(scan_type(in_)); });
    return list;
  }

  void optional_dictionary(Attributes& into) {
    if (in_.peek() == '{' && !in_.at("{-#")) scan_dictionary(in_, into);
  }

  bool optional_properties(Operation& op) {
    if (!in_.accept("<")) return false;
    scan_dictionary(in_, op.attributes, false);
    in_.expect(">");
    return true;
  }

  std::string_view optional_location() {
    return in_.accept_word("loc") ? in_.group() : std::string_view();
  }

  Document& document_;
  Scanner in_;
  size_t depth_ = 0;
};

}  // namespace

Document parse_document(const Source& source) {
  Document document{.source = source};
  Parser(document).parse();
  return document;
}

}  // namespace assay::mlir
