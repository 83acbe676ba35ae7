//! The audit as one screen.

use std::fmt::{self, Formatter};

use serde::Serialize;
use wont_core::learning::recurring::{Kind, Recurrence};
use wont_core::replay::Trend;
use wont_core::text::{count, excerpt, some_of};
use wont_lib::audit::{AuditReport, Found};

use super::Render;
use crate::clock::day;

const RULES_SHOWN: usize = 8;
const EXAMPLES_SHOWN: usize = 3;
const OTHERS_SHOWN: usize = 3;
const TEXT_WIDTH: usize = 86;

#[derive(Serialize)]
pub struct Screen<'a> {
    #[serde(flatten)]
    pub report: &'a AuditReport,
    /// Whether a question follows, which may only be about rules that were shown.
    #[serde(skip)]
    pub is_asking: bool,
    #[serde(skip)]
    pub shows_all: bool,
}

impl Render for Screen<'_> {
    fn render(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let report = self.report;
        if report.files.is_empty() {
            writeln!(
                out,
                "{} has no instruction file to audit \
                 (CLAUDE.md, AGENTS.md, GEMINI.md, .claude/rules or Cursor rules).\nWrite what the agent must follow in CLAUDE.md, such as \"Never run `npm`; use \
                 `pnpm`.\", and run `wont audit` again.",
                report.project
            )?;
        } else {
            self.rules(out)?;
        }
        self.conduct(out)?;
        self.drafted_from_history(out)?;
        let repeated = report.recurring.iter().filter(|it| it.times > 1).map(recurrence);
        self.section(out, "What keeps coming back:", Vec::from_iter(repeated).into_iter())?;
        let set_aside = report.set_aside.iter().map(|rule| {
            let reason = rule.doubt.as_ref().map_or("", |doubt| &doubt.reason);
            format!("[{}] {}: {reason}", rule.record.id, rule.source)
        });
        self.section(
            out,
            "Not proposed, because the project itself does not follow them:",
            set_aside,
        )?;
        self.unchecked(out)?;
        self.section(
            out,
            "Adopted rules whose instruction has changed or is gone:",
            report.drifted.iter().map(ToString::to_string),
        )?;
        let missing =
            report.missing.iter().map(|each| format!("`{}` ({})", each.cited, each.source));
        self.section(out, "Named in your instructions, but not found:", missing)?;
        let failing = report.failing.iter().map(|each| {
            format!(
                "`{}` failed {} of {} times ({})",
                each.command, each.failed, each.runs, each.source
            )
        });
        self.section(out, "Commands in your instructions that usually fail:", failing)?;
        self.cost(out)?;
        report.faults.iter().try_for_each(|fault| write!(out, "\n{fault}"))?;
        if !self.is_asking && report.rules.iter().any(|rule| !rule.adopted) {
            write!(
                out,
                "\nEnforce the rules with `wont audit --adopt all`, or some with `--adopt ID…`."
            )?;
        }
        Ok(())
    }
}

