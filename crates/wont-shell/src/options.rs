//! What is known of common programs' options.

use crate::listed;

/// Whether `-abc` is three flags.
pub fn bundles(program: &str) -> bool {
    !listed(
        "find go gofmt java terraform tofu terragrunt packer sqlite3 duckdb xcodebuild ffmpeg openssl pwsh powershell \
         mvn mvnw dotnet flyway clang gcc swiftc vault consul nomad",
        program,
    )
}

/// The options that take a value, or `None` for a program that we do not know.
pub fn valued(program: &str) -> Option<&'static str> {
    Some(match program {
        "git" => "-C -c --git-dir --work-tree --namespace --config-env",
        "gh" | "glab" => {
            "-R --repo -t --title -b --body -F --body-file -X --method -H -f -q --jq --json -B --base"
        }
        "npm" => {
            "-w --workspace --prefix -C --registry --loglevel --cache --userconfig --tag --omit --otp --access"
        }
        "pnpm" => "-F --filter -C --dir --reporter --loglevel --registry --workspace-concurrency",
        "yarn" => "--cwd --registry --cache-folder --modules-folder",
        "bun" => "--cwd -F --filter -c --config --env-file -e --eval --preload",
        "cargo" => {
            "-p --package --manifest-path --config -Z -C --color --target -F --features -j --profile --bin"
        }
        "go" => "-C -run -tags -o -count -timeout -bench -ldflags",
        "make" | "gmake" => "-C --directory -f --file -I -o -W",
        "just" => "-f --justfile -d --working-directory --dotenv-path --shell",
        "uv" => {
            "--directory --project -p --python --with --group --extra --package --config-file --cache-dir -r"
        }
        "poetry" => "-C --directory -P --project -G --group",
        "composer" => "-d --working-dir",
        "mise" => "-C --cd -E --env -j --jobs",
        "task" => "-d --dir -t --taskfile",
        "pip" | "pip3" => {
            "-r --requirement -i --index-url -c -t --target --python --proxy --cache-dir"
        }
        "python" | "python3" => "-m -c -W -X",
        "mvn" | "mvnw" => "-f --file -pl --projects -P -s --settings -T",
        "gradle" | "gradlew" => "-p --project-dir -b -x --exclude-task -D -P --tests",
        "docker" | "podman" | "nerdctl" => "-H --host -c --context --config -l --log-level",
        "docker-compose" | "podman-compose" => COMPOSE,
        "kubectl" | "oc" => {
            "-n --namespace --context --kubeconfig --cluster --user -s --server --as --token -l --selector -f \
             --filename -k --kustomize -o --output -c --container --field-selector --grace-period --timeout --replicas"
        }
        "helm" => {
            "-n --namespace --kube-context --kubeconfig -f --values --set --version --timeout -o --output"
        }
        "aws" => {
            "--profile --region --endpoint-url --output --query --color --ca-bundle --exclude --include"
        }
        "gcloud" => {
            "--project --account --configuration --zone --region --format --filter --verbosity --instance"
        }
        "az" => "-n --name -g --resource-group --subscription -o --output --query",
        "terraform" | "tofu" | "terragrunt" => "-var -var-file -target -out -state --working-dir",
        "pulumi" => "-s --stack -C --cwd -t --target",
        "systemctl" => "-H --host -M --machine -t --type -p --property",
        "tar" | "gtar" | "bsdtar" => {
            "-f --file -C --directory -T -X -I --exclude --strip-components"
        }
        "unzip" => "-d -x -P",
        "rsync" => "-e --rsh --exclude --include -f --filter --exclude-from --files-from --port",
        "scp" => "-P -i -o -F -J -l -c -S",
        "rm" => "",
        _ => return None,
    })
}

const COMPOSE: &str =
    "-f --file -p --project-name --profile --env-file --project-directory --rmi --timeout";

/// Whether the global options still take values after a subcommand, and the subcommand's own that do.
pub fn valued_after(program: &str, subcommand: &str) -> (bool, &'static str) {
    let own = match (program, subcommand) {
        ("git", "commit") => {
            "-m --message -F --file -C --reuse-message -c --reedit-message --author --date --fixup --squash -t \
             --template --trailer --cleanup --pathspec-from-file"
        }
        ("git", "tag" | "merge" | "stash" | "notes") => "-m --message -F --file -X --strategy",
        ("git", "push") => "-o --push-option --repo --receive-pack --exec",
        ("git", "checkout") => "-b -B --orphan --pathspec-from-file",
        ("git", "switch") => "-c -C --create --force-create --orphan",
        ("git", "restore") => "-s --source --pathspec-from-file",
        ("git", "archive") => "-o --output --format --prefix --remote",
        ("git", "clean") => "-e --exclude",
        ("git", "worktree") => "-b -B --reason",
        ("git", "rebase") => "-x --exec --onto -s --strategy -X",
        ("git", "update-ref") => "-m",
        ("git", "reflog") => "--expire --expire-unreachable",
        ("git", "clone") => "-b --branch --depth -o --origin -c",
        ("git", "log" | "show" | "diff") => "-n -S -G --grep --author --since --until",
        ("git", _) => "",
        ("docker" | "podman" | "nerdctl", "compose") => COMPOSE,
        ("docker" | "podman" | "nerdctl", _) => "--filter --format --name -e --env",
        _ => return (true, ""),
    };
    (false, own)
}

/// The options that name the folder in which a program works.
pub fn folder(program: &str) -> &'static str {
    match program {
        "make" | "gmake" | "go" | "cargo" | "poetry" => "-C --directory",
        "npm" | "pnpm" | "yarn" | "bun" => "-C --prefix --dir --cwd",
        "uv" => "--directory --project",
        "just" | "task" => "-d --dir --working-directory",
        "mise" => "-C --cd",
        "terraform" | "tofu" => "-chdir",
        "composer" => "-d --working-dir",
        "gradle" | "gradlew" => "-p --project-dir",
        _ => "",
    }
}
