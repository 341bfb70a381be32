#include "viz/occupancy_chart.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "sim/base/text.hpp"
#include "viz/page.hpp"

namespace warpscope {
namespace {

void addBar(Page& page, const Occupancy& occupancy, bool chosen) {
  constexpr size_t kBarColumns = 32;
  const size_t filled = std::min<size_t>(kBarColumns, std::lround(occupancy.fraction() * kBarColumns));
  const Style style = chosen ? Style::Bold : Style::Plain;
  page.add(fmt::format("{}{:6}{:8}  ", chosen ? '>' : ' ', occupancy.resources.threads, occupancy.blocksPerSm), style);
  page.add(std::string(filled, '#'), chosen ? Style::Advice : Style::Good);
  page.add(std::string(kBarColumns - filled, '.'), Style::Dim);
  page.add(fmt::format("{:>7}  ", percent(occupancy.fraction())), style)
      .add(nameOf(occupancy.limiter), Style::Dim)
      .endLine();
}

}  // namespace

std::string renderOccupancy(const DeviceSummary& device, const Occupancy& occupancy, const std::string& reason,
                            std::span<const Occupancy> byBlockSize, const TextOptions& options) {
  Page page(options);
  const BlockResources& block = occupancy.resources;
  const auto addRow = [&](std::string_view label, const std::string& text, Style style = Style::Plain) {
    if (!text.empty()) page.add(label).padTo(12).addWrapped(text, style).endLine();
  };
  addRow("device",
         fmt::format("{} ({}, compute capability {}){}", device.name, device.productName, device.computeCapability,
                     device.measured ? "" : ", from documentation and not measured"));
  addRow("block", fmt::format("{}, {} each, {} of shared memory", counted(block.threads, "thread"),
                              counted(block.registersPerThread, "register"), counted(block.sharedBytes, "byte")));
  addRow("occupancy",
         fmt::format("{}: {}, {} of {} warps per SM", percent(occupancy.fraction()),
                     counted(occupancy.blocksPerSm, "block"), occupancy.warpsPerSm(), occupancy.maxWarpsPerSm),
         Style::Bold);
  if (reason.empty()) {
    addRow("limited by", limiterText(occupancy));
    if (occupancy.gridBlocks > 0) addRow("waves", wavesText(occupancy));
  } else {
    addRow("cannot run", reason, Style::Error);
  }
  addRow("to improve", howToRaise(occupancy));

  std::vector<Occupancy> bars(byBlockSize.begin(), byBlockSize.end());
  std::erase_if(bars, [&](const Occupancy& bar) { return bar.resources.threads == block.threads; });
  bars.push_back(occupancy);
  std::ranges::sort(bars, {}, [](const Occupancy& bar) { return bar.resources.threads; });
  page.endLine().add("threads  blocks  occupancy", Style::Bold).padTo(58).add("limited by", Style::Bold).endLine();
  for (const Occupancy& bar : bars) addBar(page, bar, bar.resources.threads == block.threads);
  return page.text();
}

}  // namespace warpscope
