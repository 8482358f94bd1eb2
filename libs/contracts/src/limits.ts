const KIB = 1024;
const MIB = 1024 * KIB;

/** Every stated limit of size and count. Text limits count UTF-16 code units unless they say bytes. */
export const LIMITS = {
  planBytes: 10 * MIB,
  planTasks: 10_000,
  /** Links between tasks, after parents and checkpoints are expanded. */
  planLinks: 200_000,
  /** The plan's `defaults`, `setup` and `copy`, counted once for each task, since each gets a copy. */
  planInheritedBytes: 32 * MIB,
  planAgents: 200,
  /** In all of a project's unfinished plans. A new plan that would take it past this is refused. */
  unfinishedTasksPerProject: 100_000,
  /** Runs that wait for a runner and belong to no task. With this many, a request for another is refused. */
  pendingRunsPerProject: 10_000,
  /** Bodies of all routes but the one that takes a plan. */
  bodyBytes: 2 * MIB,
  nesting: 32,
  key: 200,
  title: 500,
  /** A command is one argument of `sh -c`, and Linux allows an argument 128 KiB. */
  commandBytes: 100 * KIB,
  prompt: MIB,
  checksPerTask: 50,
  tags: 50,
  retries: 100,
  slots: 1024,
  pageSize: 1000,
  /** The tail of a run's output that is kept as its summary, and as the output of a failure. */
  summary: 8 * KIB,
  /** An answer to a question, as JSON. */
  answer: 256 * KIB,
  /** What a reviewer is shown of a diff. It can read the rest. */
  reviewedDiff: 96 * KIB,
  /** What a prompt is told of its dependencies' results, all together. */
  dependencyContext: 64 * KIB,
  /** Model calls in a run and all the runs that resume it. */
  sessionSteps: 500,
  /** A project's shared text. A command gets it in one environment variable, for which Linux allows 128 KiB. */
  knowledge: 32_000,
  memory: 4000,
  message: 32 * KIB,
  /** How many agents in a row may set another to work before a person is asked. */
  rounds: 10,
  agentsPerProject: 1000,
  subAgentsPerCall: 50,
  mcpServersPerProject: 100,
  filesPerResult: 1000,
  transcriptEntry: 64 * KIB,
  /** With more of its output than this not yet in history, a run's writers are held back. */
  unsentBytesPerRun: 32 * MIB,
  /** Past this, a run goes on but only the tail of its output is kept. */
  transcriptBytesPerRun: 256 * MIB,
} as const;

/** What one gateway holds open at once. Each also counts against its `MUSTER_MAX_CONNECTIONS`. */
export const CONNECTION_LIMITS = { runners: 5000, eventStreams: 1000, a2aRequests: 1000 } as const;
