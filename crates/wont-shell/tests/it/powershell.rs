use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use wont_shell::powershell::to_bash;
use wont_shell::{Change, Script, ShellError, unknown};

use crate::{script, shown};

#[track_caller]
fn read(line: &str) -> Script {
    script(&to_bash(line).unwrap())
}

#[test]
fn deletes_name_their_files() {
    for (line, expected) in [
        (r"Remove-Item -Recurse -Force .\src", "/p/src/**"),
        (r"REMOVE-ITEM -ErrorAction SilentlyContinue -Path src\c.ts", "/p/src/c.ts"),
        ("rm -r -fo src -Confirm:$false", "/p/src/**"),
        ("del a.js, 'my café.js'", "/p/a.js /p/my café.js"),
        ("ri @('a.js', 'b.js')", "/p/a.js /p/b.js"),
        ("Remove-Item \"*.js\"", "/p/a.js /p/b.js"),
        (r"Remove-Item -LiteralPath app\[id]\page.tsx", "/p/app/[id]/page.tsx"),
        (r"Remove-Item $env:USERPROFILE\notes.txt, ~\b", "/home/u/notes.txt /home/u/b"),
        (r#"$Dir="src"; Remove-Item "$dir\c.ts""#, "/p/src/c.ts"),
        (r"$all = 'src\c.ts', 'a.js'; rm $all", "/p/src/c.ts /p/a.js"),
        (r"$all = @('src\c.ts', 'a.js'); foreach ($f in $all) { rm $f }", "/p/src/c.ts /p/a.js"),
        (r"'src\c.ts' | Remove-Item", "/p/src/c.ts"),
        ("cmd /c rmdir /s /q src", "/p/src/**"),
        ("Invoke-Expression 'rm a.js'", "/p/a.js"),
        ("Set-Location src; rm c.ts", "/p/src/c.ts"),
        ("if(Test-Path src) {\r\n  Remove-Item src `\r\n -Recurse\r\n}", "/p/src/**"),
        ("foreach ($f in 'a.js','b.js') { rm $f }", "/p/a.js /p/b.js"),
        ("'a.js' | % { rm $_ }", "/p/a.js"),
        ("rm (Join-Path src c.ts) 2>$null | Out-Null", "/p/src/c.ts"),
        (r"Remove-Item -Path:src\c.ts,a.js -Force:$true", "/p/src/c.ts /p/a.js"),
        ("Remove-Item -LiteralPath:'src' -Recurse:$false -Stream -ea 0", "/p/src"),
        ("[System.IO.Directory]::Delete('src', $true)", "/p/src/**"),
        (r#"$null = [IO.File]::Delete((Join-Path . "a.js"))"#, "/p/a.js"),
        ("(Get-Item src).Delete($true)", "/p/src/**"),
        ("$file = Get-Item a.js; $file.Delete()", "/p/a.js"),
        (r#"cmd.exe /d /c "if exist src (RD/S/Q src) & del /f b.js 2>nul""#, "/p/src/** /p/b.js"),
        (r"cmd /c 'cd src && erase %CD%\c.ts >nul 2>&1'", "/p/src/c.ts"),
        ("$p = (Resolve-Path src).Path; rm ([IO.Path]::Combine($p, 'c.ts'))", "/p/src/c.ts"),
        (r"Microsoft.PowerShell.Management\Remove-Item src –Recurse", "/p/src/**"),
        ("'a.js', 'b.js' | ? { Test-Path $_ } | rm", "/p/a.js /p/b.js"),
        ("cmd /c rd src", ""),
        ("Start-Process cmd -ArgumentList '/c', 'rd /s /q src' -Wait", "/p/src/**"),
        ("Remove-Item src -Recurse -WhatIf", ""),
        (r"Remove-Item Env:\TOKEN", ""),
        (r#"Remove-Item "$PSScriptRoot\*""#, ""),
        ("Write-Host 'rm a.js' # rm b.js\n<# rm src #>", ""),
    ] {
        let deletes = read(line).changes.into_iter().filter(|it| it.change == Change::Delete);
        let paths = deletes.map(|it| shown(&it.path) + if it.recursive { "/**" } else { "" });
        assert_eq!(paths.collect::<Vec<_>>().join(" "), expected, "{line}");
    }
}

#[test]
fn programs_get_their_arguments() {
    for (line, expected) in [
        (r"Git.EXE checkout -- src\c.ts", "git|checkout|--|src/c.ts"),
        (r"& 'C:\Program Files\Git\git.exe' reset --hard 2>&1", "git|reset|--hard"),
        ("git commit -m @'\nIt's $5\n'@", "git|commit|-m|It's $5"),
        (r#"git commit -m "a `"b`" \d""#, r#"git|commit|-m|a "b" \d"#),
        (r"git restore 'src\c.ts'", "git|restore|src/c.ts"),
        ("$how = 'reset', '--hard'; git @how", "git|reset|--hard"),
        (
            "gci -r | ? { $_.Name -notin 'a','b' -and !$_.PSIsContainer -and $_.Length -gt 9 }",
            "find|.|-mindepth|1|(|!|(|-iname|a|-o|-iname|b|)|!|-type|d|-newer|.|)",
        ),
        ("$out = npm install left-pad", "npm|install|left-pad"),
        ("$env:CI = '1'; cargo test &&\n npm.cmd ci", "npm|ci"),
    ] {
        let last = read(line).commands.pop().unwrap().invocation;
        let words = format!("{}|{}", last.program, last.args.join("|"));
        assert_eq!(unknown::display(&words), expected, "{line}");
    }
}

#[test]
fn written_text_is_known() {
    for line in [
        "[IO.File]::WriteAllLines('a.js', 'x')",
        "Set-Content a.js -Value 'x'",
        "'x' | Out-File -FilePath a.js",
        "echo x > a.js",
    ] {
        assert_eq!(read(line).changes[0].change, Change::Overwrite(Some("x\n".into())), "{line}");
    }
}

#[test]
fn bash_may_start_powershell() {
    for line in [
        r"powershell.exe -NoProfile -Command 'Remove-Item src\c.ts'",
        r"PowerShell -ExecutionPolicy Bypass 'Remove-Item src\c.ts'",
        r"cmd //c 'del /q src\c.ts'",
    ] {
        assert_eq!(shown(&script(line).changes[0].path), "/p/src/c.ts", "{line}");
    }
}

#[test]
fn deep_nesting_is_refused() {
    assert_eq!(to_bash(&"(".repeat(10_000)), Err(ShellError::TooDeep));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    /// Bash that does not parse would hide every command in the line.
    #[test]
    fn any_text_becomes_bash_that_parses(
        line in r#"(rm |gci |\? |cmd /c |\[io\.file]::delete|-p:|if |git |done |foreach |\$x|-r |&&|[ a=é;|,>(){}'"\\*\n]){0,16}"#
    ) {
        read(&line);
    }
}
