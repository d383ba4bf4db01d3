// The arrays, accesses and overlap tests of a region.
//
// Two objects that may overlap get a run-time test. Where one has no bounds to test, each touch of it also
// counts as a touch of all of the other. A call that may do anything touches all that it can reach.
#pragma once

#include "model/domains/speculation.h"
#include "model/statements/candidates.h"

namespace polyplay::model {

struct MemoryModel {
  std::vector<Statement> statements;  ///< Now with their accesses and reductions.
  std::vector<Array> arrays;          ///< Without addresses, whose text waits until all parameters are known.
  std::vector<AtomId> array_bases;    ///< By array: the atom behind its address, or kNone.
  std::vector<OverlapTest> overlap_tests;
  std::vector<IndexScan> index_scans;
  std::vector<RowSet> row_sets;
  std::vector<std::string> distinct_owners;  ///< C++ that tests two vectors, in place of their elements.
  Overwrites overwrites;
  std::vector<Trusted> trusted;
  std::vector<Diagnostic> warnings;
  std::vector<SourceRange> relied_on;  ///< Declared extents that the tests use.
};

/// Asks that a load vary if the region's stores may reach it, and that a variable stay in memory if a
/// pointer without bounds may.
OrRefinements<MemoryModel> build_accesses(const Analyses& in, Translator& translator, NameSupply& names,
                                          const Candidates& candidates, std::vector<Statement> statements);

}  // namespace polyplay::model
