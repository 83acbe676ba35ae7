//! Programs that only start another one.

use crate::{Invocation, listed, syntax, unknown};

/// The command inside a wrapper.
pub struct Wrapped {
    /// Where it starts among the wrapper's arguments.
    pub start: usize,
    /// Its program, without the version that a package runner accepts.
    pub program: String,
    pub variables: Vec<(String, String)>,
    pub folder: Option<String>,
    pub remote: Option<String>,
    /// Whether the wrapper joins the words and gives them to a shell.
    pub is_source: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Style {
    Plain,
    /// The program may be a package with a scope and a version.
    Package,
    /// The command follows a `--`.
    AfterDashes,
    Source,
    /// The last operand names a container.
    Container,
    /// As `Container`, with the command after a `--`.
    Pod,
    /// The last operand names a host, whose shell reads the command.
    Host,
}

struct Wrapper {
    programs: &'static str,
    /// The words between the program and the command. `_` is any operand, and `a|b` either word.
    words: &'static str,
    /// Options that take a value.
    valued: &'static str,
    /// Options whose value is the folder to run in.
    folder: &'static str,
    style: Style,
}

const fn plain(programs: &'static str, words: &'static str, valued: &'static str) -> Wrapper {
    Wrapper { programs, words, valued, folder: "", style: Style::Plain }
}

impl Wrapper {
    const fn style(self, style: Style) -> Self {
        Self { style, ..self }
    }

