#pragma once

#include "sim/device/access_cost.hpp"
#include "sim/report/memory_rules.hpp"

// The costs of each generation of cards. Those before the H100's are from the CUDA C Programming Guide.

namespace warpscope {

/// Counts in sectors, whatever the size of the card's transactions.
CostRule globalRuleOf(MemoryRules rules, bool isLoad);
CostRule sharedRuleOf(MemoryRules rules, bool isLoad);

/// Neighbouring lanes of `bytes` each waste nothing in global memory if they start at a multiple of this.
unsigned segmentBytesOf(MemoryRules rules, bool isLoad, unsigned bytes);

struct BankLayout {
  unsigned banks = kBanks, wordBytes = kBankBytes;
  unsigned rowBytes = kWavefrontBytes;  ///< In one wavefront a bank serves its part of one aligned row.

  unsigned bankOf(uint64_t address) const { return address / wordBytes % banks; }
};
BankLayout bankLayoutOf(MemoryRules rules);

BankQueue longestBankQueue(const LaneAddresses& request, bool isLoad, MemoryRules rules);

}  // namespace warpscope
