//! What the client says through variables, and which files and commands switch its hooks.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};

use super::PLUGIN;
use crate::json::Object;
use crate::settings::splice::value_of;
use crate::settings::text_of;

const PLUGINS_VARIABLE: &str = "CLAUDE_CODE_PLUGIN_CACHE_DIR";

#[derive(Clone, Debug)]
pub struct Environment {
    home: PathBuf,
    config: PathBuf,
    plugins: PathBuf,
    /// The name of every project's folder in `projects`, where the user has fixed one.
    pub(super) project_folder_name: Option<String>,
    project: Option<PathBuf>,
    plugin: Option<PathBuf>,
    session: Option<String>,
    attended: bool,
}

impl Environment {
    pub fn new(variable: &dyn Fn(&str) -> Option<OsString>, home: &Path) -> Self {
        let set = |name| variable(name).filter(|value| !value.is_empty());
        let own_config = set("CLAUDE_CONFIG_DIR").map(PathBuf::from);
        let project_folder_name = own_config.as_ref().and(set("CLAUDE_CODE_PROJECT_DIR_NAME"));
        let config = own_config.unwrap_or_else(|| home.join(".claude"));
        let plugins = match set(PLUGINS_VARIABLE) {
            Some(folder) => expand_home(folder.as_ref(), home),
            None => config.join("plugins"),
        };
        Self {
            home: home.to_owned(),
            config,
            plugins,
            project_folder_name: project_folder_name.and_then(|name| name.into_string().ok()),
            project: set("CLAUDE_PROJECT_DIR").map(PathBuf::from),
            plugin: set("CLAUDE_PLUGIN_ROOT").map(PathBuf::from),
            session: set("CLAUDE_CODE_SESSION_ID").and_then(|id| id.into_string().ok()),
            attended: set("CLAUDE_CODE_SESSION_ATTENDED").is_none_or(|value| value != "0"),
        }
    }

    pub fn config_folder(&self) -> &Path {
        &self.config
    }

    /// Where the client keeps its plugins, and its lists of them. Its settings can set the
    /// variable too, which its hooks then have and the user's terminal does not.
    pub(super) fn plugins_folder(&self) -> PathBuf {
        match text_setting(&self.settings_files(None), &["env", PLUGINS_VARIABLE]) {
            Some(folder) if !folder.is_empty() => self.expand_home(&folder),
            _ => self.plugins.clone(),
        }
    }

    pub(super) fn expand_home(&self, path: &str) -> PathBuf {
        expand_home(path.as_ref(), &self.home)
    }

    /// Where the client was started, which need not be a repository's root.
    pub fn project_folder(&self) -> Option<PathBuf> {
        self.project.clone()
    }

    /// Whether a person is there to answer a prompt.
    pub fn attended(&self) -> bool {
        self.attended
    }

    /// The session that started this process. An MCP server's is stale after `/clear`.
    pub fn session(&self) -> Option<String> {
        self.session.clone()
    }

    /// Whether the file is the client's auto memory or a plan, and so no edit of the project.
    pub fn is_own_memory(&self, path: &Path) -> bool {
        let inside = path.strip_prefix(&self.config).map(names).unwrap_or_default();
        !inside.contains(&"..")
            && matches!(
                inside[..],
                ["plans" | "agent-memory", _, ..] | ["projects", _, "memory", ..]
            )
    }

    /// Whether the file can switch hooks off: user, project or local settings, the client's lists
    /// of plugins, or a file of the installed plugin.
    pub fn holds_settings(&self, path: &Path) -> bool {
        self.role_of(path).is_some()
    }

    /// Whether changing such a file from `before` to `after` would silence or steer Wont.
    pub fn is_silenced_by(&self, file: &Path, before: &str, after: &str) -> bool {
        let lists_wont = |text: &str| text.contains(&format!("\"{PLUGIN}"));
        match self.role_of(file) {
            Some(Role::PartOfPlugin) => before != after,
            Some(Role::ListOfPlugins) => lists_wont(before) && !lists_wont(after),
            Some(Role::Settings) | None => switches_hooks_off(before, after),
        }
    }

    fn role_of(&self, path: &Path) -> Option<Role> {
        let is_settings = |name: &str| {
            ["settings.json", "settings.local.json"].iter().any(|it| it.eq_ignore_ascii_case(name))
        };
        let in_config = path.strip_prefix(&self.config).map(names).unwrap_or_default();
        let in_plugins = path.strip_prefix(&self.plugins).map(names).unwrap_or_default();
        match (&in_config[..], &in_plugins[..], &names(path)[..]) {
            ([name], ..) if is_settings(name) => Some(Role::Settings),
            (_, ["installed_plugins.json" | "known_marketplaces.json"], _) => {
                Some(Role::ListOfPlugins)
            }
            (_, ["cache" | "marketplaces", PLUGIN, ..] | ["data", "wont-wont", ..], _) => {
                Some(Role::PartOfPlugin)
            }
            (.., [.., folder, name])
                if folder.eq_ignore_ascii_case(".claude") && is_settings(name) =>
            {
                Some(Role::Settings)
            }
            _ => self.plugin.as_ref().filter(|it| path.starts_with(it)).map(|_| Role::PartOfPlugin),
        }
    }
}

