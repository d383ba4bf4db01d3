// The stated limits, which docs/limits.md lists. Past one, a stage throws Error(Failure::kLimit).
#pragma once

namespace polyplay::limits {

// Input.
inline constexpr int kSourceBytes = 4'000'000;
inline constexpr int kNesting = 256;
inline constexpr int kIncludeDepth = 64;
inline constexpr int kExpandedTokens = 2'000'000;
inline constexpr int kIrInstructions = 20'000;   ///< In one function.
inline constexpr int kExpressionHeight = 1'000;  ///< Operators above one operand, as in a long sum.
inline constexpr int kExpressionNodes = 1'000'000;
inline constexpr int kParsedStatements = 100'000;  ///< In a whole file, inside its regions or not.
inline constexpr int kCppSteps = 20'000'000;  ///< Tokens of C++ visited, counting each reading of a template.
inline constexpr int kNotationDigits = 1'000;  ///< Of one number in isl notation, and its largest exponent.
inline constexpr int kJsonValues = 500'000;

// Model.
inline constexpr int kLoopDepth = 16;
inline constexpr int kGivenDepth = 64;  ///< Nested loops of a schedule in isl notation.
inline constexpr int kStatements = 2'000;
inline constexpr int kValuePieces = 100;
inline constexpr int kDomainDisjuncts = 20;
inline constexpr int kTermDepth = 64;  ///< Of nested non-linear operations in one value; deeper is data.
inline constexpr int kExtentParameters = 8;

// Steps and code.
inline constexpr int kScriptSteps = 10'000;
inline constexpr int kStepNumber = 1'000'000'000;
inline constexpr int kScheduleDepth = 48;
inline constexpr int kSchedulePieces = 4'000;
inline constexpr int kUnrolledCopies = 1'024;
inline constexpr int kLanes = 256;
inline constexpr int kStackBufferBytes = 32 << 10;  ///< Generated code allocates a buffer that is larger.
inline constexpr int kPrintedCopies = 4'096;  ///< Of one statement, counting partial tiles and remainders.

// Plots.
inline constexpr int kPlottedPoints = 20'000;
inline constexpr int kPlottedArrows = 200'000;
inline constexpr int kPlottedAccesses = 400'000;

// Runs.
inline constexpr int kRunBytes = 1 << 30;

/// All that the wasm engine may take. cmake/wasm.cmake reads it from here.
inline constexpr int kMemoryMiB = 768;

/// isl's operations in one stage of one region.
inline constexpr unsigned long kIslOperations = 30'000'000;

}  // namespace polyplay::limits
