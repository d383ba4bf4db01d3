#include "analysed.h"

namespace polyplay {

Analysed::Analysed(const std::string& source, const ModelOptions& options)
    : program(std::make_unique<Program>()) {
  program->sources.add({"test.c", source, {}});
  std::set<std::string> wanted_files;
  read_c(*program, {.pure = {"tick"}}, wanted_files);
  model = build_model(*program, options);
  scop = model.regions.at(0);
  dependences = find_dependences(scop);
}

}  // namespace polyplay
