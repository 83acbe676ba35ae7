//! Tools whose own verbs say that they destroy: ORMs, containers, clusters and clouds.

use wont_core::secrets::redact;
use wont_shell::{Arguments, listed, unknown, wildcard_match};

use super::catalog::{self, Harm, Rule};
use super::scratch::Scratch;
use super::{Judge, Loss, Step, advice, disposable};

/// Verbs after which `delete` is only a name or a search term.
const TAKES_NAME: &str =
    "call create deploy describe find get grep help invoke list logs output read search show view";
/// What a cluster makes again by itself, or does not miss.
const PASSING_KINDS: &str = "pod po job event ev replicaset rs hpa lease";
/// The ends of AWS operations that delete nothing lasting.
const PASSING_AWS: &str =
    "message message-batch tags tagging change-set alarms log-stream item retention-policy";

impl Judge<'_> {
    pub(super) fn tool_loss(&self, step: Step) -> Option<Loss> {
        let mut rules =
            catalog::RULES.iter().filter(|rule| listed(rule.programs, step.program)).peekable();
        if rules.peek().is_none() && !listed("kubectl oc aws curl", step.program) {
            return None;
        }
        let arguments = step.command.invocation.arguments();
        let harm = match step.program {
            "kubectl" | "oc" => kubernetes(&arguments).then_some(&catalog::CLUSTER),
            "aws" => aws(&arguments),
            "terraform" | "tofu" if arguments.word(0) == "apply" && self.plans_to_destroy(step) => {
                Some(&catalog::STACK)
            }
            "curl" | "gh" if deletes_by_http(step) => Some(&catalog::HOSTED),
            "docker" | "podman" if self.removes_all_containers(&arguments) => {
                Some(&catalog::CONTAINERS)
            }
            _ => rules.find(|rule| rule.matches(step.program, &arguments)).map(|rule| rule.harm),
        }?;
        if harm.spares_tests && self.scratch(step) != Scratch::No {
            return None;
        }
        let safer = match (step.program, arguments.word(0)) {
            ("aws", "s3") => "See what would go first, with `--dryrun`.".to_owned(),
            _ => advice::for_tool(step.program).unwrap_or_else(|| harm.safer.to_owned()),
        };
        let loss = Loss::new(step.target(), format!("`{}` {}", step.summary(), harm.what), &safer);
        // With `-f -`, it is the input that names what goes.
        Some(match &step.command.stdin {
            Some(input) => loss.at_stake(&redact(input)),
            None => loss,
        })
    }

    fn plans_to_destroy(&self, apply: Step) -> bool {
        let mut plans = self.earlier(apply.index).filter(|step| step.program == apply.program);
        plans.any(|plan| {
            plan.command.invocation.has_flag("-destroy") && plan.command.invocation.has_flag("-out")
        })
    }

    fn removes_all_containers(&self, arguments: &Arguments) -> bool {
        let lists_all = |word: &&str| {
            self.origin(word).is_some_and(|(lister, filter)| {
                lister.args().any(|word| listed("ps ls", word))
                    && !lister.command.invocation.has_flag("-f --filter")
                    && filter.passes("")
            })
        };
        matches!(arguments.words[..], ["rm", ..] | ["container", "rm", ..])
            && (arguments.has("-a --all") || arguments.words.iter().any(lists_all))
    }
}

impl Rule {
    pub(super) fn matches(&self, program: &str, arguments: &Arguments) -> bool {
        // Each word of these is a task or a database, whatever stands before it.
        let has_verbs = !listed("make just task rake", program) && self.words != "*";
        if has_verbs && arguments.word(0) == "help" && !self.words.is_empty() {
            return false;
        }
        let wanted: Vec<&str> = self.words.split_ascii_whitespace().collect();
        let is_run = |words: &[&str]| {
            wanted.iter().zip(words).all(|(choices, word)| {
                choices.split('|').any(|choice| wildcard_match(choice, word))
            })
        };
        // The value of an option that we do not know looks like a word, so the run may start anywhere.
        let has_words = wanted.is_empty()
            || arguments.words.windows(wanted.len()).enumerate().any(|(at, words)| {
                is_run(words)
                    && (at == 0 || !has_verbs || !listed(TAKES_NAME, arguments.word(at - 1)))
            });
        let is_cleared = arguments.has(self.unless)
            || arguments.words.iter().take(2).any(|word| listed(self.unless, word));
        has_words && (self.flags.is_empty() || arguments.has(self.flags)) && !is_cleared
    }
}

fn kubernetes(arguments: &Arguments) -> bool {
    match arguments.word(0) {
        "delete" => {
            let words = arguments.words_from(1);
            let named =
                if arguments.word(1).contains('/') { words } else { &words[..words.len().min(1)] };
            let mut kinds =
                named.iter().flat_map(|word| word.split('/').next().unwrap_or("").split(','));
            let is_passing = |kind: &str| {
                listed(PASSING_KINDS, kind) || listed(PASSING_KINDS, kind.trim_end_matches('s'))
            };
            let is_wholesale =
                arguments.has("--all -A --all-namespaces") && !arguments.has("--field-selector");
            is_wholesale || words.is_empty() || !kinds.all(is_passing)
        }
        "apply" => arguments.has("--prune"),
        "scale" => arguments.has("--all") && arguments.value("--replicas") == Some("0"),
        "replace" => arguments.has("--force"),
        "drain" => arguments.has("--force --delete-emptydir-data --delete-local-data"),
        _ => false,
    }
}

fn aws(arguments: &Arguments) -> Option<&'static Harm> {
    let (service, operation) = (arguments.word(0), arguments.word(1));
    if arguments.words.len() == 3 && arguments.word(2) == "help" {
        return None;
    }
    if service == "s3" || operation == "delete-object" {
        let target = arguments.words.last().copied().unwrap_or("");
        let deletes = listed("rm rb delete-object", operation)
            || (operation == "sync" && arguments.has("--delete") && target.starts_with("s3:"));
        let is_scratch =
            operation != "rb" && target.split('/').skip(2).any(disposable::is_scratch_name);
        return (deletes && !is_scratch).then_some(&catalog::STORAGE);
    }
    let (verb, object) =
        operation.trim_start_matches("batch-").trim_start_matches("admin-").split_once('-')?;
    let deletes = listed("delete terminate purge deregister destroy", verb)
        || listed("schedule-key-deletion close-account", operation);
    (deletes && !listed(PASSING_AWS, object) && !arguments.has("--generate-cli-skeleton"))
        .then_some(&catalog::CLOUD)
}

/// A `DELETE` of a whole search index or repository.
fn deletes_by_http(step: Step) -> bool {
    let arguments =
        step.command.invocation.arguments_with("-X --request --method -H --header -d -u");
    let is_whole = |url: &&str| {
        let path = url.split('?').next().unwrap_or("").trim_end_matches('/');
        let below =
            |mark| path.split_once(mark).map(|(_, rest): (_, &str)| rest.split('/').count());
        !unknown::within(path)
            && (below(":9200/") == Some(1)
                || below("repos/") == Some(2)
                || ["/_all", "/heads/main", "/heads/master"].iter().any(|end| path.ends_with(end)))
    };
    let empties = step.program == "curl"
        && step.args().any(|word| word.contains("_delete_by_query"))
        && step.args().any(|word| word.contains("match_all"));
    empties
        || arguments
            .value("-X --request --method")
            .is_some_and(|method| method.eq_ignore_ascii_case("delete"))
            && arguments.words.iter().any(is_whole)
}
