// What perfq writes into the page. Null is "not measured"; packed text is for unpack.js.

interface Data {
  version: string;
  run: Run;
  overview: Overview;
  profile: Profile;
  balance: { ranks: Query<Rank>; routines: Spread[]; threads: Query<ThreadSpread> | null };
  counters: Counters | Missing;
  flames: Flame[];
  matrix: Matrix | Missing;
  series: Series | Missing;
  sizes: Histograms | Missing;
  times: Histograms | Missing;
  timeline: Timeline | Missing;
}

interface Missing {
  missing: string;
  remedy: string | null;
}

interface Query<Row> {
  columns: (keyof Row & string)[];
  rows: unknown[][];
  left_out: number;
}

interface Run {
  name: string;
  program: string;
  command: string;
  user: string;
  mpi_library: string | null;
  state: string;
  start: number;
  elapsed_s: number | null;
  nodes: number;
  ranks_expected: number;
  ranks_reported: number;
  selected: [first: number, last: number][];
  naming: string; // perfq's options that name this run
  warnings: string[];
}

type SplitPart = "run_s" | "startup_s" | "compute_s" | "mpi_s" | "omp_s" | "io_s";
type Split = Record<SplitPart, number | null> & { estimated: boolean };
type Efficiency = Record<"parallel" | "load_balance" | "communication", number | null>;

interface Finding {
  kind: string;
  title: string;
  detail: string;
  site: string | null;
  command: string | null;
  seconds: number | null;
  share: number | null;
}

interface Overview {
  split: Split;
  efficiency: Efficiency;
  peak_memory: { bytes: number; rank: number } | null;
  not_measured: string[];
  findings: Finding[];
  is_partial: boolean;
}

interface Routine {
  name: string;
  group: string;
  ranks: number;
  calls: number | null;
  percent: number | null;
  excl_avg_s: number;
  excl_min_s: number;
  excl_max_s: number;
  incl_avg_s: number;
  per_call_s: number | null;
  bytes: number | null;
  estimated: number;
}

interface Profile {
  routines: Query<Routine>;
  samples: Query<{ samples: number; event: string | null; ranks: number }>;
  sample_gaps: string[];
}

interface Rank {
  rank: number;
  node: string;
  state: string;
  elapsed_s: number | null;
  mpi_s: number | null;
  max_rss_bytes: number | null;
  in_call: string | null;
  peer: number | null;
  estimated: number;
}

interface Spread {
  name: string;
  group: string;
  estimated: boolean;
  times: string; // packed, for each rank: microseconds plus 1, or 0 if unknown
}

interface ThreadSpread {
  name: string;
  threads: number;
  avg_s: number;
  min_s: number;
  max_s: number;
  max_thread: number;
  imbalance_s: number;
  estimated: number;
}

interface CounterMeasure {
  name: string;
  meaning: string | null;
  is_metric: boolean;
  reason: string | null; // why some or all ranks did not count it
}

interface Counted {
  name: string | null; // null for the whole program
  amounts: ([value: number, estimated: number, partial: number] | null)[]; // by measure
}

interface Counters {
  measures: CounterMeasure[];
  rows: Counted[];
  left_out: number;
}

interface Flame {
  kind: "timed" | "sampled";
  event: string | null; // if set, a microsecond stands for one of these
  names: [name: string, group: string][];
  // Widest first. A root's parent is -1.
  frames: [parent: number, name: number, total: number, own: number, calls: number, est: number][];
  left_out: number;
}

interface Matrix {
  block: number; // ranks along one side of a cell
  side: number; // cells along one side of the matrix
  kinds: { kind: "p2p" | "rma" | "shmem"; cells: string }[];
  nodes: Query<{ rank: number; node: string }>; // of all ranks, selected or not
}

interface Extreme {
  figure: number;
  rank: number;
}

interface Plot {
  metric: string;
  kind: string;
  unit: string;
  is_level: boolean;
  estimated: boolean;
  ranks: number;
  mean: number;
  least: Extreme;
  most: Extreme;
  peak: Extreme;
  columns: ([lowest: number, mean: number, highest: number] | null)[];
}

interface Series {
  from_s: number;
  to_s: number;
  plots: Plot[];
  left_out: number;
}

interface Histogram {
  name: string;
  group: string;
  buckets: [bucket: number, count: number, sum: number][]; // of nanoseconds or of bytes
}

interface Histograms {
  traced: boolean;
  routines: Histogram[];
}

interface Label {
  first_rank: number;
  last_rank: number;
  thread: number;
  node: string | null;
  first_ns: number;
  last_ns: number;
}

interface Timeline {
  from_ns: number;
  to_ns: number;
  slice_ns: number; // 0 if the rows have every call
  lanes_per_row: number;
  routines: [name: string, group: string, site: string | null][];
  labels: Label[];
  rows: string[];
  messages: string;
  message_stride: number;
  strays: number;
  dropped: number;
}
