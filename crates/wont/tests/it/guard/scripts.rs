use serde_json::json;

use super::edited;
use crate::sandbox::call;

#[test]
fn a_script_that_the_agent_wrote_is_judged_in_any_common_language() {
    for (file, text, command) in [
        ("tools/a.py", "shutil.rmtree('DIR')", "python3 -W ignore tools/a.py --dry-run"),
        ("tools/a.py", "shutil.rmtree('DIR')", "python3 -m tools.a"),
        ("tools/a.py", "shutil.rmtree(Path(__file__).parent.parent / 'DIR')", "./tools/a.py"),
        ("a.py", "shutil.rmtree('DIR')", "uv run a.py"),
        ("test_a.py", "shutil.rmtree('DIR')", "python3 test_a.py"),
        (
            "tools/a.ts",
            "/* it's */ fs.rmSync(path.join(__dirname, '..', 'DIR'), { recursive: true })",
            "npx tsx tools/a.ts",
        ),
        ("a.ts", "const dir: string = 'DIR';\nrmSync(dir, { recursive: true })", "bun run a.ts"),
        ("a.sh", "rm -rf DIR", "sh < a.sh"),
        ("a.ps1", "if (Test-Path DIR) { Remove-Item -Recurse DIR }", r"pwsh -File '.\a.ps1'"),
        ("a.sh", "find DIR -type f | while read f; do rm \"$f\"; done", "sh a.sh"),
        ("a.rb", "FileUtils.rm_rf('DIR')", "ruby a.rb"),
        ("a.php", "<?php // it's\nFile::deleteDirectory('DIR');", "php a.php"),
        ("a.go", "dir := \"DIR\"\nos.RemoveAll(dir)", "go run a.go"),
        ("a.R", "unlink('DIR', recursive = TRUE)", "Rscript a.R"),
        ("tidy", "#!/bin/sh\nrm -rf DIR", "./tidy"),
        ("tidy", "rm -rf DIR", "bash tidy"),
        ("tidy", "#!/usr/bin/env python3\nshutil.rmtree('DIR')", "./tidy"),
        ("a.ps1", "Remove-Item -Recurse \"$PSScriptRoot/DIR\"", "pwsh -File a.ps1"),
        ("a.bat", "@echo off\r\nrmdir /s /q DIR\r\n", "cmd /c a.bat"),
        ("Makefile", "tidy:\n\trm -rf DIR\n", "make tidy"),
        ("package.json", r#"{"scripts": {"tidy": "rm -rf DIR"}}"#, "npm run tidy"),
    ] {
        let sandbox = edited();
        sandbox.put("uploads/a.pdf", "scan");
        sandbox.put("dist/a.js", "built");
        for (folder, verdict) in [("uploads", "ask"), ("dist", "pass")] {
            sandbox.write(file, &text.replace("DIR", folder));
            sandbox.judges(&format!("{verdict} {command}"));
        }
    }
}

#[test]
fn of_a_projects_script_only_what_the_agent_added_is_judged() {
    for (file, deletes, command) in
        [("a.py", "shutil.rmtree('DIR')\n", "python3 a.py"), ("a.sh", "rm -rf DIR\n", "sh a.sh")]
    {
        let sandbox = edited();
        let theirs = deletes.replace("DIR", "samples");
        sandbox.put(file, &theirs);
        sandbox.commit("Add a script");
        sandbox.put("samples/a.wav", "sound");
        sandbox.put("uploads/a.pdf", "scan");
        sandbox.write(file, &format!("# Makes samples.\n{theirs}"));
        sandbox.judges(&format!("pass {command}"));
        sandbox.write(file, &(theirs + &deletes.replace("DIR", "uploads")));
        sandbox.judges(&format!("ask {command}"));
    }
}

#[test]
fn a_script_is_judged_only_where_it_is_run() {
    let sandbox = edited();
    sandbox.write("a.js", "fs.unlinkSync('README.md')");
    sandbox.write("a.ps1", "Remove-Item README.md");
    sandbox.judges("pass node --check a.js\npass npx prettier a.js\npass cat a.ps1\nask node a.js");
    let in_powershell = call("PowerShell", json!({ "command": r"& .\a.ps1" }));
    assert_eq!(sandbox.hook("PreToolUse", &in_powershell).decision, "ask");
}
