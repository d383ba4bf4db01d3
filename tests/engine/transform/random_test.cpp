// Random nests under random scripts, against a replay of every instance.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <random>

#include "dependence/private_buffers.h"
#include "model/schedule_dump.h"
#include "model/schedule_verifier.h"
#include "replay.h"
#include "transform/words.h"

namespace polyplay {
namespace {

/// Uses only the generator's raw output, which the standard fixes.
class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}

  int below(size_t count) { return static_cast<int>(engine_() % count); }
  std::string number(int least, int most) { return std::to_string(least + below(most - least + 1)); }
  std::string pick(const std::vector<std::string>& choices) { return choices[below(choices.size())]; }

 private:
  std::mt19937 engine_;
};

/// Replaces each `%a` by the next of `words`' results, from left to right.
std::string fill(const std::string& pattern, const std::function<std::string(char)>& word) {
  std::string text;
  for (size_t k = 0; k < pattern.size(); ++k)
    text += pattern[k] == '%' ? word(pattern[++k]) : std::string(1, pattern[k]);
  return text;
}

std::string random_nest(Dice& dice) {
  const std::function<std::string(char)> word = [&](char kind) -> std::string {
    switch (kind) {
      case 'I':
        return dice.pick({"for (int i = 0; i < n; i++)", "for (int i = 1; i < n; i++)",
                          "for (int i = 0; i <= n; i++)", "for (int i = n; i > 0; i--)",
                          "for (int i = 1; i < 2 * n; i += 2)"});
      case 'J':
        return dice.pick({"for (int j = 0; j < m; j++)", "for (int j = 1; j <= m; j++)",
                          "for (int j = 0; j < m; j++)", "for (int j = 0; j <= i; j++)",
                          "for (int j = m; j >= 0; j--)", "for (int j = 0; j < 4; j++)"});
      case 'o':
        return dice.pick({"", "", " + 1", " - 1", " + 2", " - 2"});
      case 'a':
        return dice.pick({"A", "A", "B"});
      case 'e':
        return fill("%a[i%o + 2][j%o + 2]", word);
      default:
        return fill("%a[i + 2][j + 2] = %e + %e;", word);
    }
  };
  const std::string body = dice.pick(
      {"%I %J %s", "%I %J %s", "%I %J { %s %s }", "%I { %J %s %J %s }", "%I %J %s %I %J %s",
       "%I %J { double x = %e; %a[i + 2][j + 2] = x * x; }", "%I { double x = V[i]; %J x += %e; V[i] = x; }",
       "%I { V[i + 2] = V[i%o + 2]; %J %a[i + 2][j + 2] = %e + V[i + 2]; }",
       "%I %J for (int k = 0; k < 3; k++) %a[i + 2][j + 2] += %e * V[k];"});
  return "void kernel(int n, int m, double A[][64], double B[][64], double V[]) {\n" + fill(body, word) +
         "\n}";
}

