#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "sim/base/text.hpp"
#include "validate/buffers.hpp"
#include "validate/comparison.hpp"

namespace warpscope::validation {
namespace {

std::string shapeOf(const RecordedLaunch& launch) {
  const auto text = [](const RecordedLaunch::Shape& shape) {
    std::string all = std::to_string(shape[0]);
    if (shape[1] > 1 || shape[2] > 1) all += fmt::format("x{}", shape[1]);
    return shape[2] > 1 ? fmt::format("{}x{}", all, shape[2]) : all;
  };
  return fmt::format("<<<{}, {}>>>", text(launch.grid), text(launch.block));
}

/// The last word of a parameter in the kernel's definition. Empty if the sources do not show it.
std::string parameterName(const Report& report, const std::string& kernel, uint64_t index) {
  constexpr uint32_t kMostLines = 8;
  const auto found =
      std::ranges::find(report.kernels, kernelKey(kernel), [](auto& one) { return kernelKey(one.kernel); });
  if (found == report.kernels.end()) return {};
  const SourceLocation where = report.locate(*found);
  std::string text;
  for (uint32_t i = 0; i < kMostLines; ++i) text.append(report.sourceLine(where.file, where.line + i)).append(" ");
  const std::string name = shortKernelName(kernel);
  size_t start = text.find(name.substr(0, name.find('<')) + '(');
  if (start == std::string::npos) return {};
  const std::string list = text.substr(start, text.find(')', start) - start) + ',';
  if (list.find_first_of("</") != std::string::npos) return {};
  size_t end = 0;
  for (uint64_t i = 0; i <= index && end != std::string::npos; ++i) end = list.find(',', (start = end) + 1);
  if (end == std::string::npos) return {};
  const auto isWordPart = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  while (end > start && !isWordPart(list[end - 1])) --end;
  for (start = end; start > 0 && isWordPart(list[start - 1]);) --start;
  return list.substr(start, end - start);
}

void addOnce(std::vector<std::string>& remarks, const std::string& remark) {
  if (std::ranges::count(remarks, remark) == 0) remarks.push_back(remark);
}

class LaunchComparer {
 public:
  LaunchComparer(Comparison& comparison, Validation& validation)
      : comparison_(comparison),
        validation_(validation),
        real_(comparison.recording.launches),
        simulated_(comparison.simulated.trace.launches) {
    // A buffer that one kernel reaches through a struct may be a plain argument of another.
    for (const auto* launches : {&real_, &simulated_}) {
      for (const RecordedLaunch& launch : *launches) {
        for (const RecordedBuffer& buffer : launch.buffers) {
          if (!buffer.type.empty()) types_.try_emplace(buffer.id, buffer.type);
        }
      }
    }
  }

  void compareAll() {
    const size_t common = std::min(real_.size(), simulated_.size());
    for (index_ = 0; index_ < common && kernelKey(real().kernel) == kernelKey(simulated().kernel); ++index_) {
      compareLaunch();
    }
    accountForTheRest();
  }

 private:
  const RecordedLaunch& real() const { return real_[index_]; }
  const RecordedLaunch& simulated() const { return simulated_[index_]; }

  void add(Check check) {
    check.launch = index_;
    check.kernel = real().kernel;
    if (const Finding* error = check.verdict == Verdict::Differs ? comparison_.errorUpTo(index_) : nullptr) {
      check.detail += fmt::format("; the simulator found an error by then: {}", nameOf(error->kind));
    }
    validation_.checks.push_back(std::move(check));
  }

  void compareLaunch() {
    if (!real().code.empty() && !simulated().code.empty() && real().code != simulated().code) {
      addOnce(validation_.caveats, "the source of the OpenCL kernels has changed since the recording");
    }
    if (real().fault != simulated().fault) {
      const auto outcome = [](const RecordedLaunch& launch) {
        return launch.fault.empty() ? "no fault" : launch.fault;
      };
      add({Aspect::Launches, Verdict::Differs,
           fmt::format("{} in the simulator and {} on the device", outcome(simulated()), outcome(real()))});
    } else if (real().grid != simulated().grid || real().block != simulated().block) {
      // A program may size its launches by the device that it finds.
      add({Aspect::Launches,
           validation_.device.name == comparison_.card.productName ? Verdict::Differs : Verdict::NotCompared,
           fmt::format("it is {} in the simulator and {} on the device", shapeOf(simulated()), shapeOf(real()))});
    } else {
      add({Aspect::Launches, Verdict::Identical});
    }
    if (!real().fault.empty() || !simulated().fault.empty()) {
      return add({Aspect::Buffers, Verdict::NotCompared, "the launch faulted"});
    }
    for (const RecordedBuffer& buffer : real().buffers) {
      if (simulated().buffer(buffer.id) != nullptr) continue;
      add({.aspect = Aspect::Buffers,
           .detail = "the simulator's run has no such buffer",
           .subject = subjectOf(buffer)});
    }
    for (const RecordedBuffer& buffer : simulated().buffers) {
      Check check = compare(buffer);
      check.subject = subjectOf(buffer);
      add(std::move(check));
    }
  }

