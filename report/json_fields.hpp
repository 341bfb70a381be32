#pragma once

// The JSON form of each part of a report, declared once for the writer and the reader. docs/json.md describes it.
//
//   io.required(name, member)   always written, and an error if it is missing
//   io.field(name, member)      always written
//   io.sparse(name, member)     written unless it is empty or zero
//   io.derived(name, value)     written for other programs' convenience, and never read
//
// What a report holds thousands of has `columns` in place of `fields`, and is written as a list.

#include <tuple>

#include "report/json_values.hpp"
#include "sim/report/report.hpp"

namespace warpscope::json {

void fields(auto& io, Is<Counters> auto& counters) {
  for (const CounterField& counter : kCounterFields) io.field(counter.name, counters.*counter.member);
}

void fields(auto& io, Is<Occupancy> auto& occupancy) {
  io.field("threads_per_block", occupancy.resources.threads);
  io.field("registers_per_thread", occupancy.resources.registersPerThread);
  io.field("registers_estimated", occupancy.resources.registersEstimated);
  io.sparse("spilled_bytes", occupancy.resources.spilledBytes);
  io.sparse("spills_per_instruction", occupancy.resources.spillsPerInstruction);
  io.sparse("frame_bytes", occupancy.resources.frameBytes);
  io.field("shared_bytes_per_block", occupancy.resources.sharedBytes);
  io.field("blocks_per_sm", occupancy.blocksPerSm);
  io.derived("warps_per_sm", occupancy.warpsPerSm());
  io.field("max_warps_per_sm", occupancy.maxWarpsPerSm);
  io.derived("occupancy", occupancy.fraction());
  io.field("limiter", occupancy.limiter);
  io.field("sm_count", occupancy.smCount);
  io.field("grid_blocks", occupancy.gridBlocks);
  io.derived("waves", occupancy.waves());
  io.derived("idle_tail", occupancy.idleTail());
  io.field("better_block_size", occupancy.betterBlockSize);
  io.field("better_warps_per_sm", occupancy.betterWarpsPerSm);
  io.field("limit_for_one_more_block", occupancy.limitForOneMoreBlock);
}

void fields(auto& io, Is<SourceLocation> auto& where) {
  io.required("file", where.file);
  io.required("line", where.line);
  io.field("column", where.column);
}

void fields(auto& io, Is<LaneArray> auto& part) {
  io.field("lanes", part.lanes);
  io.field("array", part.array);
  io.field("extents", part.extents);
  io.field("element_bytes", part.elementBytes);
  io.field("start", part.start);
}

void fields(auto& io, Is<AccessSample> auto& sample) {
  io.required("space", sample.space);
  io.required("operation", sample.operation);
  io.field("column", sample.column);
  io.field("array", sample.array);
  io.field("extents", sample.extents);
  io.field("element_bytes", sample.elementBytes);
  io.field("bytes", sample.bytes);
  io.field("lanes", sample.lanes);
  io.field("offsets", sample.offsets);
  io.field("array_phase", sample.arrayPhase);
  io.sparse("lane_arrays", sample.laneArrays);
  io.field("block", sample.blockShape);
  io.field("warp", sample.warp);
  io.field("cost", sample.cost);
  io.field("ideal", sample.ideal);
  io.field("requests", sample.requests);
  io.field("total_cost", sample.totalCost);
  io.field("total_ideal", sample.totalIdeal);
  io.sparse("alignment", sample.alignment);
  io.sparse("moves_matrix", sample.movesMatrix);
  io.sparse("memory_rules", sample.rules);
  io.sparse("callers", sample.callers);
}

void fields(auto& io, Is<BranchSample> auto& sample) {
  io.field("column", sample.column);
  io.field("lanes", sample.lanes);
  io.field("taken", sample.taken);
  io.field("leaves_loop", sample.leavesLoop);
  io.field("idle_lane_instructions", sample.idleLaneInstructions);
  io.sparse("callers", sample.callers);
}

void fields(auto& io, Is<LineReport> auto& line) {
  io.required("file", line.file);
  io.required("line", line.line);
  io.lineCounters("counters", line.counters);
  io.sparse("accesses", line.accesses);
  io.sparse("branch", line.branch);
  io.sparse("local_array", line.localArray);
  io.sparse("callers", line.callers);
}

void fields(auto& io, Is<Utilization> auto& used) {
  io.field("l1_sectors", used.l1Sectors);
  io.field("l1_hits", used.l1Hits);
  io.field("dram_read_bytes", used.dramReadBytes);
  io.field("dram_write_bytes", used.dramWriteBytes);
  io.field("warp_slot_seconds", used.warpSlotSeconds);
  io.field("compute_seconds", used.computeSeconds);
  io.field("memory_seconds", used.memorySeconds);
}

void fields(auto& io, Is<TimeEstimate> auto& time) {
  io.derived("bottleneck", infoOf(time.bottleneck()).name);
  for (const TimeLimitInfo& info : kTimeLimits)
    io.field(std::string(info.name) + "_seconds", time.seconds[static_cast<size_t>(info.limit)]);
  io.field("l1_wavefronts", time.l1Wavefronts);
  io.field("l2_bytes", time.l2Bytes);
  io.field("dram_bytes", time.dramBytes);
  io.field("cold_dram_bytes", time.coldDramBytes);
  io.sparse("memory_latency", time.memoryLatency);
  io.sparse("saved_by_coalescing", time.savedByCoalescing);
  io.sparse("cost_of_spills", time.costOfSpills);
  io.sparse("cost_of_local_arrays", time.costOfLocalArrays);
  io.sparse("repeated_seconds", time.repeatedSeconds);
  io.sparse("spill_requests", time.spillRequests);
  io.sparse("utilization", time.utilization);
}

/// What a launch and a kernel's totals have in common.
void runFields(auto& io, auto& run) {
  io.required("kernel", run.kernel);
  io.sparse("kernel_file", run.kernelFile);
  io.field("language", run.language);
  io.sparse("stand_in", run.standIn);
  io.sparse("cut_short", run.cutShort);
  io.field("executor", run.executor);
  io.field("grid", run.grid);
  io.field("block", run.block);
  io.field("estimated_seconds", run.estimatedSeconds);
  io.sparse("time_estimate", run.time);
  io.required("counters", run.counters);
  io.field("occupancy", run.occupancy);
  io.field("lines", run.lines);
}

void fields(auto& io, Is<LaunchReport> auto& launch) {
  runFields(io, launch);
  io.sparse("unchecked", launch.unchecked);
  io.sparse("reused", launch.reused);
}

void fields(auto& io, Is<KernelReport> auto& kernel) {
  runFields(io, kernel);
  io.required("launches", kernel.launches);
  io.sparse("unchecked_launches", kernel.uncheckedLaunches);
  io.sparse("reused_launches", kernel.reusedLaunches);
  io.sparse("executor_reason", kernel.executorReason);
  io.field("shapes_vary", kernel.shapesVary);
  io.field("largest_launch_instructions", kernel.largestLaunchInstructions);
  io.sparse("worst_omitted", kernel.worstOmitted);
}

void fields(auto& io, Is<FindingLocation> auto& location) {
  fields(io, location.where);
  io.field("label", location.label);
  io.sparse("at_fault", location.atFault);
}

void fields(auto& io, Is<Finding> auto& finding) {
  io.required("kind", finding.kind);
  io.required("severity", finding.severity);
  io.required("message", finding.message);
  io.field("locations", finding.locations);
  io.field("notes", finding.notes);
  io.field("fix", finding.fix);
  io.field("kernel", finding.kernel);
  io.sparse("kernel_file", finding.kernelFile);
  io.sparse("reach", finding.reach);
  io.sparse("block", finding.block);
  io.sparse("thread", finding.thread);
  io.field("count", finding.count);
  io.sparse("witnesses", finding.witnesses);
}

void fields(auto& io, Is<SmLimits> auto& limits) {
  io.required("sm_count", limits.smCount);
  io.required("max_warps_per_sm", limits.maxWarpsPerSm);
  io.required("max_blocks_per_sm", limits.maxBlocksPerSm);
  io.required("registers_per_sm", limits.registersPerSm);
  io.required("shared_bytes_per_sm", limits.sharedBytesPerSm);
  io.required("max_threads_per_block", limits.maxThreadsPerBlock);
  io.required("max_registers_per_block", limits.maxRegistersPerBlock);
  io.required("max_registers_per_thread", limits.maxRegistersPerThread);
  io.required("max_shared_bytes_per_block", limits.maxSharedBytesPerBlock);
  io.required("registers_allocated_per_block", limits.registersAllocatedPerBlock);
  io.required("register_allocation_unit", limits.registerAllocationUnit);
  io.required("warp_allocation_unit", limits.warpAllocationUnit);
  io.required("shared_allocation_unit", limits.sharedAllocationUnit);
  io.required("reserved_shared_bytes_per_block", limits.reservedSharedBytesPerBlock);
}

void fields(auto& io, Is<DeviceSummary> auto& device) {
  io.field("name", device.name);
  io.field("product_name", device.productName);
  io.field("compute_capability", device.computeCapability);
  io.field("measured", device.measured);
  io.field("memory_rules_note", device.memoryRulesNote);
  io.sparse("memory_rules", device.memoryRules);
  io.field("fp32_flops_per_second", device.fp32FlopsPerSecond);
  io.field("fp64_flops_per_second", device.fp64FlopsPerSecond);
  io.field("memory_bytes_per_second", device.memoryBytesPerSecond);
  io.field("timing_measured", device.timingMeasured);
  io.sparse("pinned_bytes_per_second", device.pinnedBytesPerSecond);
  io.sparse("copy_overhead_seconds", device.copyOverheadSeconds);
  io.sparse("tensor_flops_per_second", device.tensorFlopsPerSecond);
  io.sparse("limits", device.limits);
}

void fields(auto& io, Is<Rank> auto& rank) {
  io.required("rank", rank.rank);
  io.field("world_size", rank.worldSize);
  io.field("launches", rank.launches);
  io.field("kernel_seconds", rank.kernelSeconds);
}

void fields(auto& io, Is<Transfers::Total> auto& total) {
  io.field("copies", total.copies);
  io.field("bytes", total.bytes);
  io.field("estimated_seconds", total.estimatedSeconds);
}

void fields(auto& io, Is<Transfers> auto& transfers) {
  io.field("host_to_device", transfers.hostToDevice);
  io.field("device_to_host", transfers.deviceToHost);
  io.field("device_to_device", transfers.deviceToDevice);
}

void fields(auto& io, Is<RangeWork> auto& work) {
  io.required("path", work.path);
  io.required("kernel", work.kernel);
  io.field("launches", work.launches);
  io.field("estimated_seconds", work.estimatedSeconds);
}

auto columns(Is<TimelineSpan> auto& span) {
  return std::tie(span.kind, span.device, span.startNanoseconds, span.nanoseconds, span.subject);
}

auto columns(Is<TimelineWait> auto& wait) { return std::tie(wait.earlier, wait.later); }

void fields(auto& io, Is<TimelineStream> auto& stream) {
  io.field("name", stream.name);
  io.field("spans", stream.spans);
}

auto columns(Is<ListedInstruction> auto& listed) {
  return std::tie(listed.file, listed.line, listed.label, listed.text);
}

auto columns(Is<TraceStep> auto& step) {
  return std::tie(step.first, step.count, step.lanes, step.taken, step.live, step.stack, step.skipped);
}

auto columns(Is<StackFrame> auto& frame) { return std::tie(frame.kind, frame.instruction, frame.lanes, frame.arrived); }

auto columns(Is<TracedAccess> auto& access) {
  return std::tie(access.step, access.site, access.lanes, access.cost, access.ideal, access.base, access.offsets);
}

void fields(auto& io, Is<TracedSite> auto& site) {
  io.required("instruction", site.instruction);
  io.required("space", site.space);
  io.required("operation", site.operation);
  io.field("array", site.array);
  io.field("extents", site.extents);
  io.field("element_bytes", site.elementBytes);
  io.field("bytes", site.bytes);
  io.field("array_phase", site.arrayPhase);
  io.sparse("lane_arrays", site.laneArrays);
  io.sparse("moves_matrix", site.movesMatrix);
  io.sparse("memory_rules", site.rules);
}

void fields(auto& io, Is<TraceReason> auto& reason) {
  io.required("kind", reason.kind);
  io.field("file", reason.file);
  io.field("line", reason.line);
  io.field("waste", reason.waste);
}

void fields(auto& io, Is<WarpTrace> auto& trace) {
  io.field("launch", trace.launch);
  io.field("grid", trace.grid);
  io.field("block", trace.blockShape);
  io.field("block_index", trace.block);
  io.field("warp", trace.warp);
  io.field("lanes", trace.lanes);
  io.field("reasons", trace.reasons);
  io.field("instructions", trace.instructions);
  io.sparse("lane_instructions", trace.laneInstructions);
  io.field("steps", trace.steps);
  io.field("stacks", trace.stacks);
  io.field("sites", trace.sites);
  io.field("accesses", trace.accesses);
  io.field("accesses_omitted", trace.accessesOmitted);
  io.sparse("cut_short", trace.cutShort);
  io.sparse("names", trace.names);
  io.sparse("values", trace.values);
}

void fields(auto& io, Is<InstructionAccess> auto& access) {
  io.required("instruction", access.instruction);
  fields(io, access.sample);
}

void fields(auto& io, Is<Listing> auto& listing) {
  io.required("kernel", listing.kernel);
  io.sparse("kernel_file", listing.kernelFile);
  io.field("files", listing.files);
  io.field("instructions", listing.instructions);
  io.field("accesses", listing.accesses);
  io.field("traces", listing.traces);
}

void fields(auto& io, Is<Report> auto& report) {
  io.field("program", report.program);
  io.field("device", report.device);
  io.field("analysis", report.analysis);
  io.field("language", report.language);
  io.sparse("ranks", report.ranks);
  io.required("findings", report.findings);
  io.field("findings_suppressed", report.findingsSuppressed);
  io.sparse("watches", report.watches);
  io.field("transfers", report.transfers);
  io.field("kernels", report.kernels);
  io.sparse("ranges", report.ranges);
  io.required("launches", report.launches);
  io.field("launches_omitted", report.launchesOmitted);
  io.field("timeline", report.timeline);
  io.field("timeline_omitted", report.timelineOmitted);
  io.sparse("streams", report.streams);
  io.sparse("waits", report.waits);
  io.sparse("missing_waits", report.missingWaits);
  io.field("listings", report.listings);
  io.sparse("library_files", report.libraryFiles);
  io.field("sources", report.sources);
}

}  // namespace warpscope::json
