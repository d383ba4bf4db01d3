// The steps that give the loops of one nest new values, or new places: affine changes of coordinates.
#include <algorithm>

#include "support/numbers.h"
#include "transform/names.h"
#include "transform/steps.h"
#include "transform/values.h"
#include "transform/words.h"

namespace polyplay::transform::steps {
namespace {

using Matrix = std::vector<std::vector<long long>>;

/// The innermost loop of the coalesced group that `id` heads, or `id` itself.
int last_of_group(Draft& draft, int id) {
  const Node* node = draft.locate(id).node;
  for (int left = loop_of(*node).coalesced; left > 0; --left) node = &node->children.at(0);
  return loop_of(*node).id;
}

/// Adds `amount` to the loop's value, for the statements of `only=` or else for all.
void add_to(const Call& call, int id, const std::function<isl::pw_aff(const Leaf&)>& amount) {
  const Place place = call.draft.locate(id);
  const std::vector<const Leaf*> leaves = leaves_under(*place.node);
  std::vector<const Leaf*> chosen;
  for (const Step::Word& word : call.list("only")) {
    const std::vector<const Leaf*> named = find_leaves(call.draft, word);
    if (std::ranges::find_first_of(named, leaves) == named.end()) {
      call.fail("not-inside", backticked(word.text) + " is not inside " + call.spell(id) + ".");
    }
    chosen.insert(chosen.end(), named.begin(), named.end());
  }
  place.loop().value = value_from(leaves, [&](const Leaf& leaf) {
    const isl::pw_aff value = formula_of(place.loop(), leaf);
    return chosen.empty() || std::ranges::count(chosen, &leaf) > 0 ? value.add(amount(leaf)) : value;
  });
}

/// Adds `factor` times the value of `by` to the value of `id`.
void add_multiple(const Call& call, int id, int by, long long factor) {
  call.need_affine(id);
  call.need_affine(by);
  if (call.nested({id, by})[0] == id) make_perfect(call, id, by);
  const Loop& other = call.draft.locate(by).loop();
  add_to(call, id, [&](const Leaf& leaf) { return formula_of(other, leaf).scale(to_val(factor)); });
}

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

}  // namespace

void interchange(const Call& call) {
  Draft& draft = call.draft;
  const std::vector<int> ids = call.nested(call.loops());
  make_perfect(call, ids[0], ids[1]);
  const std::vector<Node*> chain =
      chain_between(draft.locate(ids[0]), draft.locate(last_of_group(draft, ids[1])));
  // A coalesced group moves as one loop.
  std::vector<std::vector<Loop>> units;
  for (const Node* node : chain) {
    if (units.empty() || units.back().size() > static_cast<size_t>(units.back()[0].coalesced))
      units.emplace_back();
    units.back().push_back(loop_of(*node));
  }
  std::swap(units.front(), units.back());
  auto node = chain.begin();
  for (std::vector<Loop>& unit : units) {
    for (Loop& loop : unit) (*node++)->loop = std::move(loop);
  }
}

void skew(const Call& call) {
  const std::vector<int> ids = find_loops(call.draft, {call.step.operands[0], call.required("by")});
  const Step::Word* word = call.option("factor");
  const long long factor = word != nullptr ? call.integer(*word, "The factor") : 1;
  add_multiple(call, ids[0], ids[1],
               factor * call.draft.notes.at(ids[0]).sign * call.draft.notes.at(ids[1]).sign);
}

void shift(const Call& call) {
  const int id = call.loops()[0];
  call.need_affine(id);
  const Step::Word& by = call.required("by");
  const isl::val step = to_val(call.draft.locate(id).loop().step);
  add_to(call, id, [&](const Leaf& leaf) {
    return read_number(by, leaf.instances.space(), call.terms(leaf, {})).scale(step);
  });
}

void reverse(const Call& call) {
  Draft& draft = call.draft;
  for (const int id : call.loops()) {
    for (Node* node : chain_between(draft.locate(id), draft.locate(last_of_group(draft, id)))) {
      Loop loop = loop_of(*node);
      // floor((-v - 1) / T) = -floor(v / T) - 1, so run-time tiles stay the same and come in reverse.
      const long offset = loop.has_runtime_size() ? -1 : 0;
      loop.value = value_from(leaves_under(*node), [&](const Leaf& leaf) {
        return formula_of(loop, leaf).neg().add_constant(offset);
      });
      if (!loop.has_runtime_size()) loop.descending = !loop.descending;
      node->loop = std::move(loop);
    }
  }
}

void matrix(const Call& call) {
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

void wavefront(const Call& call) {
  const std::vector<int> ids = call.loops();
  for (size_t k = 1; k < ids.size(); ++k) add_multiple(call, ids[0], ids[k], 1);
  Loop& front = call.draft.locate(ids[0]).loop();
  front.parallel = front.vectorize = false;  // It now carries what the others did.
  Loop& marked = call.draft.locate(ids[1]).loop();
  marked.parallel = true;
  marked.marked_by = call.draft.steps_done;
}

}  // namespace polyplay::transform::steps