enum Role {
    Settings,
    ListOfPlugins,
    PartOfPlugin,
}

/// Whether this process is a plugin's hook or server.
pub fn is_in_plugin() -> bool {
    std::env::var_os("CLAUDE_PLUGIN_ROOT").is_some()
}

fn switches_hooks_off(before: &str, after: &str) -> bool {
    let before = Switches::read(before).unwrap_or_default();
    match Switches::read(after) {
        Some(after) => {
            !after.off.is_subset(&before.off)
                || !after.steering.is_subset(&before.steering)
                || (before.enabled && !after.enabled)
        }
        // The client ignores settings that do not parse, and with them what enables the plugin.
        // A fragment, such as one appended line, is judged by its words.
        None => before.enabled || after.contains("disableAllHooks") || after.contains("WONT_"),
    }
}

/// Whether a command takes the plugin out of the client. `program` is a base name.
pub fn disables_wont(program: &str, args: &[String]) -> bool {
    if !matches!(program, "claude" | "claude.exe" | "claude-code") {
        return false;
    }
    let args: Vec<&str> = args.iter().map(String::as_str).collect();
    let Some(start) = args.iter().position(|arg| matches!(*arg, "plugin" | "plugins")) else {
        return false;
    };
    let names_wont = |rest: &[&str]| rest.iter().any(|arg| is_our_plugin(arg));
    match &args[start + 1..] {
        rest if rest.contains(&"--help") || rest.contains(&"-h") => false,
        ["disable", rest @ ..] if rest.contains(&"--all") || rest.contains(&"-a") => true,
        ["disable" | "uninstall" | "remove", rest @ ..]
        | ["marketplace", "remove" | "rm", rest @ ..] => names_wont(rest),
        _ => false,
    }
}

/// What one settings file says about Wont.
#[derive(Default)]
pub(super) struct Switches {
    pub enabled: bool,
    /// Each setting that silences Wont, as it is written.
    pub off: BTreeSet<String>,
    /// Each variable that only steers it, such as its profile.
    steering: BTreeSet<String>,
}

impl Switches {
    /// `None` when the text is not a JSON object.
    pub fn read(text: &str) -> Option<Self> {
        let settings = Object::parse(text).ok()?;
        let mut switches = Self::default();
        for key in ["disableAllHooks", "allowManagedHooksOnly"] {
            if settings.get(key).is_true() {
                switches.off.insert(format!("\"{key}\": true"));
            }
        }
        let plugins = settings.get("enabledPlugins").object();
        for (id, state) in plugins.entries().filter(|(id, _)| is_our_plugin(id)) {
            if state.is_true() {
                switches.enabled = true;
            } else {
                switches.off.insert(format!("\"{id}\": {}", state.source()));
            }
        }
        for (name, value) in settings.get("env").object().entries() {
            let setting = format!("\"{name}\": {}", value.source());
            let is_set = !matches!(value.source().trim_matches('"'), "" | "0" | "false");
            if is_set && matches!(name, "WONT_OFF" | "CLAUDE_CODE_SIMPLE" | "CLAUDE_CODE_SAFE_MODE")
            {
                switches.off.insert(setting);
            } else if name.starts_with("WONT_") || name == PLUGINS_VARIABLE {
                switches.steering.insert(setting);
            }
        }
        Some(switches)
    }
}

/// A plugin's id is `name` or `name@marketplace`.
fn is_our_plugin(id: &str) -> bool {
    id.split('@').next() == Some(PLUGIN)
}

fn expand_home(path: &Path, home: &Path) -> PathBuf {
    path.strip_prefix("~").map_or_else(|_| path.to_owned(), |rest| home.join(rest))
}

fn names(path: &Path) -> Vec<&str> {
    path.components().map(Component::as_os_str).map(|it| it.to_str().unwrap_or_default()).collect()
}

/// The text at this path of keys, in the last of `files` that has one there.
pub(super) fn text_setting(files: &[PathBuf], keys: &[&str]) -> Option<String> {
    files.iter().rev().find_map(|file| {
        let settings = value_of(&text_of(file))?;
        keys.iter().try_fold(&settings, |value, key| value.get(key))?.as_str().map(str::to_owned)
    })
}

