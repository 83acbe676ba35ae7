use serde_json::Value;

use super::hook_of;
use crate::sandbox::{Sandbox, call};

/// The tool, its input, and whether it shows a file that may not be read.
const CASES: &str = r#"
grep_search     deny {"dir_path": "secrets"}
grep_search     deny {"dir_path": "./secrets/plan.txt"}
grep_search     deny {"dir_path": "secrets", "include_pattern": "*.txt"}
grep_search     deny {"include_pattern": "secrets/**"}
grep_search     deny {"include_pattern": "**/*.pem"}
grep_search     deny {"include_pattern": "*.env"}
grep_search     pass {"dir_path": "secrets", "names_only": true}
grep_search     pass {"dir_path": "src"}
grep_search     pass {"include_pattern": "*.ts"}
grep_search     pass {"include_pattern": "**/*"}
grep_search     pass {"pattern": "secrets"}
search_file_content deny {"path": "secrets"}
read_many_files deny {"include": ["src/cart.ts", "secrets/plan.txt"]}
read_many_files deny {"include": ["secrets/**"]}
read_many_files deny {"include": ["**/*.txt"]}
read_many_files deny {"include": ["{src,secrets}/*"]}
read_many_files deny {"include": ["config"]}
read_many_files deny {"include": ["**"]}
read_many_files deny {"paths": [".env"]}
read_many_files pass {"include": ["src/*.ts", "README.md"]}
read_many_files pass {"include": ["**/*.txt"], "exclude": ["secrets/**"]}
read_many_files pass {"include": ["*"]}
grep            deny {"path": "secrets"}
grep            deny {"path": "config", "include": "*.{pem,yml}"}
grep            pass {"path": "src", "include": "*.{ts,tsx}"}
grep            pass {"include": "!secrets/**"}
Grep            deny {"glob": "*.ts,*.pem", "output_mode": "content"}
Grep            pass {"glob": "*.pem"}
"#;

#[test]
fn a_rule_on_reading_holds_for_each_clients_search_tools() {
    let sandbox = Sandbox::new();
    sandbox.note("closed", "when: read secrets/**, *.pem, .env\naction: deny", "Not for you.");
    for file in ["secrets/plan.txt", "config/tls/key.pem", ".env", "src/cart.ts", "notes.txt"] {
        sandbox.put(file, "x\n");
    }
    for case in CASES.trim().lines() {
        let (tool, rest) = case.split_once(' ').unwrap();
        let (verdict, input) = rest.trim().split_once(' ').unwrap();
        let (agent, event) = match tool {
            "Grep" => ("claude", "PreToolUse"),
            "grep" => ("opencode", "PreToolUse"),
            _ => ("gemini", "BeforeTool"),
        };
        let input: Value = serde_json::from_str(input).unwrap();
        let answer = hook_of(agent, &sandbox, event, &call(tool, input));
        assert_eq!(answer.contains("Not for you"), verdict == "deny", "{case}");
    }
}
