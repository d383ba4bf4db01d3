// The engine as a native program, for sanitizers and benchmarks: one JSON request a line on standard
// input, one result a line on standard output.
#include <iostream>
#include <string>

#include "driver/engine.h"

int main() {
  for (std::string request; std::getline(std::cin, request);) {
    std::cout << polyplay::handle_request(request) << '\n' << std::flush;
  }
}
