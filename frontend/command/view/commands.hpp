#pragma once

// The commands that only read and show things. Each throws `InputError` for bad input.

#include <string>
#include <vector>

#include "report/budget.hpp"
#include "sim/device/occupancy.hpp"

namespace warpscope::view {

struct OccupancyRequest {
  std::string device{kDefaultDevice};
  BlockResources block{.registersPerThread = 32};
  uint64_t blocks = 0;
  std::string json;
};
void showOccupancy(const OccupancyRequest& request);

void listDevices();
void showDevice(const std::string& nameOrPath);

struct ReportRequest {
  std::vector<std::string> files;
  std::string json, sarif, html;
  bool all = false, failOnError = false;
  Budget budget;
};
/// False if a budget is broken, or an error is there that the request does not allow.
bool showReport(const ReportRequest& request);

struct DiffRequest {
  std::string before, after, html;
  double tolerancePercent = 0;
  bool failOnRegression = false;
};
/// False if there is a regression that the request does not allow.
bool showDiff(const DiffRequest& request);

struct ExplainRequest {
  std::string kind;
  bool openCl = false;
};
void explain(const ExplainRequest& request);

}  // namespace warpscope::view
