//! Quick tests that rule a trigger out before its note is decoded. A project may have thousands of rules, each on
//! its own command, its own few files or its own words. A key may be found by chance, but is never missed.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;
use wont_shell::Command;

use super::{EventAnalysis, Write};
use crate::rule::{Pattern, Rule, RunPattern, Touch, Trigger};

/// The length of the runs of bytes by which a text is known.
const GRAM: usize = 4;
/// A longer text holds nearly every gram's hash.
const LONGEST_TEXT: usize = 256 << 10;
const MOST_KEYS: usize = 128;

/// Hashes of what an event must hold. Zero asks for nothing.
#[derive(Clone, Copy, Default)]
pub(super) struct TriggerKey {
    /// A program that it runs, or a file or folder on the way to one that it touches.
    pub name: u32,
    /// How the name of such a file or folder ends, from its last dot.
    pub extension: u32,
    /// The first and the last gram of a literal in the text that it writes.
    pub text: u32,
}

/// What an event holds, worked out as far as some key asks.
pub(super) struct EventKeys<'a> {
    analysis: &'a EventAnalysis<'a>,
    programs: OnceCell<FxHashSet<u32>>,
    names_in_paths: OnceCell<FxHashSet<u32>>,
    /// A bit for each hash. `None` where any gram may be there.
    grams: OnceCell<Option<Vec<u64>>>,
}

impl TriggerKey {
    /// Any event that gives the trigger a chance to fire holds one of these.
    pub fn all_of_chance(trigger: &Trigger, _: &Rule) -> Vec<Self> {
        let mut keys = Vec::new();
        match trigger {
            Trigger::Run(RunPattern::Command(pattern))
            | Trigger::Line(RunPattern::Command(pattern))
                if !pattern.program().contains('*') =>
            {
                keys.push(Self { name: hash_name(pattern.program()), ..Self::default() });
            }
            Trigger::Write(_, paths) => {
                for glob in paths.relative_globs().unwrap_or_default() {
                    keys.push(Self {
                        name: glob.plain_names().next().map_or(0, hash_name),
                        extension: glob.extension().map_or(0, hash_name),
                        text: 0,
                    });
                }
            }
            _ => {}
        }
        if keys.is_empty() { vec![Self::default()] } else { keys }
    }

    /// Any event at which the trigger may break its rule holds one of these.
    pub fn all_of_breach(trigger: &Trigger, rule: &Rule) -> Vec<Self> {
        let trigger_keys = Self::all_of_chance(trigger, rule);
        let pattern = rule
            .pattern
            .as_ref()
            .filter(|_| matches!(trigger, Trigger::Write(touch, _) if *touch != Touch::Delete));
        let needles = pattern.map(Pattern::needles).unwrap_or_default();
        let texts = needles.iter().map(|needle| {
            let (first, last) = (needle.first_chunk()?, needle.last_chunk()?);
            Some(u32::from(hash_gram(first)) << 16 | u32::from(hash_gram(last)))
        });
        match texts.collect::<Option<FxHashSet<u32>>>() {
            Some(texts) if (1..=MOST_KEYS).contains(&(texts.len() * trigger_keys.len())) => {
                let with_texts =
                    |trigger_key: Self| texts.iter().map(move |&text| Self { text, ..trigger_key });
                trigger_keys.into_iter().flat_map(with_texts).collect()
            }
            _ => trigger_keys,
        }
    }
}

impl<'a> EventKeys<'a> {
    pub fn of(analysis: &'a EventAnalysis<'a>) -> Self {
        let (programs, names_in_paths, grams) = Default::default();
        Self { analysis, programs, names_in_paths, grams }
    }

    /// Whether the event holds all that a key asks for beside its name.
    pub fn hold_the_rest_of(&self, TriggerKey { extension, text, .. }: TriggerKey) -> bool {
        let has_text = |grams: &[u64]| {
            [text >> 16, text & 0xffff]
                .iter()
                .all(|gram| grams[*gram as usize / 64] >> (gram % 64) & 1 == 1)
        };
        (extension == 0 || self.names_in_paths().contains(&extension))
            && (text == 0 || self.grams().is_none_or(has_text))
    }

    pub fn programs(&self) -> &FxHashSet<u32> {
        self.programs.get_or_init(|| {
            let steps = self.analysis.steps().iter().flatten().map(|step| &step.command);
            let mut hashes = FxHashSet::default();
            for Command { invocation, .. } in self.analysis.script().commands.iter().chain(steps) {
                hashes.insert(hash_name(&invocation.program));
                hashes.extend(
                    invocation.synonyms().iter().map(|it| hash_name(&it.invocation.program)),
                );
            }
            hashes
        })
    }

