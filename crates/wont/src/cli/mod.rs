//! The command line, which is the person.

mod audit;
mod data;
mod help;
pub mod history;
mod limits;
mod notes;
mod pick;
mod project;
mod purge_value;
mod reference;
mod report;
mod rescue;
mod review;
mod rules;
mod run;
mod setup;

use std::process::ExitCode;

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use wont_agents::{Agent, all_agents};
use wont_core::note::Scope;
use wont_lib::app::App;
use wont_lib::{doctor, maintain, memory, status};

use crate::terminal::{self, Format, say, warn};
use crate::{mcp, system};

/// Memory, enforcement and learning for AI coding agents
#[derive(Parser)]
#[command(name = "wont", version)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Connect Wont to your coding agents, or upgrade it to this build
    Install {
        #[command(flatten)]
        only: OneAgent,
        /// Search by meaning too: download a model of 91 MB, or take it from FOLDER
        #[arg(long, value_name = "FOLDER")]
        semantic: Option<Option<std::path::PathBuf>>,
    },
    /// Take out what `install` put in, and keep the memory
    Uninstall(OneAgent),
    /// Save the project's stack and commands, and list open questions
    Init {
        /// Put the project's notes from onboarding in the repository's `.wont/`, for the team
        #[arg(long)]
        shared: bool,
        #[command(flatten)]
        format: Format,
    },
    /// Check that everything works, and say how to fix what does not
    Doctor {
        /// Repair what can be repaired
        #[arg(long)]
        fix: bool,
        #[command(flatten)]
        format: Format,
    },
    /// Bring in what other memory tools hold
    Import {
        /// A tool's folder; without any, each tool's usual places
        folders: Vec<std::path::PathBuf>,
        /// Show the plan and change nothing
        #[arg(long)]
        dry_run: bool,
        #[command(flatten)]
        format: Format,
    },
    /// Show what Wont does, without an agent
    Demo(report::Demo),
    /// Save a note for the agent, or a rule
    Remember(Box<notes::Remember>),
    /// Search notes and past sessions
    Recall(history::Recall),
    /// Find the task that wrote a file or a line: what was asked, and the reason given
    Why(history::Why),
    /// List the notes and rules that apply here
    List(notes::List),
    /// Print a note, a topic, a past session, or the map of the memory
    Show(notes::Show),
    /// Change a note, in your editor or with --set
    Edit(notes::Edit),
    /// Delete a note, or switch a built-in one off
    Forget(notes::Forget),
    /// Take back the last change to a note or a mute
    Undo {
        /// Take back the last change to this note
        id: Option<String>,
    },
    /// List the unsaved work that was lost, or put it back
    Rescue(rescue::Options),
    /// Explain what the rules would say to a call, without running it
    Check(rules::Check),
    /// Try rules on this project's history
    Replay(rules::Replay),
    /// Show which of your instructions were broken, and enforce them
    Audit(audit::Options),
    /// Silence one note or all, for a session or until undone
    Mute(rules::Mute),
    /// Turn a muted note back on
    Unmute(rules::Unmute),
    /// Show what the latest session changed and checked, and the project's health
    Status {
        /// A session's id, or its first characters
        #[arg(long, value_name = "ID")]
        session: Option<String>,
        /// Print only the session's receipt, as Markdown for a pull request
        #[arg(long, conflicts_with = "json")]
        markdown: bool,
        #[command(flatten)]
        format: Format,
    },
    /// Show which checkouts share this project's memory, or regroup them
    Project(project::Options),
    /// Open a page on what Wont did for you, and at what cost
    Report(report::Options),
    /// Print what the agent is told at the start of a session
    Brief(rules::Brief),
    /// Sum up a day or a week across projects, with the next tasks
    Digest(history::Digest),
    /// Give the agent a task to do unattended, in a worktree of its own
    Run(run::Options),
    /// Read your agents' past sessions now, as Wont does by itself
    Ingest(history::Ingest),
    /// Answer Wont's open questions about your notes
    Review(review::Review),
    /// Promote, merge and archive notes, as Wont does daily by itself
    Maintain(Format),
    /// Write your notes and history to one .tar.gz
    Backup(data::Backup),
    /// Merge a backup into what is here
    Restore(data::Restore),
    /// Keep your notes in sync with other machines, through git
    Sync(data::Sync),
    /// Copy the shared notes into AGENTS.md, for those without Wont
    Export(data::Export),
    /// Print the script that completes `wont` in a shell
    Completions { shell: clap_complete::Shell },
    /// Print the man page, as roff
    Man,
    /// Serve the agent's tools over standard input and output
    #[command(hide = true)]
    Mcp {
        /// The project's folder, for a client that starts its servers elsewhere
        #[arg(long, value_name = "FOLDER")]
        project: Option<std::path::PathBuf>,
    },
}