    const fn folder(self, folder: &'static str) -> Self {
        Self { folder, ..self }
    }
}

const PACKAGE: &str =
    "-p --package -F --filter -C --dir --cwd --prefix --workspace --registry --from --with --spec";
const UV: &str = "-p --python --with --with-requirements --with-editable --group --extra --package --project \
    --directory --env-file --from --index -C -P";
const DOCKER: &str = "-H --host -c --context -e --env --env-file -u --user -w --workdir -v --volume --mount -p \
    --publish --name --network --net --entrypoint --platform -l --label -m --memory --cpus --add-host --link -f --file \
    --project-name --profile --project-directory --index --restart --pull --gpus --volumes-from -h --hostname";
const KUBECTL: &str = "-n --namespace --context --kubeconfig -c --container --image";
const SSH: &str = "-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -R -S -W -w";

const WRAPPERS: &[Wrapper] = &[
    plain("sudo doas pkexec run0", "", "-u --user -g --group -C -D --chdir -h -p -R -r -t -T -U")
        .folder("-D --chdir"),
    plain("env", "", "-u --unset -C --chdir -P").folder("-C --chdir"),
    plain("timeout gtimeout", "_", "-k --kill-after -s --signal"),
    plain("nice ionice", "", "-n --adjustment -c --class"),
    plain("time", "", "-f --format -o --output"),
    plain("stdbuf", "", "-i -o -e"),
    plain("exec", "", "-a"),
    plain(
        "nohup command builtin setsid chronic unbuffer caffeinate busybox noglob winpty corepack",
        "",
        "",
    ),
    plain("rtk", "proxy", ""),
    plain("microk8s k3s k0s", "", ""),
    plain("rtk shx", "", ""),
    plain("cross-env fakeroot nyc c8 torsocks proxychains", "", ""),
    plain("screen systemd-run", "", "-S -u --unit -p"),
    plain("xvfb-run", "", "-s --server-args -n -e -f"),
    plain("strace ltrace valgrind", "", "-e -o -s"),
    plain("flock taskset chrt", "_", "-w --timeout -E"),
    plain("xargs", "", "-I -n --max-args -L -P --max-procs -d --delimiter -E -s -a --arg-file -J"),
    plain("parallel", "", "-j --jobs -n -I"),
    plain("watch", "", "-n --interval").style(Style::Source),
    plain("tmux", "new|new-session|new-window|split-window", "-s -n -t -c -x -y -L -S")
        .style(Style::Source)
        .folder("-c"),
    plain("dotenv env-cmd", "", "-e -f -c -v"),
    plain("npx pnpx bunx uvx", "", PACKAGE).style(Style::Package),
    plain("npm pnpm yarn bun", "exec|dlx|x", PACKAGE)
        .style(Style::Package)
        .folder("-C --dir --cwd"),
    plain("pipx", "run", PACKAGE).style(Style::Package),
    plain("uv", "tool run", UV).style(Style::Package),
    plain("uv poetry pipenv pdm hatch rye pixi", "run", UV).folder("--directory -C"),
    plain("conda mamba micromamba", "run", "-n --name -p --prefix --cwd").folder("--cwd"),
    plain("bundle rbenv pyenv nodenv asdf composer fnm opam stack", "exec", "--using"),
    plain("coverage", "run", "--source --rcfile --omit --include"),
    plain("rustup", "run _", ""),
    plain("direnv nvm", "exec _", ""),
    plain("nix", "develop", ""),
    plain("volta devbox railway", "run", "--node -e --environment -s --service"),
    plain("mise rtx aws-vault chamber", "exec|x", "-C --cd").style(Style::AfterDashes),
    plain("doppler op infisical dotenvx", "run", "").style(Style::AfterDashes),
    plain("docker podman nerdctl", "exec|run _", DOCKER).style(Style::Container),
    plain("docker podman nerdctl", "compose|container exec|run _", DOCKER).style(Style::Container),
    plain("docker-compose podman-compose", "exec|run _", DOCKER).style(Style::Container),
    plain("kubectl oc", "exec|run|rsh _", KUBECTL).style(Style::Pod),
    plain("heroku", "run", "-a --app -r --remote").style(Style::Host),
    plain("ssh", "_", SSH).style(Style::Host),
];

/// What `pnpm prisma` and `yarn jest` start when no script has that name.
const PACKAGE_TOOLS: &str = "ava biome cdk cypress del del-cli drizzle-kit eslint firebase jest knex mikro-orm mocha \
    next nx oxlint playwright prettier prisma rimraf sequelize sequelize-cli serverless shx sst stylelint supabase tsc \
    ts-node tsx turbo typeorm vercel vite vitest vue-tsc wrangler";

pub fn unwrap(invocation: &Invocation) -> Option<Wrapped> {
    let program = invocation.program.as_str();
    let mut candidates = WRAPPERS.iter().filter(|wrapper| listed(wrapper.programs, program));
    candidates.find_map(|wrapper| wrapper.apply(invocation)).or_else(|| match program {
        "pnpm" | "yarn" | "bun" => {
            ["", "run", "workspace _"].iter().find_map(|words| package_tool(invocation, words))
        }
        _ if program.starts_with("python") || program == "py" => python_module(invocation),
        _ => None,
    })
}

/// The command lines that a wrapper takes as text and gives to a shell.
pub fn command_lines(invocation: &Invocation) -> Vec<&str> {
    let option =
        |names, words| Vec::from_iter(invocation.leading_arguments(names, words).value(names));
    match invocation.program.as_str() {
        "su" | "runuser" | "flock" | "script" | "nix-shell" => option("-c --command --run", 3),
        "npx" => option("-c --call", 1),
        "npm" if invocation.args.first().is_some_and(|verb| verb == "exec") => {
            option("-c --call", 2)
        }
        "env" => option("-S --split-string", 1),
        "concurrently" => {
            invocation
                .arguments_with("-n --names -c --prefix-colors -p --prefix -s --success")
                .words
        }
        _ => Vec::new(),
    }
}

/// The place and the text of a command that a tool takes as an option and runs elsewhere.
pub fn remote_option(invocation: &Invocation) -> Option<(&str, &str)> {
    let (word, options) = match invocation.program.as_str() {
        "gcloud" | "fly" | "flyctl" | "vagrant" => ("ssh", "--command -c -C"),
        "aws" => ("execute-command", "--command"),
        "ansible" => ("", "-a --args"),
        _ => return None,
    };
    let arguments = invocation.arguments_with(options);
    let after = if word.is_empty() {
        0
    } else {
        arguments.words.iter().position(|given| *given == word)? + 1
    };
    Some((
        arguments.words.get(after).copied().unwrap_or(&invocation.program),
        arguments.value(options)?,
    ))
}

fn package_tool(invocation: &Invocation, words: &'static str) -> Option<Wrapped> {
    let wrapped = plain("", words, PACKAGE).folder("-C --dir --cwd").apply(invocation)?;
    listed(PACKAGE_TOOLS, &wrapped.program).then_some(wrapped)
}

fn python_module(invocation: &Invocation) -> Option<Wrapped> {
    const VALUED: &str = "-W -X -c";
    let has_module = invocation.leading_arguments(VALUED, 1).has("-m");
    has_module.then(|| plain("", "", VALUED).apply(invocation)).flatten()
}

impl Wrapper {
    fn apply(&self, invocation: &Invocation) -> Option<Wrapped> {
        let count = self.words.split_ascii_whitespace().count();
        let leading = invocation.leading_arguments(self.valued, count + 1);
        let mut expected = self.words.split_ascii_whitespace().zip(&leading.words);
        let starts_nothing = match invocation.program.as_str() {
            "command" => leading.has("-v -V"),
            "dotenv" => leading.word(0) == "set",
            _ => false,
        };
        if starts_nothing
            || !expected
                .all(|(wanted, word)| wanted == "_" || wanted.split('|').any(|one| one == *word))
        {
            return None;
        }
        let args = &invocation.args;
        let after_dashes =
            args.iter().position(|argument| argument == "--").map(|dashes| dashes + 1);
        let mut start = match self.style {
            Style::AfterDashes => after_dashes?,
            Style::Pod if after_dashes.is_some() => after_dashes?,
            _ => *leading.positions.get(count)?,
        };
        let assignments = args[start..].iter().map_while(|argument| syntax::assignment(argument));
        let mut variables: Vec<(String, String)> =
            assignments.map(|(name, value)| (name.into(), value.into())).collect();
        start += variables.len();
        let is_remote = matches!(self.style, Style::Container | Style::Pod | Style::Host);
        if is_remote {
            let passed = leading.values("-e --env").filter_map(syntax::assignment);
            variables.extend(passed.map(|(name, value)| (name.into(), value.into())));
        }
        let mut program = args.get(start)?.as_str();
        if self.style == Style::Package && !unknown::within(program) {
            program = program.rsplit('/').next()?.split(['@', '=']).next()?;
        }
        Some(Wrapped {
            start,
            program: program.into(),
            variables,
            folder: leading.value(self.folder).map(Into::into),
            remote: is_remote
                .then(|| leading.value("--app -a").unwrap_or(leading.word(count - 1)).into()),
            is_source: matches!(self.style, Style::Source | Style::Host),
        })
    }
}
