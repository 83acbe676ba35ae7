//! Rules in the form that a tool hook loads: each is decoded only if an event could concern it.

use std::ops::{BitOr, Range};
use std::sync::OnceLock;

use super::{Rule, RunPattern, Trigger};
use crate::knowledge::Caveats;
use crate::note::{Card, Scope, Status};

/// The kinds of thing that an event holds, or that a rule's triggers are about.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Topics(u8);

impl Topics {
    pub const RUN: Self = Self(1);
    pub const COMMIT: Self = Self(1 << 1);
    pub const WRITE: Self = Self(1 << 2);
    pub const READ: Self = Self(1 << 3);
    pub const TOOL: Self = Self(1 << 4);
    pub const FAIL: Self = Self(1 << 5);
    pub const PROMPT: Self = Self(1 << 6);
    pub const STOP: Self = Self(1 << 7);

    fn of(rule: &Rule) -> Self {
        let topic = |trigger: &Trigger| match trigger {
            Trigger::Run(_) => Self::RUN,
            Trigger::Commit => Self::COMMIT,
            // A note on files is also told when one of them is read.
            Trigger::Write(..) if rule.is_told_on_reading() => Self::WRITE | Self::READ,
            Trigger::Write(..) => Self::WRITE,
            // Any call may search a file, and that is worked out only for a rule that asks.
            Trigger::Read(_) => Self::READ | Self::TOOL,
            Trigger::Tool(_) => Self::TOOL,
            Trigger::Fail(_) => Self::FAIL,
            Trigger::Prompt => Self::PROMPT,
            Trigger::Stop => Self::STOP,
            Trigger::Start => Self::default(),
        };
        rule.triggers.iter().map(topic).fold(Self::default(), BitOr::bitor)
    }
}

impl BitOr for Topics {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// Topics, id, landmarks and the encoded card.
type Packed<'a> = (u8, &'a str, &'a str, &'a [u8]);

#[derive(Debug, Default)]
pub struct RuleBook {
    volumes: Vec<Vec<u8>>,
    slots: Vec<Slot>,
    /// The ids of private notes, each of which replaces a note of that id in a later scope.
    private_ids: Vec<(usize, Range<usize>)>,
    pub caveats: Caveats,
}

#[derive(Debug)]
struct Slot {
    topics: Topics,
    volume: usize,
    /// Names, one a line, of which every path or program that the rule is about has one. Empty where there are none such.
    landmarks: Range<usize>,
    bytes: Range<usize>,
    card: OnceLock<Option<Box<Card>>>,
}

impl RuleBook {
    /// Encodes the rules among one scope's notes. One that is switched off stays, to hide what it replaces.
    pub fn pack<'a>(cards: impl IntoIterator<Item = &'a Card>) -> Vec<u8> {
        let encode = |card: &'a Card| {
            let rule = card.rule.as_ref()?;
            let runs = matches!(card.status, Status::Active | Status::Draft);
            let topics = if runs { Topics::of(rule) } else { Topics::default() };
            let landmarks = landmarks(rule).unwrap_or_default().join("\n");
            Some((topics.0, card.id.as_str(), landmarks, postcard::to_stdvec(card).ok()?))
        };
        postcard::to_stdvec(&cards.into_iter().filter_map(encode).collect::<Vec<_>>())
            .unwrap_or_default()
    }

    pub fn of(cards: &[Card]) -> Self {
        let mut book = Self::default();
        for scope in [Scope::Project, Scope::Global, Scope::Shared, Scope::Builtin] {
            book.add(scope, Self::pack(cards.iter().filter(|card| card.scope == scope)));
        }
        book
    }

    /// Adds what [`Self::pack`] made. Scopes are added in their order of precedence.
    pub fn add(&mut self, scope: Scope, packed: Vec<u8>) {
        let volume = self.volumes.len();
        let range_of = |part: &[u8]| {
            let start = part.as_ptr().addr() - packed.as_ptr().addr();
            start..start + part.len()
        };
        let earlier = self.private_ids.len();
        for (topics, id, landmarks, card) in
            postcard::from_bytes::<Vec<Packed<'_>>>(&packed).unwrap_or_default()
        {
            let is_same = |(volume, range): &(usize, Range<usize>)| {
                self.volumes[*volume][range.clone()] == *id.as_bytes()
            };
            if scope != Scope::Shared && self.private_ids[..earlier].iter().any(is_same) {
                continue;
            }
            if scope < Scope::Shared {
                self.private_ids.push((volume, range_of(id.as_bytes())));
            }
            self.slots.push(Slot {
                topics: Topics(topics),
                volume,
                landmarks: range_of(landmarks.as_bytes()),
                bytes: range_of(card),
                card: OnceLock::new(),
            });
        }
        self.volumes.push(packed);
    }

    /// The rules that are about any of these topics. `paths` are all the files and programs of the event, where those
    /// are known: a project may have hundreds of rules, each on its own few files or its own command.
    pub fn about(&self, topics: Topics, paths: Option<Vec<&str>>) -> impl Iterator<Item = &Card> {
        let is_near = move |slot: &&Slot| {
            let landmarks = &self.volumes[slot.volume][slot.landmarks.clone()];
            let is_landmark =
                |name: &str| landmarks.split(|byte| *byte == b'\n').any(|it| it == name.as_bytes());
            let has_one =
                |paths: &Vec<&str>| paths.iter().any(|path| path.split('/').any(is_landmark));
            landmarks.is_empty() || paths.as_ref().is_none_or(has_one)
        };
        let on_topic = self.slots.iter().filter(move |slot| slot.topics.0 & topics.0 != 0);
        on_topic.filter(is_near).filter_map(|slot| {
            let decode = || {
                let bytes = &self.volumes[slot.volume][slot.bytes.clone()];
                let mut card: Box<Card> = postcard::from_bytes(bytes).ok()?;
                self.caveats.apply(&mut card);
                Some(card)
            };
            slot.card.get_or_init(decode).as_deref()
        })
    }
}

fn landmarks(rule: &Rule) -> Option<Vec<&str>> {
    if rule.is_implied {
        return rule.files().next()?.landmarks();
    }
    let programs = rule.triggers.iter().map(|trigger| match trigger {
        Trigger::Run(RunPattern::Command(pattern)) if !pattern.program().contains('*') => {
            Some(pattern.program())
        }
        _ => None,
    });
    programs.collect()
}
