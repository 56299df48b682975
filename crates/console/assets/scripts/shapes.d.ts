// What the routes under /console/api/ answer. For the type checker alone: it is never served.

export type Page<T> = { items: T[]; older: number | null };
export type Origin = "owner" | "agent" | "guest" | "outside";
export type Notice = { kind: string; text: string };

export type Home = {
  language: "en" | "zh";
  today: string;
  agents: string[];
  waiting: number;
  commands: { name: string; argument: string; help: [string, string] }[];
};

export type Operation = {
  id: number;
  at: string;
  author: Origin;
  reason: string;
  paths: string[];
  reverts: number | null;
  taken_back?: boolean;
};
export type EditableFile = { path: string; text: string; hash: string | null };

export type Assessment = {
  confidence: number | null;
  flag: string;
  suggestion: string;
  correction?: string;
  calibrated: boolean;
};
export type TurnRecord = {
  outcome: "completed" | "incomplete" | "waiting" | "handed_back" | "cancelled" | "failed";
  cause?: string;
  model: string;
  speaker?: Origin;
  rules: string[];
  failed_checks?: { rule: string; check: string; repaired: boolean }[];
  memories?: string[];
  usage: { input: number; output: number };
  millis: number;
  confidence?: Assessment | null;
  context: {
    window: number;
    sections: { section: string; tokens: number; items: number; left_out?: number }[];
  };
};
export type ToolUse = { id: string; name: string; arguments: string; result?: string; failed?: boolean };
export type Exchange = {
  turn: string;
  at: string;
  ask: string;
  tools: ToolUse[];
  reply: string;
  record: TurnRecord;
  rules: [string, string][];
  rating: "up" | "down" | null;
  changes: Operation[];
  facts: string[];
};
export type Rendered = { html: string; exchange: Exchange };
export type Ending = { type: "done"; turn?: string; text: string; notices: Notice[] };
export type TurnEvent =
  | { type: "started"; conversation: string }
  | { type: "activity" | "text" | "reasoning" | "error"; text: string }
  | { type: "draft" }
  | { type: "tool"; call: ToolUse; failed?: boolean }
  | Ending;

export type Approval = {
  id: number;
  agent: string;
  conversation: string | null;
  kind: string;
  question: string;
  detail: { calls?: ToolUse[] } | null;
  grant: string;
  asked_at: string;
};
export type Pair = {
  role: string;
  ask: string;
  without: string;
  with: string;
  succeeded: [boolean, boolean] | null;
};
export type Trial = {
  model: string;
  pairs: Pair[];
  tally: { wins: number; losses: number };
  verdict: string;
};
export type Debate = {
  opinions: { adviser: string; opening: string; answer: string }[];
  ruling: string | null;
  reason: string;
  dissent: string;
};
export type Step =
  | { step: "tried" | "replayed" | "interrupted"; trial: Trial }
  | { step: "debated"; debate: Debate }
  | { step: "discussed"; words: string; answer: string }
  | { step: "ended"; report: string }
  | { step: "asked" | "applied" };
export type Proposal = {
  id: string;
  at: string;
  stage: string;
  level: number;
  fingerprint: string;
  summary: string;
  problem: string;
  expected_effect: string;
  diff: string;
  steps: [string, Step][];
};

export type Rule = {
  id: string;
  text: string;
  tier: "constitution" | "experience";
  status: string;
  when: string | null;
  context: string | null;
  unless: string | null;
  checks: string[];
  gene: {
    since: string;
    created: string;
    triggered: number;
    successes: number;
    failures: number;
    last_triggered: string | null;
    is_habit: boolean;
    is_retirement_candidate: boolean;
  };
};
export type RuleDetail = Rule & {
  path: string;
  said: string | null;
  conversation: string | null;
  example: { ask: string; reply: string; rejected?: string } | null;
  proposals: Proposal[];
  firings: [string, [number, number, number, number]][];
};
export type Health = {
  health_score: number;
  health_grade: string;
  details: { changes: string[]; warnings: string[]; questions: string[] };
};

export type Day = {
  turns: number;
  corrected: number;
  succeeded: number;
  failed: number;
  tokens: number;
  changed?: string[];
};
export type Reliability = {
  model: string;
  outcomes: number;
  error: number | null;
  bins: { stated: number; right: number; count: number }[];
};

