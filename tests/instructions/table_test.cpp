// The instruction table against the recordings and the manual.

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <sstream>

#include "sim/base/error.hpp"
#include "sim/ptx/program.hpp"
#include "tests/instructions/recorded.hpp"

namespace warpscope::test {
namespace {

using ptx::Opcode;
using ptx::Role;

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> words;
  std::istringstream stream{std::string(text)};
  for (std::string word; std::getline(stream, word, separator);) {
    if (!word.empty()) words.push_back(word);
  }
  return words;
}

/// For each instruction that `text` spells, the types and modifiers that it has anywhere.
std::map<Opcode, std::set<std::string>> wordsUsedIn(std::string text) {
  std::map<Opcode, std::set<std::string>> used;
  std::ranges::replace(text, '"', ' ');
  std::ranges::replace(text, ';', ' ');
  std::istringstream stream(text);
  for (std::string word; stream >> word;) {
    ptx::Instruction instruction{.spelling = word};
    if (ptx::decode(instruction) == nullptr) continue;
    for (const std::string& part : split(word, '.')) used[instruction.opcode].insert(part);
  }
  return used;
}

/// Whether a program can name it.
bool isPtx(const ptx::InstructionForm& row) { return !row.mnemonic.starts_with("warpscope."); }

/// These need whole programs, which tests/tensors holds to the card.
bool worksOnTiles(Opcode opcode) {
  return opcode == Opcode::Wgmma || opcode == Opcode::TensorCopy || opcode == Opcode::TensorReduce ||
         opcode == Opcode::TensormapReplace || opcode == Opcode::TensormapCopy;
}

/// Whether a card's answer can be compared with ours. A cache policy is an opaque value that only hints use.
bool givesValues(const ptx::InstructionForm& row) {
  return row.role != Role::Hint && row.role != Role::Fence && row.role != Role::Control &&
         row.opcode != Opcode::Createpolicy;
}

bool concernsAddresses(Opcode opcode) {
  return opcode == Opcode::Cvta || opcode == Opcode::Isspacep || opcode == Opcode::Alloca ||
         opcode == Opcode::Stacksave;
}

std::string tableInMarkdown() {
  const auto listed = [](std::string_view words) {
    std::string text;
    for (const std::string& word : split(words, ' ')) text += word + ' ';
    return text;
  };
  std::string table = "| instruction | types | modifiers |\n| --- | --- | --- |\n";
  // Instructions that take the same types and modifiers share a row.
  std::vector<std::pair<std::string, std::string>> rows;
  for (const ptx::InstructionForm& form : ptx::instructionForms()) {
    if (!isPtx(form)) continue;
    const std::string takes = fmt::format("{}| {}", listed(form.types), listed(form.modifiers));
    auto row = std::ranges::find(rows, takes, &decltype(rows)::value_type::second);
    if (row == rows.end()) row = rows.insert(row, {"", takes});
    row->first += fmt::format("`{}` ", form.mnemonic);
  }
  for (const auto& [mnemonics, takes] : rows) table += fmt::format("| {}| {}|\n", mnemonics, takes);
  return table;
}

TEST_CASE("every instruction that gives a value is among the forms, and each type and modifier of the arithmetic") {
  std::string forms;
  for (const RecordedForm& recorded : loadRecording().forms) forms += recorded.form + '\n';
  const auto inForms = wordsUsedIn(forms);
  const auto inTextures = wordsUsedIn(readFile(WARPSCOPE_SOURCE_DIR "/tests/instructions/textures.cu"));
  const auto inClusters = wordsUsedIn(readFile(WARPSCOPE_SOURCE_DIR "/tests/runtime/edges/cluster_results.cu"));

  for (const ptx::InstructionForm& row : ptx::instructionForms()) {
    if (!isPtx(row) || worksOnTiles(row.opcode) || !givesValues(row) || inTextures.contains(row.opcode)) continue;
    if (inClusters.contains(row.opcode) && !inForms.contains(row.opcode)) continue;
    INFO("no form has ", std::string(row.mnemonic));
    REQUIRE(inForms.contains(row.opcode));
    if (row.role != Role::Compute || concernsAddresses(row.opcode)) continue;
    for (const std::string& word : split(fmt::format("{} {}", row.types, row.modifiers), ' ')) {
      CHECK_MESSAGE(inForms.at(row.opcode).contains(word), word);
    }
  }
}

TEST_CASE("a recording of a newer version is refused") {
  CHECK_THROWS_WITH_AS(parseRecording("warpscope-instruction-results 2\n"),
                       "the recording has version 2, and only 1 can be read", InputError);
}

TEST_CASE("docs/ptx.md ends with the instruction table") {
  const std::string path = WARPSCOPE_SOURCE_DIR "/docs/ptx.md", page = readFile(path);
  const std::string wanted = page.substr(0, page.find("| instruction | types |")) + tableInMarkdown();
  if (environmentVariable("WARPSCOPE_UPDATE_DOCS")) writeFileAtomically(path, wanted);
  CHECK_MESSAGE((readFile(path) == wanted), "run this test with WARPSCOPE_UPDATE_DOCS=1");
}

}  // namespace
}  // namespace warpscope::test
