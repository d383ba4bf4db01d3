#include "reading.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>

namespace polyplay {
namespace {

void read(Program& program, const std::string& text, const ReadOptions& options,
          std::set<std::string>& wanted) {
  program.sources.add({"dir/main.c", text});
  if (text.starts_with("{\"") || text.starts_with("{ \"") || text.starts_with("{\n  \""))
    return read_json(program, 0, options);
  read_c(program, options, wanted);
}

}  // namespace

Read::Read(const std::string& text, const ReadOptions& options) {
  read(program, text, options, wanted_files);
}

const Function& Read::function() const {
  const auto found = std::find_if(program.functions.rbegin(), program.functions.rend(),
                                  [](const Function& f) { return !f.sites.empty(); });
  if (found == program.functions.rend()) throw std::logic_error("no function has a site");
  return *found;
}

const Variable& Read::variable(const std::string& name) const {
  const auto found = std::ranges::find(program.variables, name, &Variable::name);
  if (found == program.variables.end()) throw std::logic_error("no variable " + name);
  return *found;
}

std::vector<Instruction> Read::statements() const {
  std::vector<Instruction> found;
  for (const Block& block : function().blocks) {
    std::ranges::copy_if(block.instructions, std::back_inserter(found),
                         [](const Instruction& i) { return i.effect && !i.in_loop_header; });
  }
  return found;
}

Texts Read::printed() const {
  Texts texts;
  for (const Instruction& instruction : statements()) texts.push_back(to_c(*instruction.effect));
  return texts;
}

Texts Read::sites() const {
  Texts texts;
  for (const Function& function : program.functions) {
    for (const Site& site : function.sites) texts.push_back(text(frontend::range_of(function, site)));
  }
  return texts;
}

std::set<std::string> Read::facts_on(const std::string& piece) const {
  const auto begin = static_cast<int>(program.sources.file(0).text.rfind(piece));
  EXPECT_GE(begin, 0) << piece;
  std::set<std::string> conditions;
  for (const MacroFact& fact : program.macro_facts) {
    if (fact.range.file == 0 && fact.range.begin < begin + std::ssize(piece) && begin < fact.range.end) {
      conditions.insert((fact.for_preprocessor ? "#if " : "") + fact.condition);
    }
  }
  return conditions;
}

Refusal refusal(const std::string& text, const ReadOptions& options) {
  Program program;
  std::set<std::string> wanted;
  try {
    read(program, text, options, wanted);
    // The model makes an error of an obstacle that leaves it nothing to do.
    const auto has_sites = [](const Function& function) { return !function.sites.empty(); };
    if (!program.obstacles.empty() && std::ranges::none_of(program.functions, has_sites)) {
      const Diagnostic& why = program.obstacles[0].why;
      throw Error(Failure::kInput, why.code, why.message, why.range, why.notes);
    }
  } catch (const Error& error) {
    const SourceRange range = program.sources.origin(error.diagnostic.range);
    std::string notes;
    for (const std::string& note : error.diagnostic.notes) notes += note;
    return {error.failure, error.diagnostic.message, notes, std::string(program.sources.text(range)),
            position_in(text, range.begin)};
  }
  ADD_FAILURE() << "This was read without an error:\n" << text.substr(0, 400);
  return {};
}

std::string repeated(const std::string& text, int count) {
  std::string result;
  for (int k = 0; k < count; ++k) result += text;
  return result;
}

std::string compile_and_run(const std::string& source, const std::string& flags) {
  const auto folder =
      std::filesystem::temp_directory_path() / ("polyplay-frontend-" + std::to_string(getpid()));
  std::filesystem::create_directories(folder);
  std::ofstream(folder / "a.c") << source;
  const std::string command = "cd '" + folder.string() + "' && (${CC:-cc} -std=gnu11 -w " + flags +
                              " a.c -o a -lm && ./a) > out 2>&1";
  const int status = std::system(command.c_str());
  std::string output;
  std::getline(std::ifstream(folder / "out"), output, '\0');
  std::filesystem::remove_all(folder);
  EXPECT_EQ(status, 0) << output.substr(0, 2000);
  return output;
}

}  // namespace polyplay
