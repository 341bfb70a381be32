#include "sim/analysis/watch/watch_target.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "sim/base/text.hpp"

namespace warpscope {
namespace {

using TypeKind = ptx::SourceType::Kind;

struct NoTarget {
  std::string why;
};

/// Takes an expression's steps, one at a time.
class Walk {
 public:
  Walk(const WatchExpression& watch, const LaunchNames& names) : watch_(watch), names_(names), path_(watch.name) {}

  void startAt(const NamedMemory& variable) {
    type_ = variable.type;
    address_ = variable.address;
    start_ = variable.start;
    end_ = variable.end;
  }
  void startAt(const ptx::SourceType& type, std::span<const std::byte> argument) {
    type_ = &type;
    argument_ = argument;
  }

  WatchLookup finish() {
    try {
      for (const WatchExpression::Step& step : watch_.steps) {
        std::visit([this](const auto& part) { take(part); }, step);
        isGuessed_ |= type_->isGuessed;
      }
      checkEnd();
    } catch (const NoTarget& failure) {
      return failure.why;
    }
    return WatchTarget{address_, type_,
                       windowOf(address_) == Window::Shared ? nullptr : names_.launch.memory.find(address_),
                       isGuessed_};
  }

 private:
  template <typename... Arguments>
  [[noreturn]] static void fail(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    throw NoTarget{fmt::format(format, std::forward<Arguments>(arguments)...)};
  }

  void followPointer() {
    DeviceAddress pointer = 0;
    if (!argument_.empty()) {
      if (address_ + sizeof pointer <= argument_.size()) std::memcpy(&pointer, &argument_[address_], sizeof pointer);
    } else if (!names_.launch.memory.read(std::as_writable_bytes(std::span(&pointer, 1)), address_)) {
      fail("`{}` is a pointer that has no value when the kernel starts", path_);
    }
    const Memory::Handle allocation = names_.launch.memory.nearest(pointer);
    if (!allocation || allocation->freed)
      fail("`{}` {}", path_, pointer == 0 ? "is null" : "does not point into the device's memory");
    argument_ = {};
    address_ = pointer;
    start_ = allocation->base;
    end_ = allocation->end();
  }

  void take(int64_t index) {
    const ptx::SourceType& whole = *type_;
    if (whole.element == nullptr) {
      fail("`{}` is {}, so it takes no subscript", path_,
           whole.kind == TypeKind::Unknown ? "of a type that its compiler does not tell"
                                           : "of type `" + whole.spelling() + '`');
    }
    if (whole.element->bytes == 0) fail("`{}` is of type `{}`, whose elements have no size", path_, whole.spelling());
    if (whole.holdsAddress()) followPointer();
    const auto step = static_cast<int64_t>(whole.element->bytes);
    const bool isBounded = whole.kind == TypeKind::Array && whole.bytes != 0;
    const int64_t first = isBounded ? 0 : static_cast<int64_t>(start_ - address_) / step;
    const int64_t count = static_cast<int64_t>(isBounded ? whole.bytes : end_ - address_) / step;
    if (index < first || index >= count)
      fail("`{}` has {}, and so no `{}[{}]`", path_, counted(std::max<int64_t>(count, 0), "element"), path_, index);
    address_ += index * step;
    type_ = whole.element;
    path_ += fmt::format("[{}]", index);
  }

  void take(const std::string& name) {
    if (type_->holdsAddress() && !type_->element->members.empty()) take(0);
    const auto member = std::ranges::find(type_->members, name, &ptx::SourceType::Member::name);
    if (member != type_->members.end()) {
      address_ += member->offset;
      type_ = member->type;
      path_ += '.' + name;
    } else if (type_->kind == TypeKind::Unknown || isGuessed_) {
      fail("the members of `{}` are not known: only warpscope's own compiler tells them", path_);
    } else if (type_->members.empty()) {
      fail("`{}` is of type `{}`, which has no members", path_, type_->spelling());
    } else {
      fail("`{}` has no member `{}`, but {}", path_, name, memberList());
    }
  }

  std::string memberList() const {
    std::vector<std::string_view> names(type_->members.size());
    std::ranges::transform(type_->members, names.begin(), &ptx::SourceType::Member::name);
    return fmt::format("`{}`", fmt::join(names, "`, `"));
  }

  void checkEnd() const {
    const bool isTooLarge = type_->bytes == 0 || type_->bytes > KnownBytes::kMost;
    if (type_->element != nullptr && (isTooLarge || !argument_.empty()))
      fail("`{0}` is of type `{1}`: watch one element, such as `{0}[0]`", path_, type_->spelling());
    if (!argument_.empty())
      fail("`{}` is an argument, of which each thread has its own copy: the page's stepper shows it", path_);
    if (isTooLarge) fail("`{}` has more than {} bytes: watch a member, of {}", path_, KnownBytes::kMost, memberList());
    if (address_ < start_ || address_ + type_->bytes > end_) fail("`{}` lies outside its array", path_);
  }

  const WatchExpression& watch_;
  const LaunchNames& names_;
  std::string path_;
  const ptx::SourceType* type_ = nullptr;
  std::span<const std::byte> argument_;  ///< While the place is in one. `address_` then counts from its start.
  DeviceAddress address_ = 0, start_ = 0, end_ = 0;
  bool isGuessed_ = false;
};

bool isSharedByThreads(const NamedMemory& memory) {
  return !memory.isPointer && windowOf(memory.address) != Window::Local;
}

}  // namespace

std::optional<WatchLookup> lookUp(const WatchExpression& watch, const LaunchNames& names) {
  Walk walk(watch, names);
  for (const ptx::Home& home : names.variables.homes) {
    const ptx::SourceVariable& variable = names.variables.variables[home.variable];
    if (variable.name != watch.name || names.argumentAt(home).empty()) continue;
    walk.startAt(*variable.type, names.argumentAt(home));
    return walk.finish();
  }
  // The kernel's own arrays hide the module's.
  const NamedMemory* found = nullptr;
  for (const NamedMemory& memory : names.memories) {
    if (memory.name == watch.name && isSharedByThreads(memory) &&
        (found == nullptr || windowOf(memory.address) == Window::Shared))
      found = &memory;
  }
  if (found == nullptr) return std::nullopt;
  walk.startAt(*found);
  return walk.finish();
}

WatchLookup lookUpFrom(const WatchExpression& watch, DeviceAddress pointer, const ptx::SourceType& element,
                       const LaunchNames& names) {
  const ptx::SourceType type{.kind = TypeKind::Pointer, .bytes = sizeof pointer, .element = &element};
  Walk walk(watch, names);
  walk.startAt(type, std::as_bytes(std::span(&pointer, 1)));
  return walk.finish();
}

std::vector<std::string> watchableNames(const LaunchNames& names) {
  std::vector<std::string> found;
  for (const NamedMemory& memory : names.memories) {
    const bool isUsers =
        !memory.name.empty() && memory.name[0] != '_' && memory.name[0] != '$' && memory.name[0] != '%';
    if (isUsers && (memory.isPointer || isSharedByThreads(memory))) found.push_back(memory.name);
  }
  return found;
}

}  // namespace warpscope