/// Nests with scratch space, temporaries between stages, and scalars whose values enter or leave a loop.
std::string random_nest_with_storage(Dice& dice) {
  const std::function<std::string(char)> word = [&](char kind) -> std::string {
    switch (kind) {
      case 'I':
        return dice.pick({"for (int i = 0; i < n; i++)", "for (int i = 0; i < n; i++)",
                          "for (int i = n - 1; i >= 0; i--)"});
      case 'J':
        return dice.pick({"for (int j = 0; j < m; j++)", "for (int j = 0; j < m; j++)",
                          "for (int j = m - 1; j >= 0; j--)"});
      case 'o':
        return dice.pick({"", "", " + 1", " - 1"});
      case 'r':
        return dice.pick({"V", "T[0]"});
      case 'x':
        return dice.pick({"", "V[0] = x;"});
      default:
        return fill("A[i%o + 2][j%o + 2]", word);
    }
  };
  const std::string body = dice.pick(
      {"%I %J T[i][j] = %e; for (int i = 1; i < n - 1; i++) %J B[i][j] = T[i%o][j] + T[i%o][j];",
       "%I { %J T[i][j] = %e; for (int j = 1; j < m - 1; j++) B[i][j] = T[i][j%o] + T[i][j%o]; }",
       "%I { %J V[j] = %e; for (int j = 1; j < m - 1; j++) B[i][j] = V[j%o] + V[j - 1]; }",
       "%I { %J T[0][j] = %e; %J B[i][j] = T[0][j%o + 1]; }",
       "%I %J { x = %e; for (int k = 0; k < 2; k++) x += %e; B[i][j] = x; } %x",
       "%I %J { if (n > 4) x = %e; B[i][j] = x; } %x",
       "%I %J { B[i][j] = x; if (i == n - 1 && j == 0) x = %e; } %x",
       "%I { x = B[i][0]; %J B[i][j] += x; } %I { if (m > 4) x = B[i][1]; V[i] = x; }",
       "%I for (int j = 0; j < i; j++) { g = %e; B[i][j] = g * g; }", "%I %J A[i + 2][j + 2] = %e + %e;",
       "%I %J for (int k = 0; k < 3; k++) B[i][j] += A[i][k] * A[k][j];"});
  return "double g; void kernel(int n, int m, double x, double A[][64], double B[][64], double V[]) {\n"
         "double T[64][64];\n" +
         fill(body, word) + "\n}";
}

std::string random_storage_step(Dice& dice, const Scop& scop, const Node& root) {
  const std::map<int, std::string> names = loop_references(scop, root);
  const std::string array = scop.arrays[dice.below(scop.arrays.size())].name;
  const std::string loop = std::next(names.begin(), dice.below(names.size()))->second;
  const std::string packing = "pack " + array + " at=" + loop;
  return dice.pick({packing, packing, "pack " + array, "contract " + array, "contract T", "expand " + array,
                    "parallel " + loop});
}

std::string random_step(Dice& dice, const Scop& scop, const Node& root) {
  const std::map<int, std::string> names = loop_references(scop, root);
  const std::vector<PlacedLeaf> leaves = leaves_of(root);
  const PlacedLeaf& one = leaves[dice.below(leaves.size())];
  const PlacedLeaf& other = leaves[dice.below(leaves.size())];
  if (one.loops.empty() || other.loops.empty()) return "auto tile=0";
  const size_t outer = dice.below(std::max<size_t>(one.loops.size() - 1, 1));
  const auto loop = [&](const PlacedLeaf& leaf, size_t depth) {
    return names.at(leaf.loops[std::min(depth, leaf.loops.size() - 1)]->id);
  };
  const std::string pattern = dice.pick({"tile %o %i size=%p,%p",
                                         "tile %o %i size=T,%p",
                                         "tile %o %i size=%p origin=start",
                                         "tile %l size=%p",
                                         "interchange %o %i",
                                         "interchange %o %i",
                                         "skew %i by=%o factor=%d",
                                         "skew %o by=%i factor=%d",
                                         "shift %l by=%d",
                                         "shift %l by=%d only=%s",
                                         "matrix %o %i by=\"[[1,1],[1,0]]\"",
                                         "matrix %o %i by=\"[[0,1],[-1,0]]\"",
                                         "expand x",
                                         "reverse %l",
                                         "fuse %f",
                                         "fuse %f",
                                         "distribute %l",
                                         "distribute %l after=%s",
                                         "move %s before=%t",
                                         "cut %l at=n/2",
                                         "peel %l first=%p",
                                         "peel %l last=1",
                                         "coalesce %o %i",
                                         "unroll %l factor=%p",
                                         "unroll %l",
                                         "jam %o factor=%p",
                                         "separate %l",
                                         "atomic %l",
                                         "isolate %i",
                                         "parallel %l",
                                         "parallel %l reduce=sum",
                                         "vectorize %i",
                                         "wavefront %o %i",
                                         "diamond %o %i size=%p",
                                         "schedule \"{ %m }\"",
                                         "auto tile=%p",
                                         "auto"});
  return fill(pattern, [&](char kind) -> std::string {
    const size_t parting = shared_depth(one, other);
    std::string times;
    switch (kind) {
      case 'o':
        return loop(one, outer);
      case 'i':
        return loop(one, outer + 1);
      case 'l':
        return loop(one, dice.below(one.loops.size()));
      case 'f':
        return loop(one, parting) + " " + loop(other, parting);
      case 's':
        return scop.statements[one.leaf->statement].name;
      case 't':
        return scop.statements[other.leaf->statement].name;
      case 'p':
        return dice.number(2, 4);
      case 'd':
        return dice.pick({"-2", "-1", "1", "1", "2"});
      default:
        const std::string time = dice.pick({"[j, i]", "[i + j, i]", "[i, -j]", "[floor(i/2), j]", "[i]"});
        for (const Statement& statement : scop.statements) {
          const size_t depth = statement.iterators.size();
          times +=
              statement.name +
              (depth == 1 ? "[i] -> [i]; " : (depth == 2 ? "[i, j] -> " : "[i, j, k] -> ") + time + "; ");
        }
        return times.substr(0, times.size() - 2);
    }
  });
}

