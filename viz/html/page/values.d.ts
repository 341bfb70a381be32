// The data of witnesses, watches and a trace's values, as report/json_values.hpp and ../watch_data.cpp write it.

interface ThreadAccess {
  kind: 'load' | 'store' | 'atomic';
  where: Place;
  element: string;
  value: string;
}

interface Stretch {
  opening: Place;
  closing: Place;
  accesses: ThreadAccess[];
  racing: number;
  omitted_before: number;
  omitted_after: number;
  open_ended?: boolean;
}

interface Witness {
  launch: number;
  block: Dim3;
  thread: Dim3;
  block_index: number;
  thread_index: number;
  where: Place;
  step?: number;
  instruction?: number;
  stretch?: Stretch;
}

interface Finding {
  witnesses?: Witness[];
}

interface NamedValue {
  name: string;
  value: string;
}

interface WatchedWrite {
  where: Place;
  value: string;
  deed: string;
  writer: string;
  omitted_before?: number;
  kernel?: string;
  by?: Witness;
  loads?: ThreadAccess[];
  earlier_loads?: number;
  variables?: NamedValue[];
}

interface NanOrigin {
  kernel: string;
  by: Witness;
  callers?: Place[];
  made: boolean;
  how: string;
  maker: string;
  variables?: NamedValue[];
}

interface Watch {
  headline: string;
  is_watched: boolean;
  notes: string[];
  nan?: NanOrigin;
  writes: WatchedWrite[];
}

interface RunFacts {
  watches: Watch[];
}

type ValueKind = 'variable' | ThreadAccess['kind'];
type TracedName = [name: string, type: string, function: string, file: number, firstLine: number, lastLine: number];
type TracedValues = [
  step: number,
  instruction: number,
  kind: ValueKind,
  name: number,
  lanes: number,
  values: string[],
  elements: string[],
];

interface RawTrace {
  cut_short?: boolean;
  names?: TracedName[];
  values?: TracedValues[];
}

/** A variable or an access at one move. Each list has an entry for each lane that has a value. */
interface ValueRow {
  kind: ValueKind;
  name: string;
  type: string;
  values: (string | undefined)[];
  elements: (string | undefined)[];
  /** The lanes that got their value in this move. */
  fresh: number;
}