export type Recalled = {
  id: string;
  kind: "message" | "fact" | "note" | "document" | "summary";
  text: string;
  at: string | null;
  origin: Origin;
  source: string;
  superseded: boolean;
  shared_by: string | null;
};
export type Recorded = {
  id: number;
  at: string;
  conversation: string | null;
  subject: string | null;
  kind: string;
  origin: Origin;
  event: Record<string, unknown> | null;
};
export type Agent = {
  name: string;
  model: string | null;
  rules: number;
  constraints: { text: string; enforced: boolean }[];
  problem: string | null;
};

export type Anchor = Record<"L1" | "L2" | "L3", Record<string, unknown>>;
export type Bot = {
  channel: string;
  name: string;
  agent: string | null;
  handle: string | null;
  state: string;
  problem: string | null;
  owners: unknown[];
  waiting: unknown[];
  unsent: number;
};
export type TopicRecord = { topic: string; verified: number; right: number; overconfidence: number | null };

export type Need = {
  satisfaction: number;
  tension: number;
  probability: number;
  importance: number;
  starving: boolean;
  about: string;
};
export type Pending = {
  id: number;
  title: string;
  need: string;
  stage: string;
  starving: boolean;
  expires_at: string;
  self_report: string | null;
};
export type Resolved = { title: string; need: string; detail: string; outcome: string | null };
export type Intention = {
  id: number;
  text: string;
  kind: string;
  source: string;
  status: string;
  alone: boolean;
  created_at: string;
  due_at: string | null;
  result: string | null;
  question?: {
    text: string;
    options: { label: string; merit: string }[];
    plan: string | null;
    reason: string | null;
    expected: string | null;
    fallback: string | null;
  };
};

export type Reads = {
  drive: {
    status: {
      needs: Record<string, Need>;
      tier: string;
      last_cycle: string | null;
      resting_until: string | null;
    };
    gate: {
      gate: string;
      pending: Pending[];
      execution_rate: number | null;
      recent: Resolved[];
    };
    history: { at: string; needs: Record<string, number> }[];
  };
  intentions: Intention[];
  bots: Bot[];
  predictions: {
    record: { topics: TopicRecord[] };
    latest: {
      at: string;
      topic: string;
      context: string;
      predicted: string;
      confidence: number | null;
      status: string;
      verification: { actual: unknown } | null;
    }[];
  };
  home: Home;
  agents: {
    agents: Agent[];
    soul: EditableFile;
    anchor: Anchor | null;
    paused: boolean;
    learning: boolean;
    memory: boolean;
    confidence: boolean;
  };
  conversations: { id: string; last_turn_at: string; opening: string }[];
  transcript: Page<Rendered> & { waiting: Approval[]; busy: boolean };
  inbox: { approval: Approval; proposal: Proposal | null }[];
  proposals: Page<Proposal>;
  proposal: Proposal;
  rules: { rules: Rule[]; health: Health; problems: { file: string | null; text: string }[] };
  rule: RuleDetail;
  file: EditableFile;
  changes: Page<Operation>;
  diff: string;
  questions: { agent: string; intention: Intention }[];
  progress: [string, Day][];
  counting: boolean;
  calibration: Reliability;
  facts: Page<Recalled>;
  memory: Recalled | null;
  "memory/files": string[];
  "memory/search": Recalled[];
  journal: Page<Recorded> & { kinds: string[] };
};

export type Writes = {
  agents: string;
  "bots/pair": { person: { id: string; name: string } };
  "drive/cycle": { gate: string; actions: Pending[] };
  "drive/satisfy": unknown;
  "drive/run": Resolved[];
  "drive/resolve": unknown;
  intentions: Intention;
  "intentions/steer": Intention;
  "intentions/answer": Intention;
  pause: boolean;
  stop: null;
  feedback: Notice[];
  proposal: Proposal;
  learn: Notice[];
  rules: string;
  "rule/status": string;
  "rule/share": string[];
  "rule/remove": Operation;
  file: Operation;
  undo: { operation: Operation };
  facts: { operation: number | null };
  "memory/survey": { count: number; items: Recalled[] };
  "memory/forget": { still_quoted_in: string[] };
};