    /// With their extensions.
    pub fn names_in_paths(&self) -> &FxHashSet<u32> {
        self.names_in_paths.get_or_init(|| {
            let writes = self.writes().chain(self.analysis.writes_in_folders());
            let places = writes.map(|write| &write.place).chain(self.analysis.reads());
            let mut hashes = FxHashSet::default();
            for name in places.flat_map(|place| place.path.split('/')) {
                hashes.insert(hash_name(name));
                hashes.extend(name.rfind('.').map(|dot| hash_name(&name[dot..])));
            }
            hashes
        })
    }

    fn grams(&self) -> Option<&[u64]> {
        let find = || {
            let mut bits = vec![0u64; (1 << u16::BITS) / 64];
            for write in self.writes().filter(|write| !write.removes()) {
                let texts = write.texts(self.analysis.world);
                if !texts.holds_all_added || texts.after.len() > LONGEST_TEXT {
                    return None;
                }
                for gram in texts.after.as_bytes().array_windows().map(hash_gram) {
                    bits[usize::from(gram / 64)] |= 1 << (gram % 64);
                }
            }
            Some(bits)
        };
        self.grams.get_or_init(find).as_deref()
    }

    fn writes(&self) -> impl Iterator<Item = &'a Write> {
        self.analysis.writes().iter().chain(self.analysis.inferred_writes())
    }
}

/// Never zero, and blind to case, as some file systems are.
fn hash_name(name: &str) -> u32 {
    xxhash_rust::xxh3::xxh3_64(name.to_lowercase().as_bytes()) as u32 | 1
}

/// Blind to the case of ASCII letters, so that a `(?i)` pattern has one key and not sixteen.
fn hash_gram(gram: &[u8; GRAM]) -> u16 {
    ((u32::from_le_bytes(*gram) | 0x2020_2020).wrapping_mul(0x9e37_79b1) >> 16) as u16
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use crate::event::{Event, EventKind, ToolAction, ToolCall};
    use crate::judge::RuleBook;
    use crate::judge::{EventAnalysis, Finding, judge, judge_rule};
    use crate::note::{Note, Scope};
    use crate::world::DetachedWorld;

    proptest! {
        #![proptest_config(crate::seeded(400))]

        #[test]
        fn no_trigger_key_hides_a_breach_or_a_doubt(
            when in r"((run|line) (npm|sed|echo|pip)|(write|delete) (src/\*\*|src/a\.ts|\*\.ts|a\.ts lib/|lib/\*\*/b\.ts|\*\.d/|\*\.t\?|\*\.\[jt\]s|\*\.md @source|!\*\.md))",
            pattern in r"(|(\(\?i\))?(legacy|as any|leg|legacy\|todo:)(\\b|\\\(|\\w\+)?)",
            command in r"(npm ci && |pip3 list; )?(echo '(Legacy|legacy\(|x as any|TODO:|new)' >>?|sed -i s/a/b/|rm|cat|mv c\.ts) (src/a\.ts|lib/x/b\.ts|a\.ts|\.ts|conf\.d/a|a\.md)",
        ) {
            let pattern = if pattern.is_empty() { pattern } else { format!("match: '{pattern}'") };
            let note = Note::parse(&format!("---\nwhen: {when}\n{pattern}\n---\nNo.")).unwrap();
            let card = note.into_card("no".into(), String::new(), Scope::Project, "".into(), 0);
            let call = ToolCall { id: String::new(), tool: "Bash".into(), action: ToolAction::Run { command } };
            let event = Event {
                session: String::new(),
                subagent: None,
                at: Default::default(),
                cwd: "/shop".into(),
                branch: None,
                kind: EventKind::Before { call },
            };
            let world = DetachedWorld { root: "/shop".into(), ..DetachedWorld::default() };
            let analysis = EventAnalysis::without_guards(&event, &world);
            let plain = judge_rule(card.rule.as_ref().unwrap(), card.scope, &analysis);
            let through = |book: &RuleBook| judge(book, &analysis, |_| true).pop().map(|it| it.finding);
            prop_assert_eq!(through(&RuleBook::of(std::slice::from_ref(&card))), plain.clone());

            let mut book = RuleBook::default();
            book.add(card.scope, &RuleBook::encode(std::slice::from_ref(&card)).unwrap()).unwrap();
            prop_assert_eq!(through(&book).unwrap_or(Finding::Kept), plain.unwrap_or(Finding::Kept));
        }
    }
}