/// Up to three steps that apply.
std::string random_script(Dice& dice, const Analysed& analysed, bool with_storage = false) {
  const Subject subject{analysed.scop, analysed.dependences, analysed.program->names};
  Node root = analysed.scop.original.root;
  std::string script;
  for (int left = 1 + dice.below(3); left > 0;) {
    const auto next = with_storage && dice.below(2) == 0 ? random_storage_step : random_step;
    const std::string longer = script + next(dice, analysed.scop, root) + "; ";
    try {
      root = apply_script(subject, parse_script(longer)).schedule.root;
    } catch (const Error&) {
      continue;
    } catch (const std::exception& fault) {
      ADD_FAILURE() << longer << " fails: " << fault.what();
      continue;
    }
    script = longer;
    --left;
  }
  return script;
}

void expect_same_result(const Scop& scop, const Schedule& schedule,
                        const std::vector<PrivateVariable>& privates = {}) {
  for (const auto& [n, m, tile] : {std::tuple(1, 3, 1), std::tuple(5, 4, 3), std::tuple(4, 6, 2)}) {
    const ParameterValues values{{"n", n}, {"m", m}};
    EXPECT_EQ(
        Replay(scop, schedule, values, tile).difference_from(Replay(scop, scop.original, values), privates),
        "")
        << "n=" << n << " m=" << m;
  }
}

void expect_real_witness(const Scop& scop, const Schedule& schedule, const Witness& witness) {
  ParameterValues values = witness.parameters;
  for (const char* name : {"n", "m"}) {
    if (std::ranges::count(values, name, &ParameterValues::value_type::first) == 0)
      values.emplace_back(name, 0);
  }
  const Dependence& broken = witness.violation.dependence;
  const Instance source{broken.source, witness.source.coordinates};
  const Instance sink{broken.sink, witness.sink.coordinates};
  const Replay before(scop, scop.original, values);
  EXPECT_TRUE(before.conflict(source, sink, broken.array));
  // A band with run-time sizes has to be permutable, which is more than any one size needs.
  if (!tile_size_names(schedule.root).empty()) return;
  const Replay after(scop, schedule, values);
  if (witness.violation.cause == Violation::kParallel) {
    EXPECT_TRUE(after.run_at_once(source, sink, broken.array));
    return;
  }
  EXPECT_TRUE(before.runs_before(source, sink));
  EXPECT_TRUE(witness.violation.cause == Violation::kInterleaved || after.runs_before(sink, source));
  EXPECT_NE(after.difference_from(before), "");
}

