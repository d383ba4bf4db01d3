// Memory as a region sees it: the objects that it touches, and each touch as a relation.
#pragma once

#include "model/statements/candidates.h"

namespace polyplay::model {

inline constexpr Int kPointerBytes = 8;

/// One read or write of an object.
struct Touch {
  const Candidate* candidate = nullptr;
  const MemoryUse* use = nullptr;  ///< Null for all of a tracked variable.
  NodeId node = 0;
  bool writes = false;
  std::vector<Term> rows;  ///< Subscripts into a table of row pointers, where each row is taken to be apart.
  Term offset = kNone;     ///< In bytes from the object's base; kNone for anywhere in it.
  Term guard = Terms::kOne;
  SourceRange range;

  /// From the points of the candidate's node to elements.
  isl::map relation = isl::map::empty(isl::space::unit(isl_context()).add_unnamed_tuple(0).map_from_set());
  isl::set points = relation.domain();  ///< As Translator::Cover::points.
  bool exact = true;
  bool bounded = true;
  bool is_partial = false;  ///< In other instances, its expression touches another object.
};

/// What becomes an Array.
struct Object {
  AtomId base =
      kNone;  ///< kNone where a pointer that changes in the loops leads to it, which may be anywhere.
  const Variable* variable = nullptr;
  size_t row_depth = 0;
  std::vector<Touch> touches;
  Array array;
  /// All elements that a touch could reach.
  isl::set everything = isl::set::universe(isl::space::unit(isl_context()).add_unnamed_tuple(0));
  std::optional<isl::set> declared;  ///< Those within its declared extent.
  std::vector<Trusted> trusted;
  std::vector<Diagnostic> warnings;    ///< About touches that are taken to reach all of it.
  std::vector<SourceRange> relied_on;  ///< The text of that extent, if a test needs it.

  bool is_written() const;
};

/// The objects with their touches, in order of declaration.
std::vector<Object> find_objects(const Analyses& in, const Candidates& candidates);

/// Whether an unknown function, or an unknown pointer, can get at the object.
bool is_reachable(const Analyses& in, const Object& object);
/// Whether it is memory that the function has allocated itself.
bool is_allocated(const Analyses& in, const Object& object);
/// Whether two declared variables may be one object.
bool may_be_one(const Variable& a, const Variable& b);
/// Whatever their types: allocated memory changes its type, and many programs are built without C's rule.
bool may_overlap(const Analyses& in, const Object& a, const Object& b);
/// Whether one is a `restrict` local that the other cannot have been computed from.
bool is_restricted_from(const Analyses& in, const Object& a, const Object& b);
/// Whether C's rule for types lets the region's touches of the two meet.
bool types_may_alias(const Analyses& in, const Object& a, const Object& b);

/// Chooses the object's dimensions, and fills in the rest of it and of its touches.
void shape_object(const Analyses& in, Translator& translator, Object& object);

}  // namespace polyplay::model