  Check compare(const RecordedBuffer& buffer) {
    const RecordedBuffer* other = real().buffer(buffer.id);
    if (other != nullptr ? other->bytes != buffer.bytes : !buffer.before) {
      return {Aspect::Buffers, Verdict::NotCompared, "it has another size on the device"};
    }
    const BufferContent& device = other != nullptr ? other->after : *buffer.before;
    if (device.data.size() != buffer.after.data.size()) {
      return {Aspect::Buffers, Verdict::NotCompared, "the two sides kept different samples of it"};
    }
    const auto otherOrders = [&] {
      std::vector<const BufferContent*> contents;
      for (const SimulatedRun& run : comparison_.otherOrders(index_)) {
        if (index_ >= run.trace.launches.size()) continue;
        const RecordedBuffer* same = run.trace.launches[index_].buffer(buffer.id);
        const BufferContent* content = same != nullptr ? &same->after : buffer.before ? &*buffer.before : nullptr;
        if (content != nullptr && content->data.size() == device.data.size()) contents.push_back(content);
      }
      return contents;
    };
    const ElementType type = elementTypeOf(buffer.argument ? buffer.type : types_[buffer.id], device.data);
    Check check = compareBuffer({buffer.after, device, buffer.bytes, type, otherOrders}, comparison_.tolerance);
    if (type.guessed &&
        (check.verdict == Verdict::WithinTolerance || check.verdict == Verdict::SampleWithinTolerance)) {
      addOnce(validation_.notes, fmt::format("the type of {} is not known, so what looks like a {} has the tolerance",
                                             subjectOf(buffer), type.bytes == 8 ? "double" : "float"));
    }
    if (other == nullptr) check.detail += "; the device left this buffer as it was";
    return check;
  }

  std::string subjectOf(const RecordedBuffer& buffer) const {
    if (!buffer.argument) return buffer.id.starts_with('#') ? "allocation " + buffer.id : '`' + buffer.id + '`';
    const std::string name = buffer.name.empty()
                                 ? parameterName(comparison_.simulated.report, real().kernel, *buffer.argument)
                                 : buffer.name;
    return name.empty() ? fmt::format("argument {}", *buffer.argument + 1) : '`' + name + '`';
  }

  void accountForTheRest() {
    const auto kernelAt = [&](const std::vector<RecordedLaunch>& launches) {
      return index_ < launches.size() ? '`' + shortKernelName(launches[index_].kernel) + '`' : "no further launch";
    };
    const auto leaveOut = [&](Aspect aspect, size_t count, std::string_view which) {
      validation_.checks.push_back(
          {aspect, Verdict::NotCompared, fmt::format("{} {}", counted(count, "launch", "launches"), which)});
    };
    const size_t most = std::max(real_.size(), simulated_.size());
    if (index_ == real_.size() && !comparison_.recording.damage.empty()) {
      leaveOut(Aspect::Buffers, most - index_, "past the recording's end");
    } else if (index_ < most) {
      validation_.checks.push_back(
          {Aspect::Launches, Verdict::Differs,
           fmt::format("{} in the simulator and {} on the device", kernelAt(simulated_), kernelAt(real_)), index_});
      leaveOut(Aspect::Buffers, most - index_, "from where the two sides part");
    }
    const size_t reported = comparison_.simulated.report.launches.size();
    const bool hasGraph = std::ranges::count(simulated_, recorder::kGraphLaunch, &RecordedLaunch::kernel) > 0;
    if (reported > simulated_.size() && !hasGraph) {
      leaveOut(Aspect::Launches, reported - simulated_.size(), "that the recorder does not see");
    }
  }

  Comparison& comparison_;
  Validation& validation_;
  const std::vector<RecordedLaunch>&real_, &simulated_;
  std::map<std::string, std::string> types_;
  size_t index_ = 0;
};

}  // namespace

void compareLaunches(Comparison& comparison, Validation& validation) {
  LaunchComparer(comparison, validation).compareAll();
}

}  // namespace warpscope::validation
