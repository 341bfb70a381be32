#include "frontend/journal/journal.hpp"

#include <nlohmann/json.hpp>

#include "sim/base/error.hpp"

namespace warpscope {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Dim3, x, y, z)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(JournalEntry, kind, address, source, size, bytes, texts, shape, cooperative)

std::string packJournal(const Journal& journal) {
  std::string packed;
  nlohmann::json::to_msgpack(journal, packed);
  return packed;
}

Journal unpackJournal(const std::string& packed) {
  try {
    return nlohmann::json::from_msgpack(packed);
  } catch (const nlohmann::json::exception&) {
    throw InputError("it left no journal of its launches");
  }
}

std::vector<std::string> bytesOf(const Journal& journal, JournalEntry::Kind kind) {
  std::vector<std::string> all;
  for (const JournalEntry& entry : journal) {
    if (entry.kind == kind) all.push_back(entry.bytes);
  }
  return all;
}

}  // namespace warpscope
