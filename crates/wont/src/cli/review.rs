//! `wont review`: a key an item on a terminal, or a list and flags without one.

use std::io::IsTerminal;

use anyhow::Result;
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use dialoguer::console::{Key, Term};
use strum::VariantNames;
use wont_core::note::SIZE_LIMIT;
use wont_lib::app::App;
use wont_lib::questions::{Answer, Draft, Form};
use wont_lib::review::{self, ReviewList};

use crate::render::Render;
use crate::terminal::{Format, read_input, say, say_prose, warn};

#[derive(Args)]
pub struct Review {
    /// Say yes to an item; may be repeated
    #[arg(long, value_name = "KEY")]
    accept: Vec<String>,
    /// Say no to an item, and never be asked again; may be repeated
    #[arg(long, value_name = "KEY")]
    reject: Vec<String>,
    /// The text for a `skill:` item; `-` is standard input
    #[arg(long, value_name = "FILE", requires = "accept")]
    draft: Option<String>,
    /// What a `skill:` item becomes
    #[arg(long = "as", value_name = "FORM", requires = "accept", value_parser = PossibleValuesParser::new(Form::VARIANTS).try_map(|word| word.parse::<Form>()))]
    form: Option<Form>,
    /// List every item, not just the first ten
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    format: Format,
}

impl Review {
    pub fn run(self, app: &App) -> Result<()> {
        if self.accept.is_empty() && self.reject.is_empty() {
            let digest = review::digest(app, self.all)?;
            let has_terminal = std::io::stdin().is_terminal() && std::io::stdout().is_terminal();
            let asks = has_terminal && !self.format.json && !digest.items.is_empty();
            return if asks { ask(app, &digest) } else { self.format.print_prose(&digest) };
        }
        let text = self.draft.map(|file| read_input(&file, SIZE_LIMIT)).transpose()?;
        let draft = (text.is_some() || self.form.is_some())
            .then(|| Draft { form: self.form.unwrap_or_default(), text });
        let yeses = self.accept.iter().map(|key| (key, Answer::Yes(draft.as_ref())));
        let mut done = Vec::new();
        let mut answers = yeses.chain(self.reject.iter().map(|key| (key, Answer::No)));
        let outcome = answers.try_for_each(|(key, answer)| {
            review::answer(app, key, answer).map(|line| done.push(line))
        });
        // The answers before one that failed stand.
        if self.format.json {
            self.format.print(&serde_json::json!(done))?;
        } else {
            done.iter().try_for_each(say)?;
        }
        outcome
    }
}

fn ask(app: &App, digest: &ReviewList) -> Result<()> {
    let terminal = Term::stdout();
    for (item, number) in digest.items.iter().zip(1..) {
        say_prose(format_args!("\n{number}/{}  {}", digest.items.len(), item.text()))?;
        terminal.write_str("  [y]es  [n]o, never ask again  [s]kip  [q]uit ")?;
        let answer = loop {
            match terminal.read_key()? {
                Key::Char('y' | 'Y') => break Some(Answer::Yes(None)),
                Key::Char('n' | 'N') => break Some(Answer::No),
                Key::Char('s' | 'S' | ' ') | Key::Enter => break None,
                Key::Char('q' | 'Q') | Key::Escape => return say(""),
                _ => {}
            }
        };
        terminal.clear_line()?;
        match answer.map(|answer| review::answer(app, &item.key, answer)) {
            Some(Ok(done)) => say(format_args!("  {done}"))?,
            Some(Err(error)) => warn(format_args!("{error:#}")),
            None => say("  Skipped.")?,
        }
    }
    match digest.more {
        0 => Ok(()),
        more => say(format_args!("\n`wont review --all` has {more} more.")),
    }
}
