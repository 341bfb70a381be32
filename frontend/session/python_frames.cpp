#include "frontend/session/python_frames.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <mutex>
#include <utility>

#include "frontend/session/host_lines.hpp"

namespace warpscope {
namespace {

template <typename Function>
Function* inProcess(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
}

/// The part of the C API of Python 3.9 and later that is needed, if this process is an interpreter.
struct Python {
  using Object = void*;

  int (*isInitialized)() = inProcess<int()>("Py_IsInitialized");
  void* (*threadState)() = inProcess<void*()>("PyGILState_GetThisThreadState");
  int (*lock)() = inProcess<int()>("PyGILState_Ensure");
  void (*unlock)(int) = inProcess<void(int)>("PyGILState_Release");
  Object (*topFrame)(void*) = inProcess<Object(void*)>("PyThreadState_GetFrame");
  Object (*callerOf)(Object) = inProcess<Object(Object)>("PyFrame_GetBack");
  Object (*codeOf)(Object) = inProcess<Object(Object)>("PyFrame_GetCode");
  int (*lineOf)(Object) = inProcess<int(Object)>("PyFrame_GetLineNumber");
  Object (*attribute)(Object, const char*) = inProcess<Object(Object, const char*)>("PyObject_GetAttrString");
  const char* (*utf8Of)(Object) = inProcess<const char*(Object)>("PyUnicode_AsUTF8");
  void (*release)(Object) = inProcess<void(Object)>("Py_DecRef");
  void (*takeError)(Object*, Object*, Object*) = inProcess<void(Object*, Object*, Object*)>("PyErr_Fetch");
  void (*restoreError)(Object, Object, Object) = inProcess<void(Object, Object, Object)>("PyErr_Restore");

  bool runsThisThread() const { return callerOf != nullptr && isInitialized() != 0 && threadState() != nullptr; }

  std::string fileOf(Object frame) const {
    const Object code = codeOf(frame), name = attribute(code, "co_filename");
    const char* text = name != nullptr ? utf8Of(name) : nullptr;
    std::string file = text != nullptr ? text : "";
    release(name);
    release(code);
    return file;
  }
};

bool isUsersScript(std::string_view file) {
  constexpr std::string_view kPackageFolders[] = {"/site-packages/", "/dist-packages/", "/lib/python3",
                                                  "/warpscope/python/"};
  return !file.empty() && !file.starts_with('<') &&
         std::ranges::none_of(kPackageFolders, [&](std::string_view folder) { return file.find(folder) != file.npos; });
}

std::mutex pythonFilesMutex;
std::set<std::string> pythonFiles;

}  // namespace

HostSite pythonSiteOr(HostSite otherwise) {
  static const Python python;
  if (!python.runsThisThread()) return otherwise;
  const int earlier = python.lock();
  // An array may be freed while an exception is on its way.
  Python::Object type = nullptr, value = nullptr, traceback = nullptr;
  python.takeError(&type, &value, &traceback);
  HostSite site = nullptr;
  for (Python::Object frame = python.topFrame(python.threadState()); frame != nullptr;) {
    if (std::string file = python.fileOf(frame); isUsersScript(file)) {
      if (site == nullptr) site = siteAt({file, static_cast<uint32_t>(std::max(python.lineOf(frame), 0))});
      const std::lock_guard lock(pythonFilesMutex);
      pythonFiles.insert(std::move(file));
    }
    python.release(std::exchange(frame, python.callerOf(frame)));
  }
  python.restoreError(type, value, traceback);
  python.unlock(earlier);
  return site != nullptr ? site : otherwise;
}

bool isPythonProcess() { return Python().isInitialized != nullptr; }

std::set<std::string> pythonFilesSeen() {
  const std::lock_guard lock(pythonFilesMutex);
  return pythonFiles;
}

}  // namespace warpscope
