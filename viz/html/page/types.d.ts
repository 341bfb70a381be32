// The data that ../page_data.cpp and its neighbours write (Raw...), and what model.js makes of it.

type Dim3 = [number, number, number];
type Counters = Record<string, number>;
type Child = Node | string | number | false | null | undefined | Child[];
type Attributes = Record<string, string | number | boolean | undefined | ((event: never) => void)>;

interface Place {
  file: string;
  line: number;
  column?: number;
}

interface Finding {
  kind: string;
  severity: 'error' | 'warning' | 'note';
  message: string;
  locations: (Place & {label: string})[];
  notes: string[];
  fix: string;
  kernel: string;
  count: number;
}

interface Advice {
  kind: string;
  kernel: string;
  where: Place;
  callers: Place[];
  message: string;
  cost: string;
  cause: string;
  fix: string;
  array: string;
  seconds_saved: number;
}

interface Limits {
  sm_count: number;
  max_warps_per_sm: number;
  max_blocks_per_sm: number;
  registers_per_sm: number;
  shared_bytes_per_sm: number;
  max_threads_per_block: number;
  max_registers_per_block: number;
  max_registers_per_thread: number;
  max_shared_bytes_per_block: number;
  registers_allocated_per_block: boolean;
  register_allocation_unit: number;
  warp_allocation_unit: number;
  shared_allocation_unit: number;
  reserved_shared_bytes_per_block: number;
}

interface Device {
  name: string;
  product_name: string;
  compute_capability: string;
  fp32_flops_per_second: number;
  fp64_flops_per_second: number;
  tensor_flops_per_second?: number;
  memory_bytes_per_second: number;
  limits?: Limits;
}

interface Occupancy {
  threads_per_block: number;
  registers_per_thread: number;
  registers_estimated: boolean;
  shared_bytes_per_block: number;
  blocks_per_sm: number;
  occupancy: number;
  grid_blocks: number;
}

interface BlockNeeds {
  threads: number;
  registers: number;
  shared: number;
}
type Resource = 'warps' | 'blocks' | 'registers' | 'shared-memory';

/** Some lanes, and the array or pointer whose element 0 is at the offset `start`. */
interface LaneArray {
  lanes: number;
  array: string;
  extents: number[];
  element_bytes: number;
  start: number;
}

interface Site {
  space: 'global' | 'shared' | 'constant';
  operation: 'load' | 'store' | 'atomic';
  array: string;
  extents: number[];
  element_bytes: number;
  bytes: number;
  array_phase: number;
  moves_matrix?: boolean;
  /** Absent for the H100's. */
  memory_rules?: 'kepler' | 'kepler-wide' | 'fermi' | 'tesla';
  lane_arrays?: LaneArray[];
  alignment?: number;
}

/** One warp's request. `offsets` has 32 entries. */
interface Access extends Site {
  lanes: number;
  offsets: number[];
  block: Dim3;
  warp: number;
  cost: number;
  ideal: number;
}

/** The worst of `requests` like it. */
interface Sample extends Access {
  requests: number;
  total_cost: number;
  total_ideal: number;
}

interface Reason {
  kind: 'first' | 'finding' | 'watched' | 'picked' | 'divergence' | 'sectors' | 'banks' | 'atomics' | 'constants';
  file: number;
  line: number;
  waste: number;
}

type Frame = [kind: 'join' | 'call' | 'path', instruction: number, lanes: number, arrived: number];

interface RawTrace {
  listing: number;
  launch: number;
  grid: Dim3;
  block: Dim3;
  block_index: number;
  warp: number;
  lanes: number;
  reasons: Reason[];
  instructions: number;
  lane_instructions?: number;
  steps: [first: number, count: number, lanes: number, taken: number, live: number, stack: number, skipped: number][];
  stacks: Frame[][];
  sites: (Site & {instruction: number})[];
  accesses: [step: number, site: number, lanes: number, cost: number, ideal: number, base: number, offsets: number[]][];
  accesses_omitted: number;
}

interface RawListing {
  kernel: string;
  files: string[];
  instructions: [file: number, line: number, label: string, text: string][];
  accesses: (Sample & {instruction: number})[];
}

