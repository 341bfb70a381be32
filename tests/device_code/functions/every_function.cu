// Tries every function of list.inc at edge values. Without arguments it prints a recording, and with the names of
// recordings it prints how it differs from them. A line of a later recording replaces that of an earlier one.
//
// A line is the row's name, a tab, and either its results or `#` and a hash of them. A row that gives what the row
// before it gave has `"`. With `--values` every row is printed in full, so that a comparison can name the operands.
//
// To record, on a card:
//   nvcc -std=c++17 -arch=sm_90 every_function.cu -o precise && ./precise > precise.txt
//   nvcc -std=c++17 -arch=sm_90 -DFAST --use_fast_math every_function.cu -o fast && ./fast | grep -vxFf precise.txt >
//   fast.txt

#include <cstdio>
#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "bounds.cuh"
#include "kernels.cuh"

struct Row {
  const char* text;
  Bound (*bound)(double a, double result);  ///< Null if the result must be exact.
};

using Values = std::vector<Bits>;

/// One group, and what its kernels gave. Results are stored by case and then by row.
struct Trial {
  std::string name;
  std::vector<Row> rows;
  Type result;
  const Type* operandTypes;
  int arity;
  Values operands, withVariables, withConstants;

  Values ofRow(const Values& results, size_t row) const {
    Values values;
    for (size_t i = row; i < results.size(); i += rows.size()) values.push_back(withOneNan(result, results[i]));
    return values;
  }
};

std::map<std::string, std::string> recording;
bool printsValues = false;
int compared = 0, differing = 0;

std::string hexOf(const Values& values) {
  std::ostringstream text;
  for (const Bits value : values) text << std::hex << value << ' ';
  return text.str().substr(0, text.str().size() - 1);
}

std::string hashOf(const Values& values) {
  Bits hash = 0;
  for (const Bits value : values) hash = scrambled(hash ^ value);
  return '#' + hexOf({hash});
}

/// Compilers expand macros with different spaces.
std::string nameOf(const Trial& trial, const Row& row) {
  std::string text = row.text;
  text.erase(std::remove(text.begin(), text.end(), ' '), text.end());
  return trial.name + ' ' + text;
}

void record(const Trial& trial) {
  std::string before;
  for (size_t i = 0; i < trial.rows.size(); ++i) {
    const Values values = trial.ofRow(trial.withVariables, i);
    const std::string text = trial.rows[i].bound != nullptr || printsValues ? hexOf(values) : hashOf(values);
    printf("%s\t%s\n", nameOf(trial, trial.rows[i]).c_str(), text == before ? "\"" : text.c_str());
    before = text;
  }
}

bool agrees(const Trial& trial, const Row& row, int testCase, Bits ours, Bits cards) {
  if (row.bound == nullptr) return ours == cards;
  const Format format = formatOf(trial.result), operand = formatOf(trial.operandTypes[0]);
  for (int i = 0; i < format.elements; ++i) {
    const double a = operand.elements == 0 ? 0 : operand.valueOf(operand.element(trial.operands[4 * testCase], i));
    const Bits mine = format.element(ours, i), theirs = format.element(cards, i);
    if (!format.isNear(mine, theirs, row.bound(a, format.valueOf(theirs)))) return false;
  }
  return true;
}

/// The two kinds of constant that LLVM folds to something else than the card computes: a NaN that is cast to an
/// integer, and under --use_fast_math a subnormal float.
bool foldsOtherwise(const Trial& trial, int testCase) {
  const Bits* operands = &trial.operands[4 * testCase];
  if (trial.name.rfind("cast", 0) == 0 && formatOf(trial.operandTypes[0]).isNan(operands[0])) return true;
  for (int i = 0; kFast && i < trial.arity; ++i) {
    const Bits size = formatOf(Type::Float).magnitude(operands[i]);
    if (trial.operandTypes[i] == Type::Float && size != 0 && size >> 23 == 0) return true;
  }
  return false;
}

