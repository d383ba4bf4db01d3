// `matrix`: multiplies the variables of a nest's loops by a unimodular matrix.
#include <algorithm>

#include "support/numbers.h"
#include "transform/call.h"
#include "transform/perfect.h"
#include "transform/repair/strategies.h"
#include "transform/steps/table.h"
#include "transform/values.h"
#include "transform/words.h"

namespace polyplay::transform::steps {
namespace {

using Matrix = std::vector<std::vector<long long>>;

Matrix read_matrix(const Call& call, size_t size) {
  const Step::Word& word = call.required("by");
  std::string text = word.text;
  std::erase_if(text, [](char c) { return c == ' ' || c == '\t' || c == '\n' || c == '\r'; });
  const std::string shape = std::to_string(size);
  const auto refuse = [&] {
    call.malformed(
        "`by=` must be a matrix with " + shape + " rows of " + shape + " whole numbers, one for each loop.",
        word.range);
  };
  if (!text.starts_with("[[") || !text.ends_with("]]")) refuse();
  Matrix rows;
  for (const std::string& piece : split_at(text.substr(1, text.size() - 3), ']')) {
    const std::string opening = rows.empty() ? "[" : ",[";
    if (!piece.starts_with(opening)) refuse();
    rows.emplace_back();
    for (const std::string& entry : split_at(piece.substr(opening.size()), ',')) {
      rows.back().push_back(call.integer({entry, word.range}, "An entry of the matrix"));
    }
    if (rows.back().size() != size) refuse();
  }
  if (rows.size() != size) refuse();
  return rows;
}

/// By Gaussian elimination, in exact fractions.
isl::val determinant(const Matrix& matrix) {
  std::vector<std::vector<isl::val>> rows;
  for (const std::vector<long long>& row : matrix) {
    rows.emplace_back();
    for (const long long entry : row) rows.back().push_back(to_val(entry));
  }
  isl::val product = to_val(1);
  for (size_t k = 0; k < rows.size(); ++k) {
    size_t pivot = k;
    while (pivot < rows.size() && rows[pivot][k].is_zero()) ++pivot;
    if (pivot == rows.size()) return to_val(0);
    std::swap(rows[k], rows[pivot]);
    product = product.mul(pivot == k ? rows[k][k] : rows[k][k].neg());
    for (size_t r = k + 1; r < rows.size(); ++r) {
      const isl::val ratio = rows[r][k].div(rows[k][k]);
      for (size_t c = k; c < rows.size(); ++c) rows[r][c] = rows[r][c].sub(ratio.mul(rows[k][c]));
    }
  }
  return product;
}

void apply_matrix(const Call& call) {
  Draft& draft = call.draft;
  const std::vector<int> ids = call.loops();
  const std::vector<int> nest = call.nested(ids);
  const Matrix rows = read_matrix(call, ids.size());
  const std::vector<std::string> names = call.new_names(ids.size());
  for (const int id : ids) call.need_affine(id);
  if (const isl::val volume = determinant(rows); !volume.abs().is_one()) {
    throw Error(Failure::kUsage, "not-unimodular",
                "This matrix is not unimodular: its determinant is " + to_text(volume) + ", not 1 or -1.",
                call.required("by").range,
                {volume.is_zero() ? "It would run different iterations at the same time."
                                  : "It would leave holes between iterations. `schedule` takes any map."});
  }
  const auto depth = [&](size_t k) { return std::ranges::find(nest, ids[k]); };
  for (size_t r = 0; r < ids.size(); ++r) {
    for (size_t c = 0; c < ids.size(); ++c) {
      if (rows[r][c] != 0 && depth(c) > depth(r)) make_perfect(call, ids[r], ids[c]);
    }
  }

  std::vector<Loop> old;
  std::vector<int> signs;
  for (const int id : ids) {
    old.push_back(draft.locate(id).loop());
    signs.push_back(draft.notes.at(id).sign);
  }
  for (size_t r = 0; r < ids.size(); ++r) {
    // A row that picks one loop keeps that loop's direction and step, as `interchange` would.
    const auto is_used = [](long long entry) { return entry != 0; };
    const bool picks = std::ranges::count_if(rows[r], is_used) == 1;
    const size_t like = picks ? std::ranges::find_if(rows[r], is_used) - rows[r].begin() : r;
    const Place place = draft.locate(ids[r]);
    Loop& loop = place.loop();
    loop.value = value_from(leaves_under(*place.node), [&](const Leaf& leaf) {
      isl::pw_aff sum = constant_on(leaf.instances.space(), 0);
      for (size_t c = 0; c < ids.size(); ++c) {
        if (rows[r][c] != 0)
          sum = sum.add(formula_of(old[c], leaf).scale(to_val(rows[r][c] * signs[c] * signs[like])));
      }
      return sum;
    });
    loop.step = old[like].step;
    loop.descending = old[like].descending != (picks && rows[r][like] < 0);
    loop.tile = old[like].tile;
    draft.notes.at(ids[r]).sign = signs[like];
    if (!names.empty()) loop.name = names[r];
  }
}

void repair_matrix(Remedies& remedies) {
  prepare_band(remedies);
  distribute_or_reverse_afterwards(remedies);
  mend_afterwards(remedies);
}

}  // namespace

const StepKind kMatrix{
    .verb = "matrix",
    .summary = "Apply a unimodular matrix to loops",
    .example = "matrix i j by=\"[[1,0],[1,1]]\"",
    .operands = {Argument::kLoop, 1, kWholeNest},
    .options = {{"by", Argument::kMatrix, "one row for each loop", Option::kRequired},
                {"as", Argument::kNewName, "new names for the loops", Option::kList}},
    .apply = apply_matrix,
    .repair = repair_matrix,
};

}  // namespace polyplay::transform::steps
