// A program, as every front end yields it: C text, and the functions in it as control-flow graphs.
//
// A JSON Program, structured or cfg, is checked and then printed as C, with derivations that lead each
// position back to the JSON or to the IR behind it. So one type checker serves every input, each
// statement has text to print, and code generation always splices into a C file that compiles.
#pragma once

#include <algorithm>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "program/expr.h"
#include "program/pragma.h"
#include "support/diagnostic.h"

namespace polyplay {

namespace mlir {
struct Module;
}

using BlockId = int;

/// One full expression, or one declarator.
struct Instruction {
  ExprPtr effect;                      ///< For a declarator, `x = init`, or null without an initialiser.
  const Variable* declares = nullptr;  ///< Set for a declarator. The variable's old value ends here.
  std::string label;                   ///< The C label directly on this statement.
  SourceRange range;                   ///< The expression, or `x = init`, without the semicolon.
  /// Whether the text of `range` is this instruction and nothing else. It is not when one macro expands
  /// to several statements; print `effect` then.
  bool spelled = true;
  SourceRange initialiser;  ///< Of a declarator that is spelled: the text after its `=`, if that is whole.
  bool in_loop_header = false;  ///< The first or third clause of a `for`, split at its commas.
};

struct Terminator {
  enum Kind {
    kJump,         ///< To targets[0].
    kBranch,       ///< On `value`, which may hold && and ||: targets are true, false.
    kSwitch,       ///< On `value`: targets[k] for cases[k], and the last target is the default.
    kReturn,       ///< With `value` or without. targets[0] is the function's exit block.
    kUnreachable,  ///< After a call that never returns, such as `abort`. No targets.
    kEnd,          ///< The function's exit block. No targets.
  };

  Kind kind = kJump;
  ExprPtr value;
  std::vector<BlockId> targets;
  std::vector<long long> cases;
  SourceRange range;
};

struct Block {
  std::string name;  ///< The label that starts it, else its role: "for.cond", "if.then".
  std::vector<Instruction> instructions;
  Terminator terminator;
};

/// A statement as it was written. Each starts a block of its own, so that any run of siblings is the part
/// of the graph from the first's `entry` up to the last's `exit`.
struct Construct {
  enum Kind {
    kEmpty,
    kExpression,
    kDeclaration,  ///< Of variables, or of a type.
    kCompound,
    kIf,  ///< Children: then, and else if there is one. `assert(c)` is an `if` that aborts.
    kFor,
    kWhile,
    kDo,
    kSwitch,
    kJump,  ///< `break`, `continue`, `goto`.
    kReturn,
  };

  Kind kind = kEmpty;
  std::string label;    ///< The C label on it.
  SourceRange range;    ///< With its labels and its semicolon.
  bool spelled = true;  ///< As for Instruction.
  /// Where the text of its labels and cases ends: 0 with none, and -1 if one macro gives a label and more.
  int labels_end = 0;
  int labels_begin = 0;
  std::vector<SourceRange> label_texts;  ///< Each `name:` on it that has a text of its own.
  bool is_break = false;                 ///< For a kJump: by that very word, and not by a macro.
  bool is_continue = false;
  std::vector<Pragma> pragmas;  ///< Those above it, in this compilation or another.
  /// Why no region can hold it, if it is C++ that may do anything. Its children may still be regions.
  std::shared_ptr<const Diagnostic> unread;
  std::vector<Construct> children;
  BlockId entry = 0;
  BlockId exit = 0;     ///< Where control goes on when it ends normally: the next sibling's entry.
  BlockId header = -1;  ///< For a loop: the target of its back edge. `do … while (0)` has none.
};

/// A run of sibling statements to model: those between two pragmas, or a function's body.
struct Site {
  std::vector<int> path;  ///< Child indices from the function's body down to a kCompound.
  int first = 0;          ///< Its children [first, last).
  int last = 0;
  bool marked = false;  ///< By `#pragma scop`.
};

struct Function {
  const Variable* name = nullptr;  ///< Null for a bare nest.
  std::vector<const Variable*> parameters;
  std::vector<Block> blocks;
  Construct body;  ///< A kCompound; `body.entry` is the entry block.
  BlockId exit = 0;
  /// What to model. Empty for a function without a loop, one outside `--function`, one in an included
  /// file, and one without pragmas in a file that has them.
  std::vector<Site> sites;
  std::vector<Site> marked_sites;  ///< One for each pair of pragmas, before any is split at a directive.
};

/// What a call may do to memory.
enum class CallEffect {
  kNone,            ///< Its value depends on its arguments alone.
  kReadsArguments,  ///< Reads only through its pointer arguments.
  kUsesArguments,   ///< Reads and writes only through its pointer arguments.
  kReadsAnything,
  kAnything,  ///< Keeps its order, and may touch all that it can reach.
};

/// What is known of calls of one function.
struct CallFacts {
  CallEffect effect = CallEffect::kAnything;
  bool is_presumed_pure = false;  ///< Nothing declares it, and `effect` is a guess.
  bool sets_errno = false;        ///< Beyond `effect`, as `log` does.
  bool allocates = false;         ///< It is the library's, and returns a new object, as `malloc` does.
  bool frees = false;             ///< It is the library's `free`.
  bool is_library = false;        ///< It is one of C's library, which never throws.
  const Variable* thread_local_use = nullptr;  ///< One that its body names, or that of a function below it.
};

/// Something that the preprocessor folded in, which another compilation may see differently.
struct MacroFact {
  /// When a region rests on the fact.
  enum Concern {
    kValue,        ///< If the model uses the value of the text.
    kStatement,    ///< If it holds the text at all.
    kDeclaration,  ///< Also if the text is part of the declaration of a variable that it uses.
  };

