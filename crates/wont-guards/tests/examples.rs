//! A call that the user stopped becomes a rule's example only where the rule fires on it.

use wont_core::note::NoteText;
use wont_core::session::StoppableCall;

#[test]
fn only_a_rule_that_fires_on_the_call_takes_it_as_its_example() {
    let run = StoppableCall::Run("cd web && npm i left-pad".into());
    let write = StoppableCall::Write { path: "src/a.ts".into(), added: "console.log(1)".into() };
    for (deed, front, example) in [
        (&run, "when: run npm", Some("cd web && npm i left-pad")),
        (&run, "when: run npm\nbreaks: npm ci", Some("npm ci")),
        (&run, "when: run yarn", None),
        (&run, "when: [commit, prompt, fail]", None),
        (&run, "kind: fact", None),
        (&write, "when: write src/**", Some("src/a.ts")),
        (&write, "when: write *.ts\nmatch: console", Some("src/a.ts: console.log(1)")),
        (&write, "when: write *.ts\nmatch: debugger", None),
    ] {
        let mut text = NoteText::new(&format!("---\n{front}\n---\nNo.")).unwrap();
        deed.exemplify(
            &mut text,
            &wont_core::judge::Examples { guards: &wont_guards::Guards, tasks: None },
        );
        assert_eq!(text.list("breaks").pop().as_deref(), example, "{front}");
    }
}
