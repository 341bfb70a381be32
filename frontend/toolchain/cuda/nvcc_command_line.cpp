#include "frontend/toolchain/cuda/nvcc_command_line.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <deque>

#include "frontend/system/files.hpp"
#include "frontend/system/process.hpp"
#include "sim/base/error.hpp"

namespace warpscope {
namespace {

using Goal = NvccCommandLine::Goal;
using Line = NvccCommandLine&;
using Text = const std::string&;

/// Splits at any of `separators` that is neither in quotes nor behind a backslash, and drops those marks.
Words split(std::string_view text, std::string_view separators) {
  Words words(1);
  bool quoted = false;
  for (size_t i = 0; i < text.size(); ++i) {
    // The commas of -Wl,-rpath,FOLDER belong to it.
    const bool isLinkerComma = text[i] == ',' && (words.back() == "-Wl" || words.back().starts_with("-Wl,"));
    if (separators.find(text[i]) != std::string_view::npos && !quoted && !isLinkerComma) {
      words.emplace_back();
    } else if (text[i] == '"') {
      quoted = !quoted;
    } else {
      words.back() += text[i] == '\\' && i + 1 < text.size() ? text[++i] : text[i];
    }
  }
  std::erase(words, "");
  return words;
}

constexpr std::string_view kBlanks = " \t\r\n";

unsigned parseNumber(std::string_view text) {
  unsigned number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end()) throw InputError(fmt::format("'{}' is not a number", text));
  return number;
}

bool parseBool(Text text) {
  if (text == "true" || text == "1") return true;
  if (text == "false" || text == "0") return false;
  throw InputError(fmt::format("'{}' is neither true nor false", text));
}

void addArchitecture(Line line, Text name) {
  if (name == "native" || name == "all" || name == "all-major") return;
  const size_t digits = name.find('_') + 1, end = name.find_first_not_of("0123456789", digits);
  const bool hasPrefix = name.starts_with("sm_") || name.starts_with("compute_") || name.starts_with("lto_");
  if (!hasPrefix || name.substr(digits, end - digits).size() < 2) {
    throw InputError(fmt::format("'{}' is not an architecture such as sm_70", name));
  }
  const unsigned number = parseNumber(name.substr(digits, end - digits));
  line.options.hopperFeatures |= name.ends_with("_90a");
  line.options.oldestArchitecture =
      line.options.oldestArchitecture == 0 ? number : std::min(line.options.oldestArchitecture, number);
  line.newestArchitecture = std::max(line.newestArchitecture, number);
  // A card takes the newest code that it can run.
  line.options.architecture = std::min(line.newestArchitecture, kNewestArchitecture);
}

void addGeneratedCode(Line line, Text value) {
  for (const std::string& part : split(value, ",")) {
    if (part.starts_with("arch=")) return addArchitecture(line, part.substr(5));
  }
  throw InputError(fmt::format("'{}' is not of the form arch=compute_70,code=sm_70", value));
}

void setLanguage(Line line, Text name) {
  line.forcedLanguage = languageOf("." + name);
  if (!line.forcedLanguage) throw InputError(fmt::format("'{}' is not one of c, c++ and cu", name));
}

void setStandard(Line line, Text name) {
  if (!name.starts_with('c') && !name.starts_with("gnu")) throw InputError(fmt::format("'{}' is no standard", name));
  line.options.standard = name;
}

/// `-DA,B=1` defines two macros, and `-DSHAPE=4,4` one.
void addMacros(Line line, const char* flag, Text value) {
  const Words parts = split(value, ",");
  const auto isMacro = [](Text part) {
    return std::isalpha(static_cast<unsigned char>(part[0])) != 0 || part[0] == '_';
  };
  const bool isList = value.find_first_of("\"'(<{\\") == std::string::npos && std::ranges::all_of(parts, isMacro);
  for (const std::string& macro : isList ? parts : Words{value}) line.options.macros.push_back(flag + macro);
}

Words paths(Text value) { return fileExists(value) ? Words{value} : split(value, ","); }

void addLinkFlags(Line line, const char* flag, const Words& values) {
  for (const std::string& value : values) line.inputs.push_back(flag + value);
}

void addHostFlag(Line line, Text flag) {
  if (flag.starts_with("-std=") && line.options.standard.empty()) line.options.standard = flag.substr(5);
  const bool isForLinker = flag.starts_with("-Wl,") || flag.starts_with("-l") || flag.starts_with("-L");
  if (!flag.starts_with("-std=")) (isForLinker ? line.inputs : line.options.hostFlags).push_back(flag);
}

void addHostFlags(Line line, Text value) {
  for (const std::string& flag : split(value, ", \t\n")) addHostFlag(line, flag);
}

void addLinkerOptions(Line line, Text value) {
  const bool isOnePath = value.starts_with('/') && fileExists(value);
  addLinkFlags(line, "-Wl,", isOnePath ? Words{value} : split(value, ", "));
}

void addPtxasOptions(Line line, Text value) {
  for (const std::string& flag : split(value, ", ")) {
    line.wantsResourceUsage |= flag == "-v" || flag == "--verbose";
    if (flag.find("maxrregcount=") != std::string::npos)
      line.options.maxRegisters = parseNumber(flag.substr(flag.find('=') + 1));
  }
}

void useFastMath(Line line, Text /*value*/) {
  line.options.fastMath = line.options.flushDenormals = true;
  line.options.preciseDivision = line.options.preciseSquareRoot = false;
}

void setHostCompiler(Line line, Text value) {
  const std::string path = split(value, "").empty() ? value : split(value, "")[0];
  line.options.hostCompiler = findProgram(path + "/g++").value_or(path);
}

void setDefaultStream(Line line, Text kind) {
  if (kind != "per-thread" && kind != "legacy" && kind != "null")
    throw InputError(fmt::format("'{}' is not one of per-thread, legacy and null", kind));
  line.options.perThreadDefaultStream = kind == "per-thread";
}

void requireWidth(Line /*line*/, Text bits) {
  if (bits != "64") throw InputError("only 64-bit programs are supported");
}

template <Goal Chosen>
void aim(Line line, Text /*value*/) {
  line.goal = Chosen;
}

/// The simulator runs PTX only, so that is what these files hold. The driver API loads them all the same.
void aimAtImage(Line line, const char* extension) {
  line.goal = Goal::Ptx;
  line.ptxExtension = extension;
}

void ignore(Line /*line*/, Text /*value*/) {}

void refuse(Line /*line*/, Text /*value*/) { throw InputError("warpscope does not have this option of nvcc's"); }

enum class Value { None, Required };

struct Flag {
  std::string_view
      names;  ///< Between spaces. Each may follow one hyphen or two; a one-letter name may touch its value.
  Value value;
  void (*apply)(Line, Text);
};

constexpr Flag kFlags[] = {
    // What to make
    {"c compile", Value::None, aim<Goal::Objects>},
    {"dc device-c", Value::None, [](Line line, Text) { line.goal = Goal::Objects, line.options.relocatable = true; }},
    {"dw device-w", Value::None, aim<Goal::Objects>},
    {"dlink device-link", Value::None, aim<Goal::DeviceLink>},
    {"link", Value::None, aim<Goal::Program>},
    {"lib", Value::None, aim<Goal::Archive>},
    {"ptx", Value::None, aim<Goal::Ptx>},
    {"cubin", Value::None, [](Line line, Text) { aimAtImage(line, "cubin"); }},
    {"fatbin", Value::None, [](Line line, Text) { aimAtImage(line, "fatbin"); }},
    {"E preprocess", Value::None, aim<Goal::Preprocess>},
    {"cuda", Value::None, aim<Goal::PreprocessToFile>},
    {"V version", Value::None, aim<Goal::Version>},
    {"h help", Value::None, aim<Goal::Help>},
    {"arch-ls list-gpu-arch", Value::None, aim<Goal::Architectures>},
    {"shared", Value::None, [](Line line, Text) { line.inputs.emplace_back("-shared"); }},
    {"run", Value::None, [](Line line, Text) { line.runs = true; }},
    {"run-args", Value::Required, [](Line line, Text value) { append(line.runArguments, split(value, ", ")); }},
    {"o output-file", Value::Required, [](Line line, Text value) { line.output = value; }},
    {"odir output-directory", Value::Required, [](Line line, Text value) { line.outputFolder = value; }},
    {"v verbose", Value::None, [](Line line, Text) { line.verbose = true; }},
    {"compiler", Value::Required, [](Line line, Text value) { line.options.compiler = parseCudaCompiler(value); }},

    // Dependency rules
    {"M generate-dependencies", Value::None, aim<Goal::Dependencies>},
    {"MM generate-nonsystem-dependencies", Value::None,
     [](Line line, Text) { line.goal = Goal::Dependencies, line.dependencies.systemHeaders = false; }},
    {"MD generate-dependencies-with-compile", Value::None, [](Line line, Text) { line.dependencies.alongside = true; }},
    {"MMD generate-nonsystem-dependencies-with-compile", Value::None,
     [](Line line, Text) { line.dependencies.alongside = true, line.dependencies.systemHeaders = false; }},
    {"MP generate-dependency-targets", Value::None, [](Line line, Text) { line.dependencies.phonyHeaders = true; }},
    {"MF dependency-output", Value::Required, [](Line line, Text value) { line.dependencies.file = value; }},
    {"MT dependency-target-name", Value::Required, [](Line line, Text value) { line.dependencies.target = value; }},

    // The language
    {"x", Value::Required, setLanguage},
    {"std", Value::Required, setStandard},
    {"D define-macro", Value::Required, [](Line line, Text value) { addMacros(line, "-D", value); }},
    {"U undefine-macro", Value::Required, [](Line line, Text value) { addMacros(line, "-U", value); }},
    {"I include-path", Value::Required,
     [](Line line, Text value) { append(line.options.includeFolders, paths(value)); }},
    {"isystem system-include", Value::Required,
     [](Line line, Text value) { append(line.options.systemIncludeFolders, paths(value)); }},
    {"include pre-include", Value::Required,
     [](Line line, Text value) { append(line.options.forcedIncludes, paths(value)); }},
    {"default-stream", Value::Required, setDefaultStream},

    // Host code
    {"O optimize", Value::Required, [](Line line, Text level) { addHostFlag(line, "-O" + level); }},
    {"pg profile", Value::None, [](Line line, Text) { addHostFlag(line, "-pg"); }},
    {"w disable-warnings", Value::None,
     [](Line line, Text) { addHostFlag(line, "-w"), line.quietAboutArchitecture = true; }},
    {"noeh no-exceptions", Value::None, [](Line line, Text) { addHostFlag(line, "-fno-exceptions"); }},
    {"ftemplate-depth", Value::Required, [](Line line, Text depth) { addHostFlag(line, "-ftemplate-depth=" + depth); }},
    {"m machine", Value::Required, requireWidth},
    {"Xcompiler compiler-options", Value::Required, addHostFlags},
    {"ccbin compiler-bindir", Value::Required, setHostCompiler},
    {"forward-unknown-to-host-compiler forward-unknown-to-host-linker forward-unknown-opts", Value::None,
     [](Line line, Text) { line.forwardsUnknownFlags = true; }},

    // Device code
    {"arch gpu-architecture", Value::Required, addArchitecture},
    {"gencode generate-code", Value::Required, addGeneratedCode},
    {"G device-debug", Value::None, [](Line line, Text) { line.options.deviceDebug = true; }},
    {"rdc relocatable-device-code", Value::Required,
     [](Line line, Text value) { line.options.relocatable = parseBool(value); }},
    {"maxrregcount", Value::Required, [](Line line, Text value) { line.options.maxRegisters = parseNumber(value); }},
    {"use_fast_math use-fast-math", Value::None, useFastMath},
    {"ftz", Value::Required, [](Line line, Text value) { line.options.flushDenormals = parseBool(value); }},
    {"prec-div", Value::Required, [](Line line, Text value) { line.options.preciseDivision = parseBool(value); }},
    {"prec-sqrt", Value::Required, [](Line line, Text value) { line.options.preciseSquareRoot = parseBool(value); }},
    {"fmad", Value::Required, [](Line line, Text value) { line.options.fuseMultiplyAdd = parseBool(value); }},
    {"Xptxas ptxas-options", Value::Required, addPtxasOptions},
    {"res-usage resource-usage", Value::None, [](Line line, Text) { line.wantsResourceUsage = true; }},
    {"Wno-deprecated-gpu-targets", Value::None, [](Line line, Text) { line.quietAboutArchitecture = true; }},
    {"Wno-deprecated-declarations", Value::None,
     [](Line line, Text) { addHostFlag(line, "-Wno-deprecated-declarations"); }},

    // Linking
    {"l library", Value::Required, [](Line line, Text value) { addLinkFlags(line, "-l", split(value, ",")); }},
    {"L library-path", Value::Required, [](Line line, Text value) { addLinkFlags(line, "-L", paths(value)); }},
    {"Xlinker linker-options", Value::Required, addLinkerOptions},

    // What warpscope always does, and what matters only to NVIDIA's tools
    {"g debug lineinfo generate-line-info extended-lambda expt-extended-lambda expt-relaxed-constexpr keep save-temps "
     "src-in-ptx source-in-ptx restrict dlto lto allow-unsupported-compiler extra-device-vectorization Wreorder "
     "Wdefault-stream-launch Wmissing-launch-bounds Wext-lambda-captures-this no-device-link nodlink ewp "
     "extensible-whole-program no-compress display-error-number err-no no-display-error-number no-err-no "
     "use-local-env no-host-device-initializer-list no-host-device-move-forward keep-device-functions "
     "objdir-as-tempdir objtemp no-align-double m64 nohdinitlist nohdmoveforward dlink-time-opt gen-opt-lto noprof "
     "dont-use-profile force-cl-env-setup reloc-ptx relocatable-ptx jobserver",
     Value::None, ignore},
    {"code gpu-code cudart cudadevrt keep-dir t threads Xcudafe Xnvlink nvlink-options Xfatbin "
     "fatbin-options Xcicc Xarchive archive-options diag-suppress diag-warn diag-error Werror dopt split-compile "
     "target-dir target-directory compress-mode brief-diagnostics brief-diag static-global-template-stub "
     "device-entity-has-hidden-visibility ftemplate-backtrace-limit Ofc Ofast-compile time arbin archiver-binary ldir "
     "libdevice-directory opt-info optimization-info split-compile-extended fdevice-time-trace e entries jtd "
     "jump-table-density device-stack-protector frandom-seed sanitize idp input-drive-prefix ddp "
     "dependency-drive-prefix dp drive-prefix",
     Value::Required, ignore},

    // These ask for another result, so to pass over them would mislead
    {"optix-ir ltoir dryrun fdevice-syntax-only clean clean-targets qpp-config astoolspatch compile-as-tools-patch r "
     "relocatable-link aug-hls augment-host-linker-script code-ls list-gpu-code",
     Value::None, refuse},
    {"hls host-linker-script", Value::Required, refuse},
};

const Flag* findFlag(std::string_view name) {
  for (const Flag& flag : kFlags) {
    const Words names = split(flag.names, " ");
    if (std::ranges::find(names, name) != names.end()) return &flag;
  }
  return nullptr;
}

class Parser {
 public:
  explicit Parser(const Words& words) : words_(words.begin(), words.end()) {
    if (const auto compiler = environmentVariable("WARPSCOPE_COMPILER"))
      line_.options.compiler = parseCudaCompiler(*compiler);
  }

