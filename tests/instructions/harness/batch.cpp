#include "tests/instructions/harness/batch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include "sim/ptx/types.hpp"
#include "tests/instructions/harness/inputs.hpp"

namespace warpscope::test {
namespace {

constexpr size_t kFormsPerBatch = 48;
constexpr size_t kColumnBytes = kCases * sizeof(uint64_t);

constexpr std::string_view kPrologue = R"(.version 8.3
.target sm_90
.address_size 64
.global .align 64 .b8 globalAreas[{0}];
.visible .entry {1}(.param .u64 inputs, .param .u64 outputs) {{
.shared .align 1024 .b8 sharedAreas[{2}];
.reg .b32 %thread, %block, %word;
.reg .b64 %case, %in, %out, %global, %shared, %tile;
mov.u32 %thread, %tid.x; mov.u32 %block, %ctaid.x;
mad.lo.u32 %word, %block, {3}, %thread; cvt.u64.u32 %case, %word;
ld.param.u64 %in, [inputs]; mad.lo.u64 %in, %case, 8, %in;
ld.param.u64 %out, [outputs]; mad.lo.u64 %out, %case, 8, %out;
mov.u64 %global, globalAreas; mad.lo.u64 %global, %case, 64, %global;
mov.u64 %tile, sharedAreas; mad.wide.u32 %shared, %thread, 64, %tile;
and.b32 %word, %thread, -32; mad.wide.u32 %tile, %word, 64, %tile;
)";

/// A register such as "%f32_1".
struct Register {
  std::string kind;
  unsigned position = 0;

  auto operator<=>(const Register&) const = default;
  std::string name() const { return fmt::format("%{}_{}", kind, position); }
  bool isOutput() const { return kind.starts_with("out"); }
  bool isInput() const { return !isOutput() && !kind.starts_with("tmp"); }

  unsigned bits() const {
    if (!isInput()) return std::stoi(kind.substr(3));
    const unsigned ofType = ptx::typeNamed(kind).value_or(ptx::kU32).bits();
    return ofType == 8 ? 16 : ofType;
  }
  std::string declaration() const {
    return fmt::format(".reg .{} {}; ", bits() == 1 ? "pred" : fmt::format("b{}", bits()), name());
  }
};

Register registerNamed(const std::string& name) {
  const size_t separator = name.find('_');
  return {name.substr(1, separator - 1), static_cast<unsigned>(std::stoi(name.substr(separator + 1)))};
}

std::set<Register> registersOf(const std::string& form) {
  std::set<Register> registers;
  for (size_t start = form.find('%'); start != std::string::npos; start = form.find('%', start + 1)) {
    size_t end = start + 1;
    while (std::isalnum(form[end]) != 0) ++end;
    if (form[end] == '_' && std::isdigit(form[end + 1]) != 0) registers.insert(registerNamed(form.substr(start, 24)));
  }
  return registers;
}

std::string loadInput(const Register& input, size_t column) {
  const size_t offset = column * kColumnBytes;
  if (input.bits() > 1) return fmt::format("ld.global.b{} {}, [%in+{}]; ", input.bits(), input.name(), offset);
  return fmt::format("ld.global.b32 %word, [%in+{}]; setp.ne.b32 {}, %word, 0; ", offset, input.name());
}

std::string storeOutput(const Register& output, size_t column) {
  const size_t offset = column * kColumnBytes;
  if (output.bits() > 1) return fmt::format("st.global.b{} [%out+{}], {}; ", output.bits(), offset, output.name());
  return fmt::format("selp.b32 %word, 1, 0, {}; st.global.b32 [%out+{}], %word; ", output.name(), offset);
}

}  // namespace

const std::vector<uint64_t>& inputColumn(const std::string& name) {
  static std::map<std::string, std::vector<uint64_t>> columns;
  std::vector<uint64_t>& column = columns[name];
  const Register input = registerNamed(name);
  while (column.size() < kCases) column.push_back(inputValue(input.kind, input.position, column.size()));
  return column;
}

std::string expandRanges(const std::string& form) {
  const size_t dots = form.find("..");
  if (dots == std::string::npos) return form;
  Register next = registerNamed(form.substr(form.rfind('%', dots)));
  size_t digits = 0;
  const unsigned last = std::stoi(form.substr(dots + 2), &digits);
  std::string expanded = form.substr(0, dots);
  while (++next.position <= last) expanded += ", " + next.name();
  return expanded + expandRanges(form.substr(dots + 2 + digits));
}

Batch makeBatch(std::span<const std::string> forms) {
  Batch batch{.ptx = fmt::format(kPrologue, 64 * kCases, kKernelName, 64 * kThreadsPerBlock, kThreadsPerBlock),
              .firstOutputs = {0}};
  size_t line = std::ranges::count(batch.ptx, '\n');
  for (const std::string& shortForm : forms) {
    const std::string form = expandRanges(shortForm);
    std::string declarations, stores;
    size_t column = batch.firstOutputs.back();
    for (const Register& used : registersOf(form)) {
      if (used.isOutput()) stores += storeOutput(used, column++);
      if (!used.isInput()) {
        declarations += used.declaration();
      } else if (std::ranges::count(batch.inputNames, used.name()) == 0) {
        batch.ptx += used.declaration() + loadInput(used, batch.inputNames.size());
        batch.inputNames.push_back(used.name());
      }
    }
    batch.ptx += fmt::format("{{ {}{}; {}}}\n", declarations, form, stores);
    batch.firstLines.push_back(++line);
    batch.firstOutputs.push_back(column);
  }
  batch.ptx += "ret;\n}\n";
  return batch;
}

bool needsUnboundedStack(std::string_view ptx) { return ptx.find("alloca.") != std::string_view::npos; }

void runForms(std::span<const std::string> forms, const Runner& run,
              const std::function<void(size_t, std::span<const uint64_t>)>& take) {
  for (size_t first = 0, end = 0; first < forms.size(); first = end) {
    const auto joins = [&](size_t form) {
      return needsUnboundedStack(forms[form]) == needsUnboundedStack(forms[first]);
    };
    while (end < forms.size() && end - first < kFormsPerBatch && joins(end)) ++end;
    const Batch batch = makeBatch(forms.subspan(first, end - first));
    std::vector<uint64_t> inputs, outputs(batch.firstOutputs.back() * kCases);
    for (const std::string& name : batch.inputNames) {
      const std::vector<uint64_t>& column = inputColumn(name);
      inputs.insert(inputs.end(), column.begin(), column.end());
    }
    run(batch.ptx, inputs, outputs);
    for (size_t i = 0; i < batch.firstLines.size(); ++i) {
      const size_t begin = batch.firstOutputs[i] * kCases, end = batch.firstOutputs[i + 1] * kCases;
      take(first + i, std::span(outputs).subspan(begin, end - begin));
    }
  }
}

std::string describeInputs(const std::string& form, size_t index) {
  std::string text;
  for (const Register& used : registersOf(form)) {
    if (used.isInput()) text += fmt::format(" {}={:x}", used.name(), inputColumn(used.name())[index]);
  }
  return text;
}

}  // namespace warpscope::test