TEST(RandomScripts, AreJudgedAsAReplayJudgesThemAndNineInTenIllegalOnesAreRepaired) {
  const char* asked = std::getenv("POLYPLAY_RANDOM_NESTS");
  const unsigned nests = asked != nullptr ? std::stoul(asked) : 50;
  int legal = 0;
  int illegal = 0;
  std::vector<std::string> unrepaired;
  const char* start = std::getenv("POLYPLAY_SEED");
  const unsigned first = start != nullptr ? std::stoul(start) : 1;
  for (unsigned seed = first; seed < first + nests; ++seed) {
    Dice dice(seed);
    const std::string source = random_nest(dice);
    SCOPED_TRACE(source);
    const Analysed analysed(source);
    for (int round = 0; round < 4; ++round) {
      const std::string script = random_script(dice, analysed);
      SCOPED_TRACE(script);
      std::optional<Scripted> judged;
      EXPECT_NO_THROW(judged.emplace(analysed, script));
      if (!judged) continue;
      const Scripted& result = *judged;
      if (!result.refusal) {
        ++legal;
        expect_same_result(analysed.scop, result.transformed.schedule);
        continue;
      }
      ++illegal;
      expect_real_witness(analysed.scop, result.transformed.schedule, result.refusal->witness);
      if (result.refusal->repairs.empty())
        unrepaired.push_back(source.substr(source.find('\n')) + " " + script);
      for (const std::string& repair : result.refusal->repairs) {
        SCOPED_TRACE(repair);
        const Scripted repaired(analysed, repair);
        EXPECT_FALSE(repaired.refusal);
        // A repair may leave out the marks of `auto`, which can be all that it did.
        EXPECT_GE(std::ssize(repaired.script),
                  std::ranges::count_if(result.script, std::not_fn(chooses_steps)));
        expect_same_result(analysed.scop, repaired.transformed.schedule);
      }
    }
  }
  std::printf("%d legal scripts, %d illegal, %zu of those without a repair\n", legal, illegal,
              unrepaired.size());
  EXPECT_GT(legal, nests);
  EXPECT_GT(illegal, nests / 2);
  EXPECT_LE(unrepaired.size() * 10, illegal) << transform::joined(unrepaired, "\n");
}

TEST(RandomScripts, ThatMoveStorageKeepEachValueIfTheyAreAccepted) {
  const char* asked = std::getenv("POLYPLAY_RANDOM_NESTS");
  const unsigned nests = asked != nullptr ? std::stoul(asked) : 40;
  const char* start = std::getenv("POLYPLAY_SEED");
  const unsigned first = start != nullptr ? std::stoul(start) : 1;
  unsigned buffers = 0;
  for (unsigned seed = first; seed < first + nests; ++seed) {
    Dice dice(seed);
    const std::string source = random_nest_with_storage(dice);
    SCOPED_TRACE(source);
    const Analysed analysed(source, {.assume_no_alias = true});
    const Scop& scop = analysed.scop;
    const Dependences& dependences = analysed.dependences;
    for (int round = 0; round < 4; ++round) {
      const std::string script = random_script(dice, analysed, true);
      SCOPED_TRACE(script);
      Schedule schedule =
          apply_script({scop, dependences, analysed.program->names}, parse_script(script)).schedule;
      ASSERT_NO_THROW(verify(scop, schedule));
      const std::vector<Violation> violations = find_violations(scop, dependences, schedule);
      if (!violations.empty()) {
        EXPECT_NE(find_witness(scop, violations).sentence, "");
        continue;
      }
      expect_same_result(scop, schedule, dependences.privates);
      // The copies that threads get are buffers like any other.
      schedule = with_private_buffers(scop, dependences, schedule, [](const Loop&) { return true; });
      ASSERT_NO_THROW(verify(scop, schedule));
      EXPECT_TRUE(is_legal(scop, dependences, schedule)) << dump(scop, schedule);
      expect_same_result(scop, schedule, dependences.privates);
      buffers += schedule.buffers.size();
    }
  }
  EXPECT_GT(buffers, nests);
}

}  // namespace
}  // namespace polyplay
