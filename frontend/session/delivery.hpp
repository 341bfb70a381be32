#pragma once

#include <string>

#include "frontend/session/options/run_options.hpp"
#include "sim/report/report.hpp"

// Takes a process's report to the user: to stderr, to the files that the options name, and to the run's ledger.

namespace warpscope {

inline constexpr int kErrorsFound = 1, kUsageError = 2;

/// Gives the exit status that replaces a program's 0.
int deliverReport(const Report& report, const RunOptions& options);

/// Until they are delivered or dropped, errors are kept where `warpscope run` finds them even after SIGKILL.
void keepError(const Report& error);
void dropKeptErrors();
bool hasKeptErrors();

bool isUnderRunCommand();

/// Gives a program that was started directly a ledger, which its forks inherit. Returns its descriptor, or -1.
int shareLedger();
/// Whether this process made such a ledger, and it holds an error.
bool forksFoundErrors();

/// Does not go through stdio, whose lock a crashed thread may hold.
void printError(const std::exception& error);

}  // namespace warpscope
