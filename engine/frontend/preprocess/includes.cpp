// Paths are joined as text, with `.` and `..` resolved, so that one header has one name.
#include "frontend/preprocess/includes.h"

#include <algorithm>

namespace polyplay::frontend {
namespace {

std::string join_path(const std::string& folder, const std::string& name) {
  const std::string path = folder.empty() || name.starts_with('/') ? name : folder + "/" + name;
  std::vector<std::string> parts;
  for (size_t at = 0; at <= path.size();) {
    const size_t end = std::min(path.find_first_of("/\\", at), path.size());
    const std::string part = path.substr(at, end - at);
    if (part == ".." && !parts.empty() && parts.back() != "..") {
      parts.pop_back();
    } else if (!part.empty() && part != ".") {
      parts.push_back(part);
    }
    at = end + 1;
  }
  std::string result;
  for (const std::string& part : parts)
    result += (result.empty() && !path.starts_with('/') ? "" : "/") + part;
  return result;
}

}  // namespace

std::optional<std::string> find_header(const std::string& name, bool in_quotes, const std::string& includer,
                                       const ReadOptions& options, std::set<std::string>& wanted_files) {
  std::vector<std::string> folders = options.include_dirs;
  if (in_quotes) folders.insert(folders.begin(), includer.substr(0, includer.find_last_of("/\\") + 1));
  for (const std::string& folder : folders) {
    std::string path = join_path(folder, name);
    if (options.files.contains(path)) return path;
    wanted_files.insert(path);
  }
  // A caller with no folders gives each header under the name that includes it.
  if (options.include_dirs.empty() && !in_quotes && options.files.contains(name)) return name;
  std::string file_name = name.substr(name.find_last_of("/\\") + 1);
  const bool is_system = !in_quotes && name.starts_with("sys/");
  if (options.headers_by_name && !is_system && options.files.contains(file_name)) return file_name;
  return {};
}

}  // namespace polyplay::frontend
