//! Has the user's own client answer the request. Nothing else in Wont starts a model for the audit.

use std::fs::File;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};
use wont_agents::question::{self, Answerer, Printed, Question};
use wont_core::text::excerpt;
use wont_store::files;

use super::answer::{self, LARGEST_ANSWER, Outcome};
use super::material::Material;
use super::request::Request;
use crate::app::App;
use crate::run::process::{Exit, supervise};

const ROLE: &str = "You turn written instructions into rules that a program checks. You use no tools, and you answer with JSON alone.";

/// For the request and for the drafts that go back, together.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub time: Duration,
    /// In US dollars.
    pub cost: f64,
}

pub struct Asker {
    client: &'static dyn Answerer,
    program: PathBuf,
    limits: Limits,
}

impl Asker {
    pub fn find(app: &App, limits: Limits) -> Result<Self> {
        let (client, program) = question::find(&app.folders.home).context(
            "none of `claude`, `codex` and `gemini` is on the PATH. Give any model what `wont audit \
             --prompt` prints, and its answer to `wont audit --answer FILE`",
        )?;
        Ok(Self { client, program, limits })
    }

    /// What will be sent, and to whom.
    pub fn notice(&self, request: &Request) -> String {
        let time = jiff::SignedDuration::try_from(self.limits.time).unwrap_or_default();
        let cost = if self.client.limits_cost() {
            format!(" or ${}", self.limits.cost)
        } else {
            String::new()
        };
        format!(
            "This sends about {} tokens through your {} to its model, billed to your account: {}. The model gets no \
             tools, and is stopped after {time:#}{cost}. `wont audit --prompt` prints the text.",
            request.tokens(),
            self.client.title(),
            request.contents(),
        )
    }

    /// Each answer is kept as it comes, so a failure loses nothing.
    pub fn ask(&self, app: &App, material: &mut Material, request: &Request) -> Result<Outcome> {
        let (start, title) = (Instant::now(), self.client.title());
        let round = |material: &mut Material, request: &Request, share: f64, step: &str| {
            let _step = app.step(step);
            let time = self.limits.time.saturating_sub(start.elapsed());
            let answer = self.put(app, request, time, self.limits.cost * share)?;
            answer::take(app, material, request, &answer::parse(&answer)?)
        };
        let first = round(material, request, 0.75, &format!("{title} is drafting rules"))
            .with_context(|| format!("{title} drafted no rules"))?;
        let again = (first.sent_back > 0).then(|| Request::of_sent_back(app, material)).flatten();
        let Some(again) = again else { return Ok(first) };
        let second = round(material, &again, 0.25, &format!("{title} is fixing its drafts"))
            .with_context(|| {
                format!("{title} did not fix the drafts that failed; the others are kept")
            })?;
        let dropped = first.dropped + first.sent_back.saturating_sub(second.kept);
        Ok(Outcome { kept: first.kept + second.kept, sent_back: 0, dropped })
    }

    fn put(&self, app: &App, request: &Request, time: Duration, max_cost: f64) -> Result<String> {
        let folder = tempfile::Builder::new().prefix("wont-ask-").tempdir()?;
        let schema = answer::schema();
        let question = Question { role: ROLE, schema: &schema, max_cost, folder: folder.path() };
        let mut command = self.client.command(&self.program, &question)?;
        let errors = folder.path().join("errors");
        command.stderr(File::create(&errors)?);
        let mut output = String::new();
        let exit = supervise(command, &request.text, time, |line| {
            // Claude Code prints the answer twice.
            if output.len() < 4 * LARGEST_ANSWER {
                output.extend([line, "\n"]);
            }
        });
        self.client
            .leftovers(&app.home(), &question)
            .iter()
            .try_for_each(|it| files::remove_folder(it))?;
        match exit? {
            Exit::OutOfTime => bail!("it did not answer in time; `--timeout` gives it longer"),
            Exit::Interrupted => bail!("it was interrupted"),
            Exit::ByItself => {}
        }
        let printed = Printed { output: &output, errors: &files::read_text(&errors)? };
        self.client.read(&printed).map_err(|said| anyhow!("it said \"{}\"", excerpt(&said, 300)))
    }
}