  std::string condition;          ///< `(STEP) == 2`, or `!defined(FAST)`. Empty if no test can be written.
  bool for_preprocessor = false;  ///< It belongs in an `#if`, not in a C expression.
  /// The text whose meaning rests on it: the macro's use, or the conditional's whole extent. For a macro
  /// that expands to a constant, this is the `range` of the expression that it became.
  SourceRange range;
  std::string preamble;  ///< Whole lines of `#define` that must come before `condition`; mostly empty.
  Concern concern = kValue;
  /// It is about a template's arguments. New code need not compile where it fails: it is for `if constexpr`.
  bool for_template = false;
  bool for_objects =
      false;  ///< It tests C++ objects as wholes: that two are not one, or that rows have one length.
};

/// Two pieces of text of which a region must hold both or neither, such as an `#if` and its `#endif`.
struct Tie {
  SourceRange first;
  SourceRange second;
};

/// A function, a type or an enumerator that a macro's body names, and where that macro is used.
struct NameInMacro {
  std::string name;
  SourceRange use;
};

/// The steps of a `#pragma polyplay`, or of several above one statement.
struct SourceScript {
  SourceRange pragma;
  SourceRange scope;  ///< The loop under it, or from `#pragma scop` to `#pragma endscop`. None overlap.
  int file = 0;       ///< The steps' text, with derivations that lead back to the pragma.
};

/// Text with a loop in it that has no site, and the reason.
struct Obstacle {
  SourceRange range;
  Diagnostic why;
};

enum class InputForm { kC, kJson, kIsl, kLlvm, kCpp, kMlir, kJscop };

struct Program {
  InputForm form = InputForm::kC;
  Sources sources;
  int c_file = 0;  ///< The C text that code generation splices into.
  std::deque<Variable> variables;
  std::deque<Record> records;
  std::vector<Function> functions;
  std::vector<MacroFact> macro_facts;
  /// Uses of macros that another compilation may define differently, and that not every later region can
  /// test.
  std::vector<SourceRange> passing_macro_uses;
  std::vector<Tie> ties;
  std::set<std::string> names;  ///< Every identifier and macro name seen, for generated names to avoid.
  std::vector<Diagnostic> warnings;
  std::vector<Obstacle> obstacles;
  /// Statements that no region may hold, in the order of the text: those for MLIR's unknown operations.
  std::vector<Obstacle> kept;
  std::shared_ptr<const mlir::Module> mlir;  ///< What the C text was printed from, if it was from MLIR.
  std::vector<SourceScript> scripts;         ///< In the order of the text.
  std::vector<SourceRange> generated;     ///< What polyplay wrote in an earlier run. No site holds any of it.
  std::vector<CallFacts> calls;           ///< By Variable::index, for functions.
  std::map<int, ExprPtr> initial_values;  ///< By Variable::index, for integers.
  /// C++'s floating constants keep their names in trees. This has their values, where those were read.
  std::map<std::string, ExprPtr> named_numbers;
  std::vector<NameInMacro> names_in_macros;
  bool has_unread_headers = false;
  bool has_generic_math = false;  ///< By <tgmath.h>, so that `sqrt` of a `float` is one too.
  bool reads_errno = false;
  bool uses_float_environment = false;  ///< It sets the rounding mode, or clears or tests exception flags.
  /// Where it uses `__LINE__`: for the offset at which each of its `#line` directives ends, and for 0, the
  /// number of the next line. Otherwise empty.
  std::map<int, long long> line_numbers;

  Program() = default;
  Program(const Program&) = delete;  // Expressions point at its variables.
  Program& operator=(const Program&) = delete;

  /// Whether `c_file` is the author's own text, and was not printed from another form.
  bool has_authors_text() const { return form == InputForm::kC || form == InputForm::kCpp; }

  /// The name for generated code to declare: with a `_` after it if it is a keyword, or if a header that was
  /// not read may define it as a macro.
  std::string safe_spelling(const std::string& name) const;

  /// Whether it is a model in isl's notation alone, with no C text.
  bool is_notation() const { return form == InputForm::kIsl || form == InputForm::kJscop; }

  bool is_generated(SourceRange range) const {
    return std::ranges::any_of(generated, [&](SourceRange code) { return code.contains(range); });
  }

  /// Whether replacing this text would part a Tie. It never does for a whole Site.
  bool parts_a_tie(SourceRange range) const {
    for (const Tie& tie : ties) {
      if (range.contains(tie.first) != range.contains(tie.second)) return true;
    }
    return false;
  }
};

}  // namespace polyplay
