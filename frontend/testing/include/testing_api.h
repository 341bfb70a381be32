/* What testing.hpp calls in warpscope's library. It is C, so that it works with any compiler and standard. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct WarpscopeReport WarpscopeReport;

/* Its texts last as long as its report. */
typedef struct WarpscopeFinding {
  const char *kind, *severity, *message, *file;
  unsigned line;
} WarpscopeFinding;

/* The report covers what the whole process does between these two calls. */
WarpscopeReport* warpscopeBeginObservation(void);
void warpscopeEndObservation(WarpscopeReport* report);
/* Makes an ended observation's findings count against the program after all. */
void warpscopeReturnFindings(const WarpscopeReport* report);
void warpscopeFreeReport(WarpscopeReport* report);

uint64_t warpscopeLaunchCount(const WarpscopeReport* report);
double warpscopeOccupancy(const WarpscopeReport* report);
/* These two return 0 if there is no such counter or finding. */
int warpscopeCounter(const WarpscopeReport* report, const char* name, unsigned line, uint64_t* value);
int warpscopeFinding(const WarpscopeReport* report, size_t index, WarpscopeFinding* finding);

/* The texts below last until the thread's next such call. */
const char* warpscopeReportText(const WarpscopeReport* report);
const char* warpscopeReportJson(const WarpscopeReport* report);

/* A check returns what is wrong, or an empty text if it holds. */
const char* warpscopeCheckFindings(const WarpscopeReport* report, int includeWarnings);
const char* warpscopeCheckHasFinding(const WarpscopeReport* report, const char* kind, unsigned line);
const char* warpscopeCheckBudget(const WarpscopeReport* report, const char* budget, double limit);

#ifdef __cplusplus
}
#endif
