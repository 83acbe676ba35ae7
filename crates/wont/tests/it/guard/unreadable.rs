use super::edited;

#[test]
fn rare_forms_of_bash_are_held_to_every_rule() {
    let sandbox = edited();
    sandbox.note("pnpm", "when: run npm\naction: deny", "Use pnpm.");
    sandbox.judges(
        "ask [[ ( -f a )]] && git reset --hard
         deny for x in a; { npm ci; }
         deny list=()⏎if true; then npm ci; fi
         deny coproc job { npm ci; }
         deny !(npm ci)
         deny {log}>/dev/null npm ci
         deny check() [[ -f a ]]; npm ci
         deny ls⏎if [[ -f a ]] then npm ci; fi
         pass for x in npm ci; { echo $x; }
         pass [[ ( npm == ci )]]",
    );
}

#[test]
fn what_does_not_parse_is_judged_by_its_commands_or_asked_about() {
    let sandbox = edited();
    sandbox.judges(
        "ask ls *(.); git reset --hard )
         ask ls⏎foreach x (a) git checkout .; end
         ask echo \"it; git reset --hard
         ask bash -c 'git reset --hard; fi'
         ask $( $( $( $( $( $( $( $( $( $( ls
         pass echo \"git reset --hard
         pass if true; then ls",
    );
    edited().with("SHELL", "/bin/zsh").judges("ask ls⏎repeat 2 { ls } )");
}