/// Says what is wrong first, or nothing.
std::string differenceOf(const Trial& trial, size_t index, const std::string& recorded) {
  const Row& row = trial.rows[index];
  const Values ours = trial.ofRow(trial.withVariables, index), folded = trial.ofRow(trial.withConstants, index);
  if (recorded.empty()) return "is not in the recording";
  Values cards;
  if (recorded[0] == '#') {
    if (hashOf(ours) != recorded) return "differs";
    cards = ours;
  }
  std::istringstream words(recorded);
  for (Bits value = 0; words >> std::hex >> value;) cards.push_back(value);
  if (cards.size() != ours.size()) return "was recorded with other operands";

  for (size_t i = 0; i < ours.size() + folded.size(); ++i) {
    const bool isConstant = i >= ours.size();
    const int testCase = isConstant ? constantCase(trial.arity, i - ours.size()) : i;
    const Bits value = isConstant ? folded[i - ours.size()] : ours[i];
    if (agrees(trial, row, testCase, value, cards[testCase])) continue;
    if (isConstant && foldsOtherwise(trial, testCase)) continue;
    const Bits* operands = &trial.operands[4 * testCase];
    return "gives " + hexOf({value}) + " and not " + hexOf({cards[testCase]}) +
           (isConstant ? " at constant " : " at ") + hexOf({operands, operands + std::max(trial.arity, 1)});
  }
  return "";
}

void compare(const Trial& trial) {
  std::string recorded;
  for (size_t i = 0; i < trial.rows.size(); ++i, ++compared) {
    const std::string name = nameOf(trial, trial.rows[i]);
    if (recording[name] != "\"") recorded = recording[name];
    const std::string difference = differenceOf(trial, i, recorded);
    if (!difference.empty()) printf("%s %s\n", name.c_str(), difference.c_str()), ++differing;
  }
}

void run(Trial trial, void (*withVariables)(Bits*, int, const Bits*), void (*withConstants)(Bits*, int)) {
  int cases = casesOf(trial.arity), rows = trial.rows.size();
  for (int i = 0; i < 4 * cases; ++i)
    trial.operands.push_back(operandOf(trial.operandTypes[i % 4], trial.arity, i / 4, i % 4));
  Bits *operands = nullptr, *results = nullptr;
  cudaMalloc(&operands, 4 * cases * sizeof(Bits));
  cudaMalloc(&results, rows * cases * sizeof(Bits));
  cudaMemcpy(operands, trial.operands.data(), 4 * cases * sizeof(Bits), cudaMemcpyHostToDevice);
  const auto fetch = [&](int count) {
    Values values(count);
    cudaMemcpy(values.data(), results, count * sizeof(Bits), cudaMemcpyDeviceToHost);
    return values;
  };
  withVariables<<<cases / 32, 32>>>(results, rows, operands);
  trial.withVariables = fetch(rows * cases);
  if (withConstants != nullptr) {
    withConstants<<<1, 1>>>(results, rows);
    trial.withConstants = fetch(rows * CONSTANT_CASES);
  }
  cudaFree(operands);
  cudaFree(results);
  recording.empty() ? record(trial) : compare(trial);
}

template <class Group>
void run(const char* name, std::initializer_list<Row> rows) {
  void (*folded)(Bits*, int) = nullptr;
  if constexpr (Group::kFolds && Group::kArity > 0) folded = withConstants<Group>;
  run({name, rows, kTypeOf<typename Group::Result>, Group::kOperands, Group::kArity}, withVariables<Group>, folded);
}

int main(int count, char** arguments) {
  for (int i = 1; i < count; ++i) {
    printsValues |= arguments[i] == std::string("--values");
    std::ifstream file(arguments[i]);
    for (std::string name, values; std::getline(std::getline(file, name, '\t'), values);) recording[name] = values;
  }
#define TEXT_OF(name) #name
#define GROUP(name, ...) run<name>(TEXT_OF(name), {
#define ROW(text, ...) {text, nullptr},
#define ROW_WITHIN(text, bound, ...) {text, [](double a, double result) { return bound; }},
#define END \
  });
#include "list.inc"
  if (compared > 0) printf("%d of %d differ\n", differing, compared);
  return cudaGetLastError() != cudaSuccess;
}
