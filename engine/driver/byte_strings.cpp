#include "driver/byte_strings.h"

namespace polyplay {

std::optional<std::string> from_byte_string(std::string_view text) {
  std::string bytes;
  bytes.reserve(text.size());
  for (size_t at = 0; at < text.size(); ++at) {
    const auto lead = static_cast<unsigned char>(text[at]);
    if (lead > 0xC3) return std::nullopt;
    bytes += static_cast<char>(lead < 0x80 ? lead : lead << 6 | (text[++at] & 0x3F));
  }
  return bytes;
}

std::string to_byte_string(std::string_view bytes) {
  std::string text;
  text.reserve(bytes.size());
  for (const char c : bytes) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte >= 0x80) text += static_cast<char>(0xC0 | byte >> 6);
    text += static_cast<char>(byte >= 0x80 ? byte & 0xBF : byte);
  }
  return text;
}

}  // namespace polyplay