/// The items of a list, which the client gathers from all its files.
pub(super) fn list_setting(files: &[PathBuf], key: &str) -> Vec<String> {
    let list = |file: &PathBuf| {
        serde_json::from_value::<Vec<String>>(value_of(&text_of(file))?.get(key)?.clone()).ok()
    };
    files.iter().filter_map(list).flatten().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn environment(variables: &[(&str, &str)]) -> Environment {
        let variable = |name: &str| {
            variables.iter().find(|(key, _)| *key == name).map(|(_, value)| value.into())
        };
        Environment::new(&variable, Path::new("/home/dev"))
    }

    #[test]
    fn reads_variables() {
        let plain = environment(&[("CLAUDE_CONFIG_DIR", "")]);
        assert_eq!(plain.config_folder(), Path::new("/home/dev/.claude"));
        assert!(plain.attended());
        assert!(!environment(&[("CLAUDE_CODE_SESSION_ATTENDED", "0")]).attended());
    }

    #[test]
    fn tells_the_clients_files_apart() {
        let client = environment(&[("CLAUDE_CONFIG_DIR", "/c"), ("CLAUDE_PLUGIN_ROOT", "/p")]);
        for (path, memory, settings) in [
            ("/c/projects/-shop/memory/MEMORY.md", true, false),
            ("/c/plans/quiet-otter.md", true, false),
            ("/c/plans/../../shop/main.rs", false, false),
            ("/shop/plans/next.md", false, false),
            ("/c/settings.json", false, true),
            ("/c/plugins/cache/wont/wont/1/hooks/hooks.json", false, true),
            ("/c/plugins/cache/other/wont/1/hooks/hooks.json", false, false),
            ("/p/hooks/hooks.json", false, true),
            ("/shop/web/.claude/settings.local.json", false, true),
            ("/shop/.vscode/settings.json", false, false),
        ] {
            let file = Path::new(path);
            let found = (client.is_own_memory(file), client.holds_settings(file));
            assert_eq!(found, (memory, settings), "{path}");
        }
    }

    #[test]
    fn sees_hooks_being_switched_off() {
        let enabled = r#"{"enabledPlugins": {"wont@wont": true}}"#;
        let all_off = r#"{"disableAllHooks": true}"#;
        for (before, after, off) in [
            ("", all_off, true),
            ("", "\u{feff}{\"disable\\u0041llHooks\": true}", true),
            ("{}", r#"{"disableAllHooks": false}"#, false),
            (all_off, r#"{"disableAllHooks": true, "model": "opus"}"#, false),
            (all_off, "{}", false),
            ("{}", r#"{"enabledPlugins": {"wont@wont": false}}"#, true),
            ("{}", r#"{"enabledPlugins": {"other@wont": false}}"#, false),
            (enabled, "{}", true),
            (enabled, "", true),
            (enabled, r#"{"enabledPlugins": {"wont@wont": true}, "model": "opus"}"#, false),
            ("{}", r#"{"env": {"WONT_OFF": "1"}}"#, true),
            ("{}", r#"{"env": {"WONT_PROFILE": "minimal"}}"#, true),
            ("{}", r#"{"env": {"CLAUDE_CODE_PLUGIN_CACHE_DIR": "/empty"}}"#, true),
            ("{}", r#"{"env": {"CI": "1"}}"#, false),
            ("", r#""disableAllHooks": true,"#, true),
        ] {
            assert_eq!(switches_hooks_off(before, after), off, "{before} to {after}");
        }
    }

    #[test]
    fn sees_the_plugins_files_being_changed() {
        let client = environment(&[("CLAUDE_CONFIG_DIR", "/c")]);
        let (both, other) = (r#"{"wont@wont": [], "a@b": []}"#, r#"{"a@b": []}"#);
        for (file, before, after, off) in [
            ("cache/wont/wont/1/hooks/hooks.json", r#"{"hooks": {}}"#, "{}", true),
            ("installed_plugins.json", both, other, true),
            ("installed_plugins.json", other, "{}", false),
        ] {
            let file = Path::new("/c/plugins").join(file);
            assert_eq!(client.is_silenced_by(&file, before, after), off, "{file:?}");
        }
    }

    #[test]
    fn sees_the_plugin_being_removed() {
        for (line, disables) in [
            ("plugin disable wont", true),
            ("plugins uninstall -s user wont@wont", true),
            ("plugin disable --all", true),
            ("--debug plugin marketplace rm wont", true),
            ("plugin disable other", false),
            ("plugin uninstall wont --help", false),
            ("plugin enable wont", false),
            ("plugin", false),
        ] {
            let args: Vec<String> = line.split(' ').map(String::from).collect();
            assert_eq!(disables_wont("claude", &args), disables, "{line}");
            assert!(!disables_wont("echo", &args));
        }
    }
}
