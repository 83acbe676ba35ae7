// The page's data: what `wont report --json` prints, with each note's body as a tree.

type Outcome = "before" | "stopped" | "repeated" | "let_through" | "missed" | "not_run" | "approved" | "destroyed" | "unknown";
type Markdown = string | [name: string, content: Markdown[], value: string];
type Child = Node | string | false | null | undefined | Child[];

interface Counted {
  rule: string;
  outcome: Outcome;
  win?: "mistake" | "false_claim";
  day: string;
  count?: number;
  session?: string;
}

interface Call extends Counted {
  at: string;
  session: string;
  text: string;
  detail?: string;
  show: string;
}

interface Rule {
  id: string;
  address: string;
  text: string;
  in_words: string | null;
  scope: string | null;
  action: "tell" | "remind" | "ask" | "deny";
  state: "on" | "muted" | "quiet" | "off" | "deleted";
  exceptions: string[];
  can_be_broken: boolean;
  since_day: string | null;
  counts: Partial<Record<Outcome, { calls: number; sessions: number }>>;
  replay: { chances: number; broken: number; unknown: number } | null;
  record: { told: number; tokens: number };
}

interface Note {
  id: string;
  address: string;
  kind: string;
  status: string;
  scope: string;
  topic: string;
  date: string;
  text: string;
  front_matter: string;
  body: Markdown[];
  links: string[];
  rejected?: string[];
  superseded_by?: string;
}

interface Health {
  score: number;
  edits_per_commit: number | null;
  tests_passed: boolean | null;
  docs_kept: boolean | null;
  files: number;
  corrections: number;
  rules_broken: number;
  reedited: string[];
}

interface Session {
  id: string;
  title: string;
  started: string;
  day: string;
  is_in_history: boolean;
  tokens: number;
  health: Health | null;
}

interface Task {
  session: string;
  show: string;
  started: string;
  asked: string;
  concluded: string;
  commits: string[];
  notes: string[];
  files: string[];
  more_files: number;
  tests: "not_needed" | "not_run" | "unknown" | "failed" | "passed";
}

interface Loss {
  path: string;
  lost_at: string | null;
  rescued_at: string | null;
  can_be_rescued: boolean;
}

interface ReportData {
  project: string;
  made_at: string;
  today: string;
  time_zone: string | null;
  totals: {
    mistakes_stopped: number;
    false_claims_caught: number;
    files_rescued: number;
    losses: number;
    tokens: number;
    median_tokens: number | null;
    sessions: number;
    tasks: number;
    notes: number;
    rules: number;
  };
  needs_you: { text: string; fix: string }[];
  review: { items: { question: string; evidence: string[] }[]; more: number };
  rules: Rule[];
  calls: Call[];
  unlisted_calls: Counted[];
  losses: Loss[];
  days_of_copies: number;
  health: { mood: string | null; trend: string | null; score: number | null; sessions: Health[]; sessions_needed: number };
  sessions: Session[];
  tasks: Task[];
  notes: Note[];
}

/** What an address shows. */
interface View {
  title: string;
  lead?: Child;
  content: Child;
}

/** A value on a day, in one of a chart's series. */
interface Point {
  day: string;
  series: string;
  value: number;
}