#[derive(clap::Args)]
struct OneAgent {
    /// Only this agent, and not all that are found
    #[arg(long, value_name = "NAME", value_parser = PossibleValuesParser::new(all_agents().map(Agent::name)))]
    agent: Option<String>,
}

pub fn main() -> ExitCode {
    let outcome = match parse() {
        Ok(Cli { command: Some(command) }) => run(command),
        Ok(Cli { command: None }) => overview().map(|()| ExitCode::SUCCESS),
        Err(help) if !help.use_stderr() => print_help(&help).map(|()| ExitCode::SUCCESS),
        Err(error) => help::with_pointer(error).exit(),
    };
    match outcome {
        Ok(code) => code,
        Err(error) => {
            warn(format_args!("{error:#}"));
            ExitCode::FAILURE
        }
    }
}

fn parse() -> Result<Cli, clap::Error> {
    Cli::from_arg_matches(&help::grouped(Cli::command()).try_get_matches()?)
}

fn overview() -> Result<()> {
    system::keep_files_private();
    Format::default().print_prose(&wont_lib::overview::overview(&open()?)?)
}

fn run(command: Command) -> Result<ExitCode> {
    // What a run's agent writes belongs to the project, and takes the user's own modes.
    if !matches!(command, Command::Run(_)) {
        system::keep_files_private();
    }
    if !matches!(command, Command::Mcp { .. }) {
        crate::terminal::progress::enable();
    }
    match command {
        Command::Install { only, semantic } => {
            let app = open()?;
            setup::install(&app, only.agent.as_deref())?;
            semantic
                .map_or(Ok(()), |source| say(wont_lib::meaning::install(&app, source.as_deref())?))
        }
        Command::Uninstall(only) => setup::uninstall(&system::open_app()?, only.agent.as_deref()),
        Command::Doctor { fix, format } => {
            let examine = if fix { doctor::fix } else { doctor::examine };
            let report = examine(&system::open_app()?)?;
            return format.print(&report).map(|()| exit_code(report.faults() == 0));
        }
        Command::Run(options) => return options.run(&open()?).map(exit_code),
        Command::Import { folders, dry_run, format } => {
            format.print(&wont_lib::import::import(&open()?, &folders, dry_run)?)
        }
        Command::Init { shared, format } => {
            let scope = if shared { Scope::Shared } else { Scope::Project };
            format.print_prose(&wont_lib::init::init(&open()?, scope)?)
        }
        Command::Demo(demo) => demo.run(),
        Command::Report(report) => report.run(&open()?),
        Command::Remember(remember) => remember.run(&open()?),
        Command::Recall(recall) => recall.run(&open()?),
        Command::Why(why) => why.run(&open()?),
        Command::Ingest(ingest) => ingest.run(&open()?),
        Command::List(list) => list.run(&open()?),
        Command::Show(show) => show.run(&open()?),
        Command::Edit(edit) => edit.run(&open()?),
        Command::Forget(forget) => forget.run(&open()?),
        Command::Undo { id } => say(memory::undo(&open()?, id.as_deref())?),
        Command::Check(check) => return check.run(&open()?).map(exit_code),
        Command::Rescue(options) => return options.run(&open()?).map(exit_code),
        Command::Replay(replay) => replay.run(&open()?),
        Command::Audit(options) => options.run(&open()?),
        Command::Mute(mute) => mute.run(&open()?),
        Command::Unmute(unmute) => unmute.run(&open()?),
        Command::Status { session, markdown, format } => {
            let app = open()?;
            let status = status::status(&app, &notes::catalog(&app), session.as_deref())?;
            if markdown {
                say(crate::render::status::as_markdown(&status.receipt))
            } else {
                format.print_prose(&status)
            }
        }
        Command::Project(options) => options.run(&open()?),
        Command::Brief(brief) => brief.run(&open()?),
        Command::Review(review) => review.run(&open()?),
        Command::Maintain(format) => format.print_prose(&maintain::maintain(&open()?)?),
        Command::Digest(digest) => digest.run(&open()?),
        Command::Backup(backup) => backup.write(&open()?),
        Command::Restore(restore) => restore.run(&open()?),
        Command::Sync(sync) => sync.run(&open()?),
        Command::Export(export) => export.run(&open()?),
        Command::Completions { shell } => reference::completions(Cli::command(), shell),
        Command::Man => reference::man(Cli::command()),
        Command::Mcp { project } => mcp::serve(project.as_deref()),
    }?;
    Ok(ExitCode::SUCCESS)
}

fn print_help(help: &clap::Error) -> Result<()> {
    let text =
        if terminal::has_colour() { help.render().ansi().to_string() } else { help.to_string() };
    terminal::write_line(terminal::fitted(&text).trim_end())
}

fn exit_code(is_well: bool) -> ExitCode {
    if is_well { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn open() -> Result<App> {
    let app = system::open_app()?;
    app.faults.iter().for_each(warn);
    Ok(app)
}
