#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <sstream>
#include <utility>

#include "report/early_reports.hpp"
#include "report/json.hpp"
#include "report/json_fields.hpp"
#include "sim/base/error.hpp"
#include "sim/base/input_file.hpp"
#include "sim/report/names.hpp"

namespace warpscope {
namespace {

using Json = nlohmann::json;

constexpr size_t kMaxReportBytes = size_t{2} << 30;
constexpr int kMaxDepth = 64;

/// A value of the wrong shape. Each level that it passes on its way out adds its own name to the front.
struct Mismatch {
  std::string path, problem;
};

void expect(bool holds, const char* what) {
  if (!holds) throw Mismatch{{}, fmt::format("should be {}", what)};
}

template <typename T>
void read(const Json& json, T& value);

template <typename T, typename Step>
void readAt(const Json& json, T& value, const Step& step) {
  try {
    read(json, value);
  } catch (Mismatch& mismatch) {
    mismatch.path.insert(0, fmt::format(fmt::runtime(std::is_integral_v<Step> ? "[{}]" : ".{}"), step));
    throw;
  }
}

/// Fields that it does not know are skipped, so a later warpscope may add some without changing the format.
struct ObjectReader {
  const Json& object;

  void field(std::string_view name, auto& member) const {
    if (const auto found = object.find(name); found != object.end()) readAt(*found, member, name);
  }
  void required(std::string_view name, auto& member) const {
    if (!object.contains(name)) throw Mismatch{fmt::format(".{}", name), "is missing"};
    field(name, member);
  }
  void sparse(std::string_view name, auto& member) const { field(name, member); }
  void lineCounters(std::string_view name, Counters& counters) const { field(name, counters); }
  void derived(std::string_view /*name*/, const auto& /*value*/) const {}
};

template <typename Enum>
Enum enumNamed(const std::string& name) {
  if constexpr (std::is_same_v<Enum, FindingKind>) {
    if (const auto kind = findingKindNamed(name)) return *kind;
  } else {
    const auto names = namesOf(Enum());
    if (const auto at = std::ranges::find(names, name); at != names.end()) return static_cast<Enum>(at - names.begin());
  }
  throw Mismatch{{}, fmt::format("is \"{}\", which this version of warpscope does not know", name)};
}

template <typename T>
void read(const Json& json, T& value) {
  if constexpr (std::is_same_v<T, std::string>) {
    expect(json.is_string(), "a string");
    value = json.get<T>();
  } else if constexpr (std::is_same_v<T, bool>) {
    expect(json.is_boolean(), "true or false");
    value = json.get<T>();
  } else if constexpr (std::is_unsigned_v<T>) {
    expect(json.is_number_unsigned() && std::in_range<T>(json.get<uint64_t>()), "a count");
    value = json.get<T>();
  } else if constexpr (std::is_arithmetic_v<T>) {
    expect(json.is_number() && std::abs(json.get<double>()) < 1e17, "a number");
    value = json.get<T>();
  } else if constexpr (std::is_enum_v<T>) {
    expect(json.is_string(), "a string");
    value = enumNamed<T>(json.get<std::string>());
  } else if constexpr (std::is_same_v<T, Dim3>) {
    std::array<uint32_t, 3> extents{};
    read(json, extents);
    value = {extents[0], extents[1], extents[2]};
  } else if constexpr (requires { value.has_value(); }) {
    read(json, value.emplace());
  } else if constexpr (requires { typename T::mapped_type; }) {
    expect(json.is_object(), "an object");
    for (auto item = json.begin(); item != json.end(); ++item) readAt(*item, value[item.key()], item.key());
  } else if constexpr (requires { value.begin(); }) {
    expect(json.is_array(), "a list");
    if constexpr (requires { value.resize(0); }) value.resize(json.size());
    expect(json.size() == value.size(), "a list of another length");
    for (size_t i = 0; i < value.size(); ++i) readAt(json[i], value[i], i);
  } else if constexpr (requires { json::columns(value); }) {
    const auto row = json::columns(value);
    expect(json.is_array() && json.size() >= std::tuple_size_v<decltype(row)>, "a longer list");
    size_t i = 0;
    std::apply([&](auto&... column) { ((readAt(json[i], column, i), ++i), ...); }, row);
  } else {
    expect(json.is_object(), "an object");
    const ObjectReader reader{json};
    json::fields(reader, value);
  }
}

void checkFormat(const Json& format, const std::string& origin) {
  if (!format.is_number_unsigned() || format == 0) {
    throw InputError(fmt::format("{} is not a warpscope report: its \"format\" is not a version number", origin));
  }
  if (format.get<uint64_t>() > kReportFormat) {
    throw InputError(fmt::format("{} has report format {}, and this warpscope reads up to format {}: use a newer one",
                                 origin, format.get<uint64_t>(), kReportFormat));
  }
}

/// Parses the text, but takes each launch out of the tree as soon as it is whole, which keeps the tree small.
/// A launch of the wrong shape is only noted, to be reported once the format is known to be ours.
Json parseTakingLaunches(std::istream& text, const std::string& origin, std::vector<LaunchReport>& launches,
                         std::optional<Mismatch>& firstMismatch) {
  bool inLaunches = false;
  return Json::parse(text, [&](int depth, Json::parse_event_t event, Json& parsed) {
    if (depth > kMaxDepth) throw InputError(fmt::format("{} is not a warpscope report: it nests too deeply", origin));
    if (depth == 0 && event == Json::parse_event_t::array_start) {
      throw InputError(fmt::format("{} is not a warpscope report: it is a list", origin));
    }
    if (depth == 1 && event == Json::parse_event_t::key) inLaunches = parsed == "launches";
    if (!inLaunches || depth != 2 || event != Json::parse_event_t::object_end) return true;
    try {
      const size_t index = launches.size();
      readAt(parsed, launches.emplace_back(), index);
    } catch (const Mismatch& mismatch) {
      if (!firstMismatch) firstMismatch = Mismatch{".launches" + mismatch.path, mismatch.problem};
    }
    return false;
  });
}

void addUpKernels(Report& report) {
  std::map<KernelKey, size_t> indexOf;
  for (const LaunchReport& launch : report.launches) {
    const auto [entry, isNew] = indexOf.try_emplace(kernelKeyOf(launch), report.kernels.size());
    if (isNew) report.kernels.emplace_back();
    report.kernels[entry->second].add(launch);
  }
}

/// Stops at the first byte that cannot be JSON, so a huge file of something else is not read.
Report readReport(std::istream& json, const std::string& origin) {
  if (json.rdbuf()->sgetc() == EOF) throw InputError(origin + " is empty");
  try {
    std::vector<LaunchReport> launches;
    std::optional<Mismatch> mismatch;
    const Json tree = parseTakingLaunches(json, origin, launches, mismatch);
    if (!tree.is_object() || !tree.contains("format")) {
      throw InputError(fmt::format("{} is not a warpscope report: it has no \"format\" field", origin));
    }
    checkFormat(tree["format"], origin);
    if (mismatch) throw Mismatch(*mismatch);
    Report report;
    read(tree, report);
    report.launches = std::move(launches);
    if (report.kernels.empty()) addUpKernels(report);
    if (!tree.contains("language")) completeEarlyReport(report);
    std::ranges::sort(report.libraryFiles);
    for (size_t i = 0; i < report.listings.size(); ++i) {
      if (!report.listings[i].isConsistent()) throw Mismatch{fmt::format(".listings[{}]", i), "points outside itself"};
    }
    return report;
  } catch (const Mismatch& mismatch) {
    throw InputError(fmt::format("{} is not a valid report: {} {}", origin, mismatch.path.substr(1), mismatch.problem));
  } catch (const Json::parse_error& error) {
    if (json.eof()) throw InputError(origin + " is cut short: its JSON never ends");
    throw InputError(fmt::format("{} is not a warpscope report: it is not valid JSON at byte {}", origin, error.byte));
  } catch (const Json::exception& error) {
    throw InputError(fmt::format("{} is not a valid report: {}", origin, error.what()));
  }
}

}  // namespace

Report parseReport(std::string_view json, const std::string& origin) {
  std::istringstream stream{std::string(json)};
  return readReport(stream, origin);
}

Report loadReport(const std::string& path) {
  InputFile file(path, kMaxReportBytes);
  std::istream stream(&file);
  return readReport(stream, path);
}

}  // namespace warpscope
