//! The `secret` guard passes what is public by design, and only asks about a guess.

use crate::sandbox::{Sandbox, assert_has};

const DRAWN: &str = "x7Kq2LmZ9pW4vB8nR3tY6uJ1hG5fD0sAc2Ve";

/// The decision, the file and its text, in which `§` is 36 random characters.
const CASES: &[(&str, &str, &str)] = &[
    (
        "",
        "src/app.js",
        "const config = {\n  apiKey: 'AIza§',\n  authDomain: 'shop.firebaseapp.com',\n};",
    ),
    ("", "app/google-services.json", "{\"api_key\": [{\"current_key\": \"AIza§\"}]}"),
    ("", ".env.production", "NEXT_PUBLIC_FIREBASE_API_KEY=AIza§"),
    ("deny", "src/ai.js", "const key = 'AIza§';"),
    ("deny", "src/both.js", "import 'firebase';\nconst geminiKey = 'AIza§';"),
    ("", "site.config.js", "algolia: { appId: 'SHOP', apiKey: '§', indexName: 'docs' }"),
    ("", "search.js", "const searchOnlyApiKey = '§';"),
    ("ask", "index.js", "const ALGOLIA_ADMIN_KEY = '§'; // indexName"),
    ("ask", "brave.js", "const BRAVE_SEARCH_API_KEY = '§';"),
    ("", "chain.ts", "const token = '0xA0b86991c6218b36c1d19D4a2e9Eb0cE3606eB48';"),
    ("", "mint.ts", "const USDC_TOKEN = 'EPjFWdd5AufqSSqeM2qN1xzybapC8G4wEGGkZwyTDt1v';"),
    ("", ".env", "DB_PASSWORD=\"encrypted:BD§§\""),
    ("", "sealed.yaml", "spec:\n  encryptedData:\n    password: AgB§§§§"),
    ("", "secrets.yaml", "password: ENC[AES256_GCM,data:§,type:str]"),
    ("", "app.properties", "db.password={cipher}§"),
    ("", "local.json", "\"AccountName=devstoreaccount1;AccountKey=Eby8vdM02xNOcqFl§==;\""),
    ("", "docker-compose.yml", "POSTGRES_PASSWORD: §\nURL: postgres://app:§@db/shop"),
    ("ask", "docker-compose.prod.yml", "POSTGRES_PASSWORD: §"),
    ("deny", "compose.yml", "URL: postgres://app:§@db.shop.io/shop"),
    ("deny", "compose.yaml", "POSTGRES_PASSWORD: §\nGH: ghp_§"),
    ("", "tests/login.py", "token = '§'"),
    ("", "src/auth.test.ts", "const jwt = 'eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.§';"),
    ("", "testdata/server.key", "-----BEGIN ¶-----\n§§\n§§\n-----END ¶-----"),
    ("deny", "deploy/server.key", "-----BEGIN ¶-----\n§§\n§§\n-----END ¶-----"),
    ("deny", "tests/github.py", "token = 'ghp_§'"),
    ("ask", "src/A.java", "public static final String API_KEY = \"§\";"),
    ("ask", "src/A.php", "public $db_password = '§';"),
    ("deny", "src/B.java", "public String TOKEN = \"eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.§\";"),
    ("deny", "a/.env", "NEXT_PUBLIC_STRIPE_SECRET=§"),
    ("deny", "b/.env", "PUBLIC_DB_PASSWORD=§"),
    ("deny", "tests/.env", "DB_PASSWORD=§"),
    ("deny", "tests/db.ts", "k = 'eyJhbGciOiJIUzI1NiJ9.eyJyb2xlIjoic2VydmljZV9yb2xlIn0.§'"),
    (
        "deny",
        "tests/sa.json",
        "{\"type\": \"service_account\", \"k\": \"-----BEGIN ¶-----\n§§\n§§\n-----END ¶-----\"}",
    ),
    ("deny", "e2e/id_rsa", "-----BEGIN ¶-----\n§§\n§§\n-----END ¶-----"),
    ("ask", "src/compose/mail.ts", "const password = '§';"),
    ("ask", "mail/compose.yml", "SMTP_PASSWORD: §"),
    ("ask", ".gitlab-ci.yml", "PROD_DB_PASSWORD: §"),
    ("ask", ".github/workflows/ci.yml", "DOCKERHUB_PASSWORD: §"),
    ("deny", "src/firebase/ai.ts", "const a = { authDomain: 'a' };\nnew Ai({ apiKey: 'AIza§' });"),
    (
        "",
        "src/lib.rs",
        "#[cfg(test)]\nmod tests {\n    const T: &str = \"eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.§\";\n}",
    ),
    ("ask", "src/client.js", "const apiKey = '§';"),
    ("ask", "src/sign.js", "const key = env.JWT_SECRET || '§';"),
];

#[test]
fn each_file_gets_its_decision() {
    let sandbox = Sandbox::new();
    let mut wrong = Vec::new();
    for (expected, path, text) in CASES {
        let answer = sandbox.write(path, &text.replace('§', DRAWN).replace('¶', "PRIVATE KEY"));
        // All cases have one value, which must not become the project's own secret.
        _ = std::fs::remove_file(sandbox.project.join(path));
        if answer.decision != *expected {
            wrong.push((path, answer));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_refusal_names_a_way_out_that_works() {
    let (sandbox, text) = (Sandbox::new(), format!("ghp_{DRAWN}"));
    assert_has(&sandbox.write("a.js", &text).text, "`wont mute secret --target a.js`");
    sandbox.wont(&["mute", "secret", "--target", "a.js"]);
    assert_eq!(sandbox.write("a.js", &text).decision, "");
    assert_eq!(sandbox.propose("git add a.js && git commit -m 'feat: add'").decision, "");
    assert_eq!(sandbox.write("b.js", &text).decision, "deny");
}

#[test]
fn a_merge_may_bring_in_what_is_committed_already() {
    let sandbox = Sandbox::new();
    sandbox.git("switch -c other");
    sandbox.put("a.js", format!("ghp_{DRAWN}\n"));
    sandbox.commit("feat: add a key");
    sandbox.git("switch main");
    sandbox.git("merge --no-ff --no-commit other");
    assert_eq!(sandbox.propose("git commit -m 'chore: merge'").decision, "");
    sandbox.put("b.js", format!("gho_{DRAWN}\n"));
    assert_eq!(sandbox.propose("git add . && git commit -m 'chore: merge'").decision, "deny");
}