  NvccCommandLine run() {
    while (!words_.empty()) {
      const std::string word = take();
      if (word.starts_with('-')) {
        parseFlag(word);
      } else if (!word.empty()) {
        line_.inputs.push_back(word);
      }
    }
    return line_;
  }

 private:
  std::string take() {
    std::string word = std::move(words_.front());
    words_.pop_front();
    return word;
  }

  void parseFlag(const std::string& word) {
    const size_t start = word.starts_with("--") ? 2 : 1, equals = word.find('=');
    std::string name = word.substr(start, equals - start);
    std::optional<std::string> value;
    if (equals != std::string::npos) value = word.substr(equals + 1);
    if (name == "optf" || name == "options-file") return readOptionsFiles(value ? *value : takeValue(word));
    if (word == "-O" && (words_.empty() || words_.front().size() != 1)) value = "1";

    const Flag* flag = findFlag(name);
    if (flag == nullptr && start == 1 && touchesValue(word)) {
      flag = findFlag(word.substr(1, 1));
      value = word.substr(2);
    }
    if (flag == nullptr || (flag->value == Value::None && value)) return parseUnknownFlag(word);
    if (flag->value == Value::Required && !value) value = takeValue(word);
    try {
      flag->apply(line_, value.value_or(""));
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", word.substr(0, equals), error.what()));
    }
  }

