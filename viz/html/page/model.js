// Unpacks the page's data, and answers questions about it.

/** @param {Place} a @param {Place} b */
export function sameLine(a, b) {
  return a.file === b.file && a.line === b.line;
}

/** @param {Place} place */
export function keyOf(place) {
  return `${place.line}:${place.file}`;
}

/** The last `count` parts of a path. @param {string} file @param {number} count */
function endOf(file, count) {
  return file.startsWith('<') ? file : file.split('/').slice(-count).join('/');
}

/** Each file's name, with as many of its folders as tell it from the others. @param {RawRun} run */
function nameFiles(run) {
  const places = [
    ...run.sources,
    ...run.findings.flatMap(({locations}) => locations),
    ...run.advice.flatMap(({where, callers}) => [where, ...callers]),
    ...run.kernels.map(({where}) => where),
  ];
  const all = [...places.map(({file}) => file), ...[...run.kernels, ...run.listings].flatMap(({files}) => files)];
  /** @type {Map<string, string>} */
  const names = new Map();
  for (let count = 1, unnamed = [...new Set(all)]; unnamed.length > 0; ++count) {
    /** @type {Map<string, number>} */
    const uses = new Map();
    for (const file of unnamed) uses.set(endOf(file, count), (uses.get(endOf(file, count)) ?? 0) + 1);
    for (const file of unnamed) if (uses.get(endOf(file, count)) === 1) names.set(file, endOf(file, count));
    unnamed = unnamed.filter((file) => !names.has(file));
  }
  return names;
}

/** @param {RawRun['sources']} sources */
function unpackSources(sources) {
  return new Map(
    sources.map(({file, line_count, excerpts}) => {
      const lines = new Map(excerpts.flatMap(({first, lines}) => lines.map((text, offset) => [first + offset, text])));
      return [file, {lineCount: line_count, lines}];
    }),
  );
}

/** @param {RawListing} listing @returns {Instruction[]} */
function unpackCode(listing) {
  return listing.instructions.map(([file, line, label, text]) => ({file: listing.files[file], line, label, text}));
}

/** @param {RawKernel} raw @param {number} index @param {RawPage['counters']} counterNames @returns {Kernel} */
function unpackKernel(raw, index, counterNames) {
  /** @param {number[]} counts */
  const countersOf = (counts) => Object.fromEntries(counterNames.map(({name}, at) => [name, counts[at] ?? 0]));
  return {
    ...raw,
    index,
    lines: raw.lines.map(({file, line, counts}) => ({file: raw.files[file], line, counters: countersOf(counts)})),
    accesses: raw.lines.flatMap(({file, line, accesses = []}) =>
      accesses.map((sample) => ({file: raw.files[file], line, sample})),
    ),
    code: [],
    traces: [],
  };
}

/** @param {RawRun} raw @param {Kernel[]} kernels */
function attachListings(raw, kernels) {
  const byName = new Map(kernels.map((kernel) => [kernel.kernel, kernel]));
  const codes = raw.listings.map(unpackCode);
  raw.listings.forEach((listing, index) => {
    const kernel = byName.get(listing.kernel);
    if (!kernel || kernel.code.length > 0) return;
    kernel.code = codes[index];
    // These cover every instruction, where the lines' own samples cover only the wasteful ones.
    if (listing.accesses.length === 0) return;
    kernel.accesses = listing.accesses.map((sample) => ({
      ...kernel.code[sample.instruction],
      instruction: sample.instruction,
      sample,
    }));
  });
  const sites = raw.listings.map(({accesses}) => new Map(accesses.map((site) => [site.instruction, site])));
  for (const trace of raw.traces) {
    const {kernel, files} = raw.listings[trace.listing];
    byName.get(kernel)?.traces.push({...trace, code: codes[trace.listing], files, codeSites: sites[trace.listing]});
  }
}

/** @param {RawPage} raw @returns {Page} */
export function unpack(raw) {
  const runs = raw.runs.map((run, index) => {
    const kernels = run.kernels.map((kernel, at) => unpackKernel(kernel, at, raw.counters));
    attachListings(run, kernels);
    // `warpscope run` names a program that it builds after its source and a hash.
    const program = run.program.replace(/-[0-9a-f]{16,}$/, '');
    const sources = unpackSources(run.sources);
    return {...run, program, index, kernels, sources, fileNames: nameFiles(run), timeLimits: raw.time_limits};
  });
  return {runs, diff: raw.diff};
}

/** @param {Run} run @param {Place} place */
export function sourceText(run, place) {
  return run.sources.get(place.file)?.lines.get(place.line);
}

/** @param {Run} run @param {string} file */
export function fileName(run, file) {
  return (run.fileNames.get(file) ?? endOf(file, 1)) || 'unknown file';
}

/** @param {Run} run @param {Place} place */
export function placeText(run, place) {
  return place.line === 0 ? 'an unknown line' : `${fileName(run, place.file)}:${place.line}`;
}

/** A place as it stands in the address, which is shared more freely than the page. @param {Run} run @param {Place} place */
export function placeInRoute(run, place) {
  return `${fileName(run, place.file)}:${place.line}`;
}

/** @param {Run} run @param {Route[string]} text @returns {Place | undefined} */
export function placeFrom(run, text) {
  const [, name, line] = /^(.*):(\d{1,9})$/s.exec(String(text)) ?? [];
  const file = [...run.fileNames.keys()].find((each) => fileName(run, each) === name);
  return file === undefined ? undefined : {file, line: Number(line)};
}

/** @param {Run} run @param {string} signature */
export function kernelNamed(run, signature) {
  return run.kernels.find((kernel) => kernel.kernel === signature);
}

/** The names of a run's kernels, with parameter types where those tell overloads apart. @param {Run} run */
export function kernelNames(run) {
  /** @type {Map<string, number>} */
  const uses = new Map();
  for (const {name} of run.kernels) uses.set(name, (uses.get(name) ?? 0) + 1);
  return run.kernels.map(({name, kernel}) => (uses.get(name) === 1 ? name : kernel));
}

/** @param {Run} run @param {Kernel} kernel */
export function bottleneckOf(run, kernel) {
  return run.timeLimits.find((limit) => limit.name === kernel.time?.bottleneck)?.label ?? '';
}

/** The index of the trace of the worst warp on a line, or -1. @param {Kernel} kernel @param {Place} place @param {string} [way] */
export function worstTraceAt(kernel, place, way) {
  return kernel.traces.findIndex((trace) =>
    trace.reasons.some(
      ({kind, file, line, waste}) =>
        waste > 0 && (way ?? kind) === kind && sameLine(place, {file: trace.files[file], line}),
    ),
  );
}

/** The index of the most wasteful access on a line, or -1. @param {Kernel} kernel @param {Place} place @param {string} [array] */
export function worstAccessAt(kernel, place, array) {
  const waste = (/** @type {KernelAccess} */ {sample}) => sample.total_cost - sample.total_ideal;
  const here = kernel.accesses.filter((access) => sameLine(access, place) && (!array || access.sample.array === array));
  return kernel.accesses.indexOf(here.sort((a, b) => waste(b) - waste(a))[0]);
}