impl Screen<'_> {
    fn rules(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let AuditReport { project, rules, sessions, .. } = self.report;
        let rules = Vec::from_iter(rules.iter().filter(|rule| rule.is_from_a_file()));
        let (found, broken) = (
            count(rules.len(), "rule"),
            rules.iter().filter(|rule| rule.record.broken > 0).count(),
        );
        match sessions {
            _ if rules.is_empty() => {
                return writeln!(
                    out,
                    "No instruction of {project} can be checked by a pattern alone."
                );
            }
            0 => writeln!(
                out,
                "The instructions of {project} hold {found} that Wont can enforce. There is no \
                 history here to replay them on yet; if you keep transcripts elsewhere, `wont \
                 ingest PATH --project .` reads them.\n"
            )?,
            _ => writeln!(
                out,
                "In {} of {project}, the agent broke {broken} of the {found} that Wont can \
                 check.\n\n{:>12}",
                count(*sessions, "session"),
                "broken"
            )?,
        }
        let shown = if self.shows_all || self.is_asking { rules.len() } else { RULES_SHOWN };
        rules
            .iter()
            .take(shown)
            .enumerate()
            .try_for_each(|(place, rule)| self.rule(out, place, rule))?;
        more(out, rules.len(), shown)
    }

    fn conduct(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let AuditReport { conduct, sessions, .. } = self.report;
        if *sessions == 0 || conduct.is_empty() {
            return Ok(());
        }
        writeln!(out, "\nWhat else Wont found in {}:", count(*sessions, "session"))?;
        for rule in conduct {
            let what = count(rule.broken, &rule.id.replace('-', " "));
            let spread = format!(", in {}", count(rule.sessions, "session"));
            writeln!(out, "  {what}{} [{}]", if rule.broken > 0 { &spread } else { "" }, rule.id)?;
            for example in rule.examples.iter().take(if self.shows_all { usize::MAX } else { 1 }) {
                let detail = excerpt(&example.detail, TEXT_WIDTH * 2);
                writeln!(
                    out,
                    "    {}: {detail} (`wont show {}`)",
                    day(example.date),
                    example.show
                )?;
            }
        }
        Ok(())
    }

    fn drafted_from_history(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let rules = Vec::from_iter(self.report.rules.iter().filter(|rule| !rule.is_from_a_file()));
        if !rules.is_empty() {
            writeln!(out, "\nDrafted from your past sessions:")?;
        }
        rules.iter().try_for_each(|rule| {
            let adopted = if rule.adopted { " · adopted" } else { "" };
            let Found { record, action, source, .. } = rule;
            writeln!(out, "  {}\n    [{}] · {action} · {source}{adopted}", record.text, record.id)
        })
    }

    fn rule(&self, out: &mut Formatter<'_>, place: usize, rule: &Found) -> fmt::Result {
        let counts = &rule.record;
        let (score, margin) = match counts.chances - counts.unknown {
            _ if self.report.sessions == 0 => (String::new(), 0),
            0 => ("-".to_owned(), 12),
            decided => (format!("{} of {decided}", counts.broken), 12),
        };
        writeln!(out, "{score:>margin$}  {}", rule.record.text)?;
        let mut facts =
            vec![format!("[{}]", rule.record.id), rule.action.to_string(), rule.source.clone()];
        facts.extend((!rule.is_loaded).then(|| "your agent does not load this file".to_owned()));
        facts.extend(rule.adopted.then(|| "adopted".to_owned()));
        if counts.broken > 0 {
            facts.push(
                rule.since.map_or("undated".to_owned(), |since| format!("since {}", day(since))),
            );
            facts.push(format!("in {}", count(counts.sessions, "session")));
            facts.extend(
                (counts.stopped > 0).then(|| format!("{} stopped before running", counts.stopped)),
            );
            facts.extend(
                counts.trend.filter(|trend| *trend != Trend::Steady).map(|trend| trend.to_string()),
            );
        } else if counts.broken_earlier > 0 {
            facts.push(format!(
                "broken {} before it was written",
                count(counts.broken_earlier, "time")
            ));
        }
        facts.extend(
            (counts.unknown > 0).then(|| format!("{} could not be judged", counts.unknown)),
        );
        writeln!(out, "{:margin$}    {}", "", facts.join(" · "))?;
        if let Some(doubt) = &rule.doubt {
            writeln!(out, "{:margin$}    may be wrong: {}", "", doubt.reason)?;
        }
        let shown = if self.shows_all { usize::MAX } else { usize::from(place < EXAMPLES_SHOWN) };
        counts.examples.iter().take(shown).try_for_each(|example| {
            let what = if example.detail.is_empty() { &example.call } else { &example.detail };
            let (day, what) = (day(example.date), excerpt(what, TEXT_WIDTH - 22));
            writeln!(out, "{:margin$}    {day}: {what} (`wont show {}`)", "", example.show)
        })
    }

    fn unchecked(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let AuditReport { unchecked, recurring, .. } = self.report;
        let directives = count(unchecked.len(), "instruction");
        let need = if unchecked.len() == 1 { "needs" } else { "need" };
        let is_open = unchecked.iter().any(|each| !each.was_asked);
        match (unchecked.is_empty(), is_open && !self.is_asking) {
            (true, _) if self.is_asking || recurring.iter().all(|it| it.times == 1) => {}
            (true, _) => {
                writeln!(out, "\n`wont audit --ask` has your agent draft rules from that.")?
            }
            (false, true) => writeln!(
                out,
                "\n{directives} {need} judgement to check. `wont audit --ask`, or `/wont:audit`, has your agent \
                 draft rules for those that it can."
            )?,
            (false, false) => writeln!(out, "\n{directives} {need} judgement to check.")?,
        }
        let mut shown = unchecked.iter().filter(|_| self.shows_all);
        shown.try_for_each(|each| {
            writeln!(out, "  {}: {}", each.source, excerpt(&each.text, TEXT_WIDTH))
        })
    }

    fn section(
        &self,
        out: &mut Formatter<'_>,
        title: &str,
        lines: impl ExactSizeIterator<Item = String>,
    ) -> fmt::Result {
        let (total, shown) = (lines.len(), if self.shows_all { usize::MAX } else { OTHERS_SHOWN });
        if total > 0 {
            writeln!(out, "\n{title}")?;
        }
        lines.take(shown).try_for_each(|line| writeln!(out, "  {line}"))?;
        more(out, total, shown)
    }

    fn cost(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let mut files: Vec<_> = self.report.files.iter().collect();
        files.sort_by_key(|file| std::cmp::Reverse(file.tokens));
        let total: usize = files.iter().map(|file| file.tokens).sum();
        let each: Vec<String> =
            files.iter().map(|file| format!("{} {}", file.path, file.tokens)).collect();
        match files[..] {
            [] => Ok(()),
            [only] => {
                writeln!(out, "\n{} costs about {total} tokens each time it is loaded.", only.path)
            }
            _ => {
                let shown = if self.shows_all { each.len() } else { OTHERS_SHOWN };
                writeln!(out, "\nThe files cost about {total} tokens: {}.", some_of(&each, shown))
            }
        }
    }
}

fn recurrence(recurrence: &Recurrence) -> String {
    let often =
        format!("{} in {}", count(recurrence.times, "time"), count(recurrence.sessions, "session"));
    let short =
        |text: &Option<String>| excerpt(text.as_deref().unwrap_or_default(), TEXT_WIDTH / 2);
    let text = excerpt(&recurrence.text, TEXT_WIDTH);
    match recurrence.kind {
        Kind::Request => format!("You said \"{text}\" {often}."),
        Kind::Objection => {
            format!("You stopped `{}` and then said \"{text}\", {often}.", short(&recurrence.call))
        }
        Kind::Error => {
            format!(
                "An error like \"{text}\" came {often}; `{}` then worked.",
                short(&recurrence.fix)
            )
        }
    }
}

fn more(out: &mut Formatter<'_>, total: usize, shown: usize) -> fmt::Result {
    match total.saturating_sub(shown) {
        0 => Ok(()),
        hidden => writeln!(out, "  and {hidden} more (`wont audit --all`)"),
    }
}
