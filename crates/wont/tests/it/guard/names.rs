use super::edited;
use crate::sandbox::assert_has;

#[test]
fn help_and_a_dry_run_excuse_only_the_command_that_is_one() {
    let sandbox = edited();
    sandbox.put("help", "");
    sandbox.put("wipe.sh", "git reset --hard\n");
    sandbox.put("careful.sh", "[ \"$1\" = --dry-run ] && DRY=echo\ngit reset --hard\n");
    sandbox.put("Makefile", "help:\n\techo\nwipe:\n\tgit reset --hard\n");
    sandbox.put("package.json", r#"{"scripts": {"wipe": "git clean -fd"}}"#);
    sandbox.judges(
        "ask git checkout -- README.md help
         ask git checkout -- README.md --help
         ask git checkout -- README.md -h
         ask git clean -fd help
         ask docker volume rm data help
         ask dropdb help
         ask make help wipe
         ask npm run wipe --dry-run
         ask ./wipe.sh --dry-run
         ask kubectl delete ns shop --dry-run=False
         ask python3 -c 'import os; os.remove(\"README.md\")' --help
         pass git help reset --hard
         pass git clean -fd --dry-run
         pass git reset --hard -h
         pass aws s3 rm help
         pass terraform destroy -help
         pass php artisan help migrate:fresh
         pass make wipe --dry-run
         pass npm run wipe -- --dry-run
         pass ./careful.sh --dry-run",
    );
}

#[test]
fn a_name_makes_build_output_only_where_git_ignores_it_or_it_holds_no_source() {
    for (file, verdict) in [
        ("src/cache/store.ts", "ask"),
        ("src/build/plan.js", "ask"),
        ("src/logs/format.py", "ask"),
        ("src/tmp/deep/notes.md", "ask"),
        ("src/audit.log.ts", "ask"),
        ("build/release.sh", "ask"),
        ("build/webpack.config.js", "ask"),
        ("cache/index.js", "ask"),
        ("src/cache/3f2a.bin", "pass"),
        ("src/logs/today.txt", "pass"),
        ("src/dist/app.ts", "pass"),
        ("build/config.js", "pass"),
        ("build/lib/shop/app.py", "pass"),
        ("coverage/index.html", "pass"),
    ] {
        let sandbox = edited();
        sandbox.put(file, "new");
        let top = file.split('/').next().unwrap();
        sandbox.judges(&format!("{verdict} rm -rf {top}\n{verdict} git clean -fd"));
    }
}

#[test]
fn a_search_by_the_name_of_build_output_still_finds_source() {
    let sandbox = edited();
    sandbox.put("src/build/plan.ts", "new");
    sandbox.put("src/logs/today.txt", "new");
    sandbox.judges(
        "ask find . -type d -name build -exec rm -rf {} +
         ask find . -path '*/build/*' -delete
         ask rm -rf **/build
         ask rm src/build/plan.ts
         pass find . -type d -name logs -exec rm -rf {} +",
    );
}

#[test]
fn an_ignored_file_is_no_output_for_the_name_of_a_tracked_folder() {
    let sandbox = edited();
    sandbox.put(".git/info/exclude", "local_settings.py\n*_pb2.py\n");
    sandbox.put("packages/api/local_settings.py", "mine");
    sandbox.put("packages/api/shop_pb2.py", "generated");
    sandbox.judges("ask rm packages/api/local_settings.py\npass rm packages/api/shop_pb2.py");
}

#[test]
fn a_copy_excuses_only_a_delete_that_depends_on_it() {
    let sandbox = edited();
    sandbox.put("notes/plan.md", "plan");
    sandbox.judges(
        "ask cp -r notes /mnt/gone/; rm -rf notes
         ask cp -r notes ../kept⏎rm -rf notes
         ask rsync -a notes/ ../kept/ || true; rm -rf notes
         ask mv notes/* ../kept/; rm -rf notes
         ask tar czf ../notes.tgz notes | tail && rm -rf notes
         ask tar czf notes/all.tgz notes && rm -rf notes
         ask rsync -a --exclude '*.md' notes ../kept/ && rm -rf notes
         ask rsync notes ../kept/ && rm -rf notes
         ask cp -r notes ../kept & rm -rf notes
         ask git commit -am wip; git reset --hard
         ask git diff > /mnt/gone/a.patch; git checkout .
         ask cp README.md /mnt/gone/; echo > README.md
         pass cp -r notes ../kept && rm -rf notes
         pass cp -r notes ../kept || exit 1; rm -rf notes
         pass if ! cp -r notes ../kept; then echo failed; exit 1; fi; rm -rf notes
         pass cp -r notes ../kept; if [ $? -eq 0 ]; then rm -rf notes; fi
         pass cp -r notes ../kept; [ $? -ne 0 ] && exit 1; rm -rf notes
         pass cp -r notes ../kept; diff -r notes ../kept && rm -rf notes
         pass pwsh -c 'Copy-Item -Recurse notes ../kept -ErrorAction Stop; Remove-Item -Recurse notes'
         pass pwsh -c '$ErrorActionPreference = \"Stop\"; Copy-Item -Recurse notes ../kept; Remove-Item -Recurse notes'
         ask pwsh -c 'Copy-Item -Recurse notes ../kept; Remove-Item -Recurse notes'
         ask cp -r notes ../kept; [ -d src ] || exit 1; rm -rf notes
         ask if ! cp -r notes ../kept; then echo failed; fi; rm -rf notes
         pass set -e; cp -r notes ../kept; rm -rf notes
         pass if sudo cp -r notes ../kept; then rm -rf notes; fi
         pass rsync -a --exclude '*.log' notes ../kept/ && rm -rf notes
         pass zip -r ../notes.zip notes && rm -rf notes
         pass git commit -am wip && git reset --hard
         pass git stash; git reset --hard
         pass cp README.md ../README.old; echo > README.md
         pass python3 -c \"import os, shutil; shutil.copy('README.md', '/tmp/a'); os.remove('README.md')\"",
    );
    assert_has(
        &sandbox.propose("cp -r notes ../kept; rm -rf notes").text,
        "Join the two with `&&`",
    );
}

#[test]
fn tmpdir_is_the_temp_folder_where_the_hook_has_none() {
    edited().judges(
        "pass cd \"$TMPDIR\" && rm -rf src README.md
         pass cd $TMPDIR; rm -rf README.md
         pass rm -rf \"${TMPDIR}/usr\" $TMPDIR/build/*
         ask rm -rf \"$TMPDIR\"/*",
    );
}

#[test]
fn a_stop_names_its_cause_and_a_way_that_fits_the_tool() {
    let sandbox = edited();
    for (command, has, lacks) in [
        ("rm -rf \"$STAGE\"/*", "`$STAGE` is empty here", "/boot"),
        ("rm -rf \"$STAGE\"/*", "${STAGE:?}", "/bin"),
        ("rm -rf /*", "everything on this machine", "is empty here"),
        ("cd \"$STAGE\" && rm -rf ./*", "`$STAGE` is empty here", "git stash"),
        ("find \"$STAGE/\" -delete", "`$STAGE` is empty here", "cp -a"),
        ("rsync -a --delete dist/ host:/", "leave out `--delete`", "aws"),
        ("rsync -a --delete /tmp/empty/ ./", "leave out `--delete`", "aws"),
        ("rclone purge store:files", "--dry-run", "aws"),
        ("sqlite3 shop.db 'DROP TABLE orders'", ".backup", "pg_dump"),
        ("python3 -c \"sqlite3.connect('shop.db').execute('DROP TABLE a')\"", ".backup", "pg_dump"),
        ("mysql shop -e 'DROP TABLE orders'", "mysqldump", "pg_dump"),
        ("redis-cli flushall", "--rdb", "pg_dump"),
        ("dropdb shop", "pg_dump", "mysqldump"),
        ("pulumi destroy", "--preview-only", "terraform"),
        ("npm unpublish shop", "deprecate", "gh repo"),
    ] {
        let text = sandbox.propose(command).text;
        assert_has(&text, has);
        assert!(!text.contains(lacks), "{text}");
    }
}