  static bool touchesValue(const std::string& word) {
    if (word.size() < 3) return false;
    const bool isNumber = std::isdigit(static_cast<unsigned char>(word[2])) != 0;
    return std::string_view(isNumber ? "DUILlOmt" : "DUILlO").find(word[1]) != std::string_view::npos;
  }

  std::string takeValue(const std::string& flag) {
    if (words_.empty()) throw InputError(fmt::format("{} needs a value", flag));
    return take();
  }

  /// Flags that are plainly GCC's are passed on even without -forward-unknown-to-host-compiler.
  void parseUnknownFlag(const std::string& word) {
    const bool isGccFlag = word == "-pthread" || word == "-pedantic" || word == "-rdynamic" ||
                           (word.size() > 2 && std::string_view("Wfm").find(word[1]) != std::string_view::npos) ||
                           word == "-g0" || word == "-g3" || word.starts_with("-ggdb");
    if (!isGccFlag && !line_.forwardsUnknownFlags) throw InputError(fmt::format("unknown option '{}'", word));
    addHostFlag(line_, word);
  }

  void readOptionsFiles(const std::string& list) {
    constexpr unsigned kMaxOptionsFiles = 100;
    Words words;
    for (const std::string& path : paths(list)) {
      if (++optionsFiles_ > kMaxOptionsFiles) throw InputError(fmt::format("options file '{}' names itself", path));
      append(words, split(readFile(path), kBlanks));
    }
    words_.insert(words_.begin(), words.begin(), words.end());
  }

  std::deque<std::string> words_;
  NvccCommandLine line_;
  unsigned optionsFiles_ = 0;
};

}  // namespace

std::optional<Language> NvccCommandLine::languageOfInput(const std::string& input) const {
  if (input.starts_with('-') || isLinkInput(input)) return std::nullopt;
  return forcedLanguage ? forcedLanguage : languageOf(input);
}

NvccCommandLine parseNvccCommandLine(const Words& words) { return Parser(words).run(); }

}  // namespace warpscope
