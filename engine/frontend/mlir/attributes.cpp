#include "frontend/mlir/attributes.h"

#include <algorithm>
#include <bit>
#include <cctype>

#include "support/limits.h"

namespace polyplay::mlir {
namespace {

constexpr int kFormulaOperators = 200;
constexpr int kTypeDepth = 8;
constexpr long long kLongestDimension = 1LL << 40;
constexpr long long kWidestOpaqueType = 1 << 20;  ///< In bits.

class FormulaParser {
 public:
  FormulaParser(Cursor& cursor, const std::function<Formula()>& leaf) : cursor_(cursor), leaf_(leaf) {}

  Formula sum() {
    Formula left = product();
    while (cursor_.next() == "+" || cursor_.next() == "-") {
      const Formula::Kind kind = cursor_.take() == "+" ? Formula::kAdd : Formula::kSubtract;
      left = combined(kind, std::move(left), product());
    }
    return left;
  }

 private:
  Formula product() {
    static const std::map<std::string_view, Formula::Kind> kinds{{"*", Formula::kMultiply},
                                                                 {"floordiv", Formula::kFloorDivide},
                                                                 {"ceildiv", Formula::kCeilDivide},
                                                                 {"mod", Formula::kModulo}};
    Formula left = operand();
    while (kinds.contains(cursor_.next())) {
      const int begin = cursor_.offset();
      const Formula::Kind kind = kinds.at(cursor_.take());
      Formula right = operand();
      if (kind != Formula::kMultiply && right.kind == Formula::kConstant && right.constant <= 0)
        cursor_.fail("An affine expression can divide only by a positive number.", cursor_.since(begin));
      left = combined(kind, std::move(left), std::move(right));
    }
    return left;
  }

  Formula operand() {
    check_count(++operators_, kFormulaOperators, "terms in one affine expression",
                {0, cursor_.offset(), cursor_.offset()});
    if (cursor_.accept("-")) {
      Formula inner = operand();
      if (inner.kind == Formula::kConstant) return {.constant = -inner.constant};
      return combined(Formula::kMultiply, {.constant = -1}, std::move(inner));
    }
    if (cursor_.accept("(")) {
      Formula inner = sum();
      cursor_.expect(")");
      return inner;
    }
    return std::isdigit(static_cast<unsigned char>(cursor_.peek())) ? Formula{.constant = cursor_.integer()}
                                                                    : leaf_();
  }

  static Formula combined(Formula::Kind kind, Formula left, Formula right) {
    Formula both{.kind = kind};
    both.operands.push_back(std::move(left));
    both.operands.push_back(std::move(right));
    return both;
  }

