//! The HTTP request that a command makes, whichever client spells it.

use std::path::PathBuf;

use wont_shell::{Command, Host, Script, absolute, listed};

const CURL_BODY: &str =
    "-d --data --data-raw --data-binary --data-urlencode --json -F --form -T --upload-file";
const CURL_OTHERS: &str = "-X --request -H --header -u --user -o --output -w --write-out -A -b -c -e -m --max-time \
    --connect-timeout --retry --cacert --cert --key -x --proxy --url";
const API_BODY: &str = "-f -F --field --raw-field --input";
const METHODS: &str = "get post put patch delete head";

pub struct Request<'a> {
    /// In lower case.
    pub method: String,
    /// Empty where the line does not show it.
    pub host: &'a str,
    /// Without the query.
    pub path: &'a str,
    /// What it sends, as the line spells it: text, `@file` or `name=@file`.
    pub fields: Vec<&'a str>,
}

impl<'a> Request<'a> {
    pub fn of(command: &'a Command) -> Option<Self> {
        let invocation = &command.invocation;
        let args = || invocation.args.iter().map(String::as_str);
        let (method, address, fields) = match invocation.program.as_str() {
            "curl" => {
                let it = invocation.arguments_with(&format!("{CURL_BODY} {CURL_OTHERS}"));
                let address = it.value("--url").or(address_among(&it.words));
                (it.value("-X --request"), address?, it.values(CURL_BODY).collect())
            }
            "wget" => {
                let body = "--body-data --post-data --body-file --post-file";
                let it = invocation.arguments_with(&format!("{body} --method --header -O"));
                (it.value("--method"), address_among(&it.words)?, it.values(body).collect())
            }
            "gh" | "glab" if args().next() == Some("api") => {
                let it = invocation.arguments_with(&format!(
                    "{API_BODY} -X --method -H --header -q --jq --hostname"
                ));
                let (method, fields) = (it.value("-X --method"), it.values(API_BODY).collect());
                return Some(Self::new(method, "", it.word(1), fields));
            }
            "http" | "https" | "xh" | "xhs" => {
                let words =
                    invocation.arguments_with("-a --auth -A --auth-type -o --session").words;
                let method =
                    words.first().copied().filter(|it| listed(METHODS, &it.to_lowercase()));
                let (address, items) = words[usize::from(method.is_some())..].split_first()?;
                (
                    method,
                    *address,
                    items.iter().copied().filter(|it| it.contains(['=', '@'])).collect(),
                )
            }
            "invoke-restmethod" | "invoke-webrequest" | "irm" | "iwr" | "az" => {
                let after =
                    |names| args().skip_while(|it| !listed(names, &it.to_lowercase())).nth(1);
                let address =
                    after("-uri --uri --url").or(args().find(|it| it.starts_with("http")));
                let address =
                    address.filter(|_| invocation.program != "az" || args().next() == Some("rest"));
                (after("-method --method -m"), address?, Vec::from_iter(after("-body --body")))
            }
            _ => return None,
        };
        let rest = address.split_once("://").map_or(address, |(_, rest)| rest);
        let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
        Some(Self::new(method, authority.rsplit('@').next()?, path, fields))
    }

    fn new(method: Option<&str>, host: &'a str, path: &'a str, fields: Vec<&'a str>) -> Self {
        let method =
            method.unwrap_or(if fields.is_empty() { "get" } else { "post" }).to_lowercase();
        Self { method, host, path: path.split('?').next().unwrap_or(path), fields }
    }

    pub fn is_local(&self) -> bool {
        let name = self.host.split(':').next().unwrap_or_default();
        // HTTPie takes `:3000` for this machine, and a name with no dot but a port is a container's.
        (self.host.contains(':') && !name.contains('.'))
            || listed("localhost 0.0.0.0 host.docker.internal", name)
            || name.starts_with("127.")
            || name.ends_with(".localhost")
    }

    /// The files that its fields may name.
    pub fn files(&self, command: &Command) -> Vec<PathBuf> {
        let names =
            self.fields.iter().map(|field| field.split_once('@').map_or(*field, |(_, name)| name));
        let names = names.filter(|name| !name.contains([' ', '\n', '=', '{']) && *name != "-");
        names.map(|name| absolute(&command.cwd, name)).collect()
    }

    /// All the text that the command at `index` sends.
    pub fn body(&self, index: usize, script: &Script, host: &dyn Host) -> String {
        let files = self.files(&script.commands[index]);
        let mut texts: Vec<String> = self.fields.iter().map(|field| (*field).to_owned()).collect();
        texts.extend(files.iter().filter_map(|file| script.text_before(index, file, host)));
        texts.extend(script.input(index, host));
        texts.join("\n")
    }
}

/// The value of an option that we do not know looks like a word too.
fn address_among<'a>(words: &[&'a str]) -> Option<&'a str> {
    let with = |mark| words.iter().copied().find(|word| word.contains(mark));
    with("://").or(with("/")).or(words.first().copied())
}
