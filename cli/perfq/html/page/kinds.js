/* What the store's groups of routines are called, and their colours throughout the page. */

/** @type {Record<string, [label: string, colour: string]>} */
const KINDS = {
  program: ["Own code", "compute"],
  thread: ["Own code", "compute"],
  user: ["Region", "compute"],
  function: ["Function", "compute"],
  loop: ["Loop", "compute"],
  sampled: ["Sampled", "sampled"],
  mpi: ["MPI", "mpi"],
  shmem: ["OpenSHMEM", "mpi"],
  omp: ["OpenMP", "openmp"],
  pthreads: ["Threads", "openmp"],
  io: ["I/O", "io"],
  sysio: ["I/O", "io"],
  stdio: ["I/O", "io"],
  heap: ["Heap", "other"],
  math: ["Maths", "other"],
  system: ["System", "other"],
  other: ["Other", "other"],
};

/** @param {string} group */
export function kindOf(group) {
  const [label, colour] = Object.keys(KINDS).includes(group) ? KINDS[group] : [group, "other"];
  return { label, colour };
}

/**
 * Whether a row's time is what no other row accounts for.
 * @param {string} group
 */
export function isOwnCode(group) {
  return group === "program" || group === "thread";
}

/** @param {{name: string, group: string}} routine */
export function titleOf({ name, group }) {
  if (group === "sampled") return `${name} (sampled)`;
  return isOwnCode(group) ? `${name} (own code)` : name;
}