  Cursor& cursor_;
  const std::function<Formula()>& leaf_;
  int operators_ = 0;
};

int stored_bits(long long bits) {
  return bits > kWidestOpaqueType
             ? 0
             : static_cast<int>(std::bit_ceil(static_cast<unsigned>(std::max(bits, 8LL))));
}

void classify_number(std::string_view word, ValueType& type) {
  if (word == "index") {
    type = index_type();
    return;
  }
  const size_t digits = word.find_first_of("0123456789");
  if (digits == std::string_view::npos || word.size() - digits > 4 ||
      word.find_first_not_of("0123456789", digits) != std::string_view::npos)
    return;
  const std::string_view letters = word.substr(0, digits);
  const int bits = std::stoi(std::string(word.substr(digits)));
  if (letters == "i" && (bits == 1 || (bits == stored_bits(bits) && bits <= 64))) {
    type.kind = ValueType::kInteger;
  } else if (letters == "f" && (bits == 32 || bits == 64)) {
    type.kind = ValueType::kFloat;
  } else if (letters == "i" || letters == "si" || letters == "ui" || letters == "f" || letters == "bf") {
    type.kind = ValueType::kOpaque;
  }
  type.bits = type.kind == ValueType::kOpaque ? stored_bits(bits) : bits;
}

long long size_or_dynamic(Cursor& cursor) { return cursor.accept("?") ? kDynamic : cursor.integer(); }

/// False unless the rows follow each other at even distances, as those of a C array do.
bool take_strides(const std::vector<long long>& strides, ValueType& memref) {
  const size_t rank = memref.shape.size();
  if (strides.size() != rank || (rank > 0 && strides.back() != 1)) return false;
  memref.is_strided = true;
  for (size_t k = 1; k < rank; ++k) {
    const bool is_dynamic = strides[k - 1] == kDynamic;
    if (is_dynamic ? rank != 2 : strides[k] <= 0 || strides[k - 1] <= 0 || strides[k - 1] % strides[k] != 0)
      return false;
    memref.lengths[k] = is_dynamic ? kDynamic : strides[k - 1] / strides[k];
  }
  return true;
}

}  // namespace

ValueType index_type() { return {ValueType::kIndex, "index", 64}; }
ValueType boolean_type() { return {ValueType::kInteger, "i1", 1}; }

Formula parse_formula(Cursor& cursor, const std::function<Formula()>& leaf) {
  return FormulaParser(cursor, leaf).sum();
}

void Attributes::define_alias(Cursor& cursor) {
  const std::string name(cursor.take());
  cursor.expect("=");
  if (cursor.at_end()) cursor.fail_expecting("what the alias stands for");
  const int begin = cursor.offset();
  const auto known = aliases_.find(cursor.next());
  do {
    if (std::string_view("([{<").find(cursor.peek()) == std::string_view::npos) cursor.take();
    while (std::string_view("([{<").find(cursor.peek()) != std::string_view::npos && !cursor.starts_line())
      cursor.skip_brackets();
    if (cursor.offset() == begin) cursor.skip_brackets();
  } while (cursor.accept(":") || cursor.accept("->") ||
           (!cursor.starts_line() && std::isdigit(cursor.peek() & 0x7F)));
  aliases_[name] = known == aliases_.end() ? cursor.since(begin) : known->second;
}

std::optional<Cursor> Attributes::expand(Cursor& cursor) const {
  const auto alias = aliases_.find(cursor.next());
  if (alias == aliases_.end()) return std::nullopt;
  cursor.take();
  return Cursor(file_, alias->second);
}

ValueType Attributes::type(Cursor& cursor, int depth) const {
  const int begin = cursor.offset();
  check_count(depth, kTypeDepth, "levels in one type", {0, begin, begin});
  if (std::optional<Cursor> alias = expand(cursor)) return type(*alias, depth + 1);
  if (cursor.peek() == '(') {
    cursor.skip_brackets();
    cursor.expect("->");
    cursor.peek() == '(' ? cursor.skip_brackets() : static_cast<void>(type(cursor, depth + 1));
    return {.text = std::string(cursor.text(cursor.since(begin)))};
  }
  if (cursor.peek() != '!' && !std::isalpha(static_cast<unsigned char>(cursor.peek())))
    cursor.fail_expecting("a type");
  const std::string_view word = cursor.take();
  const int open = cursor.offset();
  const bool has_parameters = cursor.peek() == '<';
  cursor.skip_optional('<');
  ValueType result{.text = std::string(cursor.text(cursor.since(begin)))};
  if (!has_parameters) {
    classify_number(word, result);
    return result;
  }
  Cursor inside(file_, {0, open + 1, cursor.since(begin).end - 1});
  if (word == "memref") read_memref(inside, result, depth);
  if (word != "vector" && word != "complex") return result;
  std::vector<long long> shape;
  const ValueType element = element_after_shape(inside, shape, depth);
  if (word == "complex") shape = {2};
  if (!element.is_scalar() || element.bits < 8 ||
      (element.kind == ValueType::kOpaque && element.text[0] != 'f' && element.text[0] != 'b'))
    return result;
  // LLVM rounds the innermost dimension of a vector up to a power of two.
  long long bits = stored_bits(element.bits * (shape.empty() ? 1 : std::max(shape.back(), 0LL)));
  for (size_t k = 0; k + 1 < shape.size(); ++k)
    bits = std::min(bits * std::max(shape[k], 0LL), kWidestOpaqueType + 1);
  if (bits > 0 && bits <= kWidestOpaqueType)
    result = {ValueType::kOpaque, result.text, static_cast<int>(bits)};
  return result;
}

std::vector<ValueType> Attributes::types(Cursor& cursor) const {
  if (!cursor.accept("(")) return {type(cursor)};
  std::vector<ValueType> all;
  while (!cursor.accept(")")) {
    if (!all.empty()) cursor.expect(",");
    all.push_back(type(cursor));
    cursor.skip_optional('{');
  }
  return all;
}

ValueType Attributes::element_after_shape(Cursor& inside, std::vector<long long>& shape, int depth) const {
  // `4x8xf32` is not made of the words that the rest of the text has.
  size_t at = inside.offset();
  const auto skip_blanks = [&] { at = std::min(file_.find_first_not_of(" \t", at), file_.size() - 1); };
  while (file_[at] == '?' || std::isdigit(static_cast<unsigned char>(file_[at]))) {
    long long size = file_[at] == '?' ? kDynamic : 0;
    for (at += size == kDynamic ? 1 : 0;
         size != kDynamic && std::isdigit(static_cast<unsigned char>(file_[at])); ++at)
      size = std::min(size * 10 + (file_[at] - '0'), kLongestDimension);
    skip_blanks();
    if (file_[at] != 'x')
      inside.fail("Expected `x` after this size.", {0, inside.offset(), static_cast<int>(at)});
    ++at;
    skip_blanks();
    if (size == kLongestDimension || std::ssize(shape) == limits::kLoopDepth) return {};
    shape.push_back(size);
  }
  if (file_[at] == '*' || file_[at] == '[') return {};
  inside.move_to(static_cast<int>(at));
  return type(inside, depth + 1);
}

void Attributes::read_memref(Cursor inside, ValueType& memref, int depth) const {
  const ValueType element = element_after_shape(inside, memref.shape, depth);
  memref.lengths = memref.shape;
  if (!element.is_scalar()) return;
  while (inside.accept(",")) {
    if (!read_layout(inside, memref)) return;
  }
  long long bytes = (element.bits + 7) / 8;
  for (size_t k = 0; k < memref.lengths.size(); ++k) {
    const long long length = memref.lengths[k] == kDynamic ? 1 : memref.lengths[k];
    if ((length == 0 && k > 0) || __builtin_mul_overflow(bytes, std::max(length, 1LL), &bytes)) return;
  }
  memref.element = std::make_shared<ValueType>(element);
  memref.kind = ValueType::kMemref;
}

bool Attributes::read_layout(Cursor& inside, ValueType& memref) const {
  const int begin = inside.offset();
  std::optional<Cursor> alias = expand(inside);
  Cursor& layout = alias ? *alias : inside;
  if (layout.next() == "affine_map") {
    const AffineMap own = map(layout, "affine_map");
    bool is_identity = own.formulas.size() == memref.shape.size();
    for (size_t k = 0; k < own.formulas.size(); ++k)
      is_identity &=
          own.formulas[k].kind == Formula::kValue && own.formulas[k].constant == static_cast<long long>(k);
    return is_identity;
  }
  // Anything else is a memory space, unless it is some dialect's attribute that may be a layout.
  if (!layout.accept("strided")) {
    const bool is_space = layout.peek() != '#' || layout.next().find("space") != std::string_view::npos;
    while (!inside.at_end()) inside.take();
    memref.space = inside.text(inside.since(begin));
    return is_space;
  }
  layout.expect("<");
  layout.expect("[");
  std::vector<long long> strides;
  while (!layout.accept("]")) {
    if (!strides.empty()) layout.expect(",");
    if (layout.peek() == '-') return false;
    strides.push_back(size_or_dynamic(layout));
  }
  if (layout.accept(",")) {
    layout.expect("offset");
    layout.expect(":");
    if (layout.peek() == '-') return false;
    memref.offset = size_or_dynamic(layout);
  }
  layout.expect(">");
  return take_strides(strides, memref);
}

AffineMap Attributes::map(Cursor& outer, std::string_view keyword) const {
  std::optional<Cursor> alias = expand(outer);
  if (!alias && outer.peek() == '#') {
    const int begin = outer.offset();
    const std::string name(outer.take());
    outer.fail("Nothing above defines `" + name + "`.", outer.since(begin));
  }
  Cursor& cursor = alias ? *alias : outer;
  cursor.expect(keyword);
  cursor.expect("<");
  std::vector<std::string_view> names;
  const auto read_names = [&](std::string_view close) {
    const size_t before = names.size();
    while (!cursor.accept(close)) {
      if (names.size() > before) cursor.expect(",");
      if (cursor.peek() != '_' && !std::isalpha(static_cast<unsigned char>(cursor.peek())))
        cursor.fail_expecting("a name");
      names.push_back(cursor.take());
      check_count(std::ssize(names), kFormulaOperators, "operands of one map", cursor.since(cursor.offset()));
    }
    return names.size() - before;
  };
  AffineMap result;
  cursor.expect("(");
  result.dimensions = read_names(")");
  if (cursor.accept("[")) result.symbols = read_names("]");
  const bool is_set = keyword == "affine_set";
  cursor.expect(is_set ? ":" : "->");
  cursor.expect("(");
  const std::function<Formula()> leaf = [&] {
    const auto name = std::ranges::find(names, cursor.next());
    if (name == names.end()) cursor.fail_expecting("a dimension or a symbol");
    cursor.take();
    return Formula{.kind = Formula::kValue, .constant = name - names.begin()};
  };
  while (!cursor.accept(")")) {
    if (!result.formulas.empty()) cursor.expect(",");
    Formula left = parse_formula(cursor, leaf);
    if (is_set) {
      const char sign = cursor.peek();
      if (!cursor.accept(">") && !cursor.accept("<") && !cursor.accept("="))
        cursor.fail_expecting("`>=`, `<=` or `==`");
      cursor.expect("=");
      Formula right = parse_formula(cursor, leaf);
      if (sign == '<') std::swap(left, right);
      if (right.kind != Formula::kConstant || right.constant != 0)
        left = {.kind = Formula::kSubtract, .operands = {left, right}};
      result.is_equality.push_back(sign == '=');
    }
    result.formulas.push_back(std::move(left));
    check_count(std::ssize(result.formulas), kFormulaOperators, "results of one map",
                cursor.since(cursor.offset()));
  }
  cursor.expect(">");
  return result;
}

}  // namespace polyplay::mlir