interface KernelFacts {
  kernel: string;
  name: string;
  where: Place;
  launches: number;
  grid: Dim3;
  block: Dim3;
  shapes_vary: boolean;
  checked_launches: number;
  cut_short: boolean;
  seconds: number;
  counters: Counters;
  occupancy: Occupancy;
  cure?: string;
  time?: {bottleneck: string} & Record<`${string}_seconds`, number>;
  estimates: {metric: string; label: string; text: string}[];
  roofline?: {
    pipe: 'fp32' | 'fp64' | 'tensor';
    peak_flops_per_second: number;
    flops_per_byte: number;
    flops_per_second: number;
    roof_flops_per_second: number;
    under_memory_roof: boolean;
  };
}

interface RawKernel extends KernelFacts {
  files: string[];
  lines: {file: number; line: number; counts: number[]; accesses?: Sample[]}[];
}

interface RunFacts {
  program: string;
  device: Device;
  analysis: 'off' | 'counters' | 'all';
  transfers: Record<'host_to_device' | 'device_to_host', {bytes: number; estimated_seconds: number}>;
  notes: string[];
  explain_command: string;
  is_opencl: boolean;
  ended_early: boolean;
  terms: Record<string, string>;
  totals: Record<
    | 'launches'
    | 'unchecked_launches'
    | 'kernels'
    | 'errors'
    | 'warnings'
    | 'suppressed'
    | 'suggestions'
    | 'kernel_seconds',
    number
  >;
  findings: Finding[];
  advice: Advice[];
  timeline: number[][];
  timeline_omitted: number;
  stream_names: string[];
  /** These three hold indices into `timeline`. */
  stream_spans: number[][];
  waits: number[][];
  missing_waits: number[][];
  left_out: string[];
}

interface RawRun extends RunFacts {
  kernels: RawKernel[];
  sources: {file: string; line_count: number; excerpts: {first: number; lines: string[]}[]}[];
  listings: RawListing[];
  traces: RawTrace[];
}

interface KernelDiff {
  before: string;
  after: string;
  costs_compared: boolean;
  changes: {measure: string; worse: boolean; regression: boolean}[];
}

interface Diff {
  new_findings: Finding[];
  fixed_findings: Finding[];
  unchecked_findings: Finding[];
  not_compared: {text: string}[];
  caveats: {text: string}[];
  kernels: KernelDiff[];
  passes: boolean;
  suppresses_more: boolean;
  regressions: number;
  paired_count: number;
  changed_count: number;
  unchanged_count: number;
  left_out: string[];
}

interface TimeLimit {
  name: string;
  label: string;
}
interface RawPage {
  counters: {name: string}[];
  time_limits: TimeLimit[];
  runs: RawRun[];
  diff?: Diff;
}

interface Instruction extends Place {
  label: string;
  text: string;
}
interface Line extends Place {
  counters: Counters;
}
interface Trace extends RawTrace {
  code: Instruction[];
  files: string[];
  /** What each memory instruction accesses, in any warp. */
  codeSites: Map<number, Site>;
}
interface KernelAccess extends Place {
  sample: Sample;
  instruction?: number;
  text?: string;
}

interface Kernel extends KernelFacts {
  index: number;
  lines: Line[];
  code: Instruction[];
  accesses: KernelAccess[];
  traces: Trace[];
}

interface Source {
  lineCount: number;
  lines: Map<number, string>;
}

interface Run extends RunFacts {
  index: number;
  kernels: Kernel[];
  sources: Map<string, Source>;
  fileNames: Map<string, string>;
  timeLimits: TimeLimit[];
}

interface Page {
  runs: Run[];
  diff?: Diff;
}

/** What a warp does between two stops of the stepper. */
interface Move extends Place {
  at: number;
  first: number;
  count: number;
  step: number;
  lanes: number;
  live: number;
  stack: Frame[];
  /** These three are 0 unless the move starts, or for `taken` ends, a step. */
  lanesBefore: number;
  skipped: number;
  taken: number;
  accesses: Access[];
  /** Those of its accesses whose addresses the trace leaves out. */
  unrecorded: Site[];
}

/** A kind of cost: what was spent, and how much of that was needed. */
interface Cost {
  title: string;
  meaning: string;
  spent(counters: Counters): number;
  needed(counters: Counters): number;
  text?(counters: Counters): string;
}

/** What the address after the # says. */
type Route = Record<string, string | number | undefined>;

interface Context {
  page: Page;
  run: Run;
  kernel: Kernel | undefined;
  route: Route;
}
interface View {
  element: HTMLElement;
  keys?: Record<string, () => void>;
  shown?(): void;
}
