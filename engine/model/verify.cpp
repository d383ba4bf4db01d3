#include "model/verify.h"

#include <algorithm>
#include <stdexcept>

namespace polyplay {
namespace {

class ScopVerifier {
 public:
  explicit ScopVerifier(const Scop& scop) : scop_(scop) {}

  void run() {
    for (const Parameter& parameter : scop_.parameters) {
      subject_ = parameter.name;
      if (parameter.evaluate_when) check_parameters(parameter.evaluate_when->drop_unused_params().space());
      require(parameters_.insert(parameter.name).second, "has the name of another parameter");
    }
    subject_ = "the context";
    for (const isl::set& set : {scop_.context, scop_.assumed, scop_.invalid}) check_parameters(set.space());
    std::set<std::string> arrays;
    for (const Array& array : scop_.arrays) {
      subject_ = array.name;
      require(arrays.insert(array.name).second, "has the name of another array");
    }
    for (const Statement& statement : scop_.statements) check(statement);
    subject_ = "an overlap test";
    for (const OverlapTest& test : scop_.overlap_tests) {
      check_elements(test.first, test.first_elements.space());
      check_elements(test.second, test.second_elements.space());
    }
    for (const IndexScan& scan : scop_.index_scans) check_elements(scan.array, scan.elements.space());
    for (const RowSet& rows : scop_.row_sets) check_elements(rows.array, rows.elements.space());
    check_schedule();
  }

 private:
  void require(bool holds, const char* otherwise) const {
    if (!holds) throw std::logic_error("malformed model: " + subject_ + " " + otherwise);
  }

  void check_parameters(const isl::space& space) const {
    for (int k = 0; k < isl_space_dim(space.get(), isl_dim_param); ++k) {
      require(parameters_.contains(isl_space_get_dim_name(space.get(), isl_dim_param, k)),
              "uses a parameter that is not defined before it");
    }
  }

  static bool is_tuple(const isl::space& space, isl_dim_type side, const std::string& name, size_t size) {
    const char* own = isl_space_get_tuple_name(space.get(), side);
    return own != nullptr && own == name && isl_space_dim(space.get(), side) == static_cast<int>(size);
  }

  void check_elements(int index, const isl::space& space) const {
    require(index >= 0 && index < std::ssize(scop_.arrays), "names no array");
    const Array& array = scop_.arrays[index];
    require(is_tuple(space, isl_dim_out, array.name, array.extents.size()), "is not in its array's space");
    check_parameters(space);
  }

  void check(const Statement& statement) {
    subject_ = statement.name;
    const size_t depth = statement.iterators.size();
    require(is_tuple(statement.domain.space(), isl_dim_set, statement.name, depth), "has another's domain");
    check_parameters(statement.domain.space());
    subject_ = "an access of " + statement.name;
    bool has_written = false;
    for (const Access& access : statement.accesses) {
      require(is_tuple(access.relation.space(), isl_dim_in, statement.name, depth), "has another's domain");
      check_elements(access.array, access.relation.space());
      require(access.kind != Access::kRead || !has_written, "reads after a write");
      has_written |= access.kind != Access::kRead;
    }
  }

  void check_schedule() {
    subject_ = "the original schedule";
    std::set<int> placed;
    for (const PlacedLeaf& one : leaves_of(scop_.original.root)) {
      const int index = one.leaf->statement;
      require(index >= 0 && index < std::ssize(scop_.statements), "names no statement");
      require(placed.insert(index).second, "has a statement twice");
      require(
          std::ranges::equal(one.loops, scop_.statements[index].iterators, {}, &Loop::id, &Iterator::loop),
          "has a statement outside its own loops");
    }
    require(placed.size() == scop_.statements.size(), "leaves a statement out");
  }

  const Scop& scop_;
  std::set<std::string> parameters_;
  std::string subject_;
};

}  // namespace

void verify(const Scop& scop) { ScopVerifier(scop).run(); }

}  // namespace polyplay
