use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::providers::{Alphabet, FORMATS};
use super::*;

/// Random text that is the same in every run.
fn drawn(alphabet: Alphabet, length: usize, seed: u64) -> String {
    let letters: Vec<u8> =
        (0..128).filter(|byte| alphabet.has(*byte) && !b".=~".contains(byte)).collect();
    let letters = if alphabet == Alphabet::Hex { b"0123456789abcdef".to_vec() } else { letters };
    let draw = |at: usize| xxhash_rust::xxh3::xxh3_64_with_seed(&at.to_le_bytes(), seed) as usize;
    (0..length).map(|at| char::from(letters[draw(at) % letters.len()])).collect()
}

fn random(length: usize) -> String {
    drawn(Alphabet::Alphanumeric, length, 7)
}

/// Checks that the secret, put in place of `§`, is all that goes, in plain text and inside JSON.
fn assert_hidden(forms: &str, secret: &str) {
    let mut faults = Vec::new();
    for form in forms.lines().map(|form| form.trim().replace('↵', "\n")) {
        let (text, expected) = (form.replace('§', secret), form.replace('§', MARKER));
        let json = |text: &str| serde_json::to_string(text).unwrap();
        for (text, expected) in [(json(&text), json(&expected)), (text, expected)] {
            if redact(&text) != expected || redact(&expected) != expected {
                faults.push(format!("{text} became {}", redact(&text)));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn every_provider_token_is_found_and_hidden() {
    for &(kind, prefixes, alphabet, length) in FORMATS {
        for (seed, prefix) in (0..8).zip(prefixes.iter().cycle()) {
            let token = format!("{prefix}{}", drawn(alphabet, length, seed));
            assert_hidden("§\nuse § here\n(§)\nfirst↵§↵next", &token);
            let kinds: Vec<_> = find(&token).iter().map(|secret| secret.kind).collect();
            assert_eq!(
                kinds,
                Vec::from_iter((!prefix.contains("test")).then_some(kind)),
                "{token}"
            );
        }
    }
}

#[test]
fn hardly_any_drawn_token_is_taken_for_a_word_or_a_dummy() {
    let forms = [
        ("ghp_§", Alphabet::Alphanumeric, 36),
        ("AKIA§", Alphabet::Upper, 16),
        ("sk-ant-§", Alphabet::UrlSafe, 95),
        ("api_key: §", Alphabet::Hex, 32),
        ("SECRET=§", Alphabet::Wide, 40),
        ("API_TOKEN=§", Alphabet::Alphanumeric, 24),
    ];
    for (form, alphabet, length) in forms {
        let texts: Vec<_> =
            (0..1000).map(|seed| form.replace('§', &drawn(alphabet, length, seed))).collect();
        let kept: Vec<_> = texts.iter().filter(|text| redact(text) == **text).collect();
        assert!(kept.is_empty(), "{kept:?}");
        let missed: Vec<_> = texts.iter().filter(|text| find(text).is_empty()).collect();
        assert!(missed.len() <= 10, "{missed:?}");
    }
}

const PASSWORD_FORMS: &str = r#"DB_PASSWORD=§
    export PGPASSWORD='§' && psql
    MYSQL_PWD=§ mysql
    SMTP_PASS=§
    password = "§"
    password: §↵user: me
    password: |↵  §↵user: me
    {"user": "me", "password": "§"}
    {'db_passwd': '§'}
    config["password"] = "§"
    :password => '§',
    const adminPassword: string = `§`;
    let password: &str = "§";
    if (password === "§") {
    spring.datasource.password=§
    Server=db;User Id=sa;Password=§;Encrypt=true
    https://host/login?user=me&password=§&next=1
    <password>§</password>
    <add key="DbPassword" value="§"/>
    - name: DB_PASSWORD↵  value: §
    ${DB_PASSWORD:-§}
    tool --password § --verbose
    tool --db-password=§
    mysql -u root -p§ shop
    sshpass -p '§' ssh -p 2222 host
    docker login -u me -p § registry
    echo -n "§" | docker login -u me --password-stdin
    redis-cli -h cache -a § ping
    curl -s \↵  -u me:§ https://host
    postgres://app:§@db.shop.io:5432/shop
    redis://:§@cache
    ALTER USER app WITH PASSWORD '§';
    CREATE USER app IDENTIFIED BY '§';
    my password is §
    The password for staging is §.
    **Password:** §
    Cookie: theme=dark; session=§; Path=/account"#;

#[test]
fn a_password_is_hidden_whatever_it_looks_like() {
    for password in [
        "swordfish",
        "hunter2",
        "Tr0ub4dor!3x",
        "p@ss#w0rd",
        "wörter-büch9",
        "Summer2024!",
        "correct-horse-battery",
        "Sw0rd$fish",
        "SuperSecretPass",
        "12345678",
    ] {
        assert_hidden(PASSWORD_FORMS, password);
    }
    assert_hidden("password = \"§\"\n--passphrase '§'", "correct horse battery staple");
    assert_hidden(
        "machine host login me password §\nuser.setPassword(\"§\")\nuse password § for it",
        "Tr0ub4dor!3x",
    );
    assert_hidden("mysql://root:§@db/shop", "ab/cd+ef9");
}

#[test]
fn a_key_is_hidden_wherever_it_is_named() {
    let forms = r#"API_KEY=§
        STRIPE_KEY="§"
        SECRET_FOR_BILLING=§
        aws_secret_access_key = §
        aws configure set aws_secret_access_key §
        ENV API_TOKEN §
        {"accessToken":"§","expires":3600}
        client_secret: §
        token: §
        os.environ.setdefault("API_KEY", "§")
        //registry.npmjs.org/:_authToken=§
        curl -H "X-Api-Key: §" https://host
        curl -H 'Authorization: Bearer §'
        Authorization: Basic §
        headers: { Authorization: "token §" }
        Set-Cookie: id=§; HttpOnly
        curl -u §: https://host
        https://§@github.com/me/shop.git
        https://host/file?sv=2024&sig=§&se=1
        https://hooks.slack.com/services/§
        AccountName=shop;AccountKey=§;
        here is my API key: §
        the token is §, keep it safe"#;
    for key in
        [random(40), drawn(Alphabet::Hex, 32, 3), "3f2b8c1e-9d4a-4e7b-a1c5-6f0d2e8b7a94".into()]
    {
        assert_hidden(forms, &key);
    }
    assert_hidden("§\njwt=§;", &format!("eyJ{}.eyJ{}.{}", random(20), random(50), random(43)));
    assert_hidden("https://api.telegram.org/bot1234567890:§/getMe", &format!("AA{}", random(33)));
}

#[test]
fn a_private_key_is_hidden_at_any_length_and_however_it_is_cut() {
    let armour = |word: &str| format!("-----{word} RSA PRIVATE {}-----", "KEY");
    let lines: Vec<String> = (0..400)
        .map(|seed| drawn(Alphabet::Alphanumeric, 64, seed))
        .chain(["q8Zw=".into()])
        .collect();
    let (begin, end) = (armour("BEGIN"), armour("END"));
    for joint in [
        "\n",
        "\r\n",
        "\\n",
        " ",
        "\n    ",
        "\n+",
        "\n    12→",
        "\n    12\t",
        "\\n\" +\n  \"",
        "\nkeys/id.pem:7:",
    ] {
        let body = lines.join(joint);
        let whole = format!("{begin}{joint}{body}{joint}{end}\nafter");
        assert_eq!(find(&whole).len(), 1, "{joint:?}");
        let encrypted = format!(
            "{begin}{joint}Proc-Type: 4,ENCRYPTED{joint}DEK-Info: AES-128-CBC,{}{joint}{joint}{body}\nafter all",
            drawn(Alphabet::Hex, 32, 1)
        );
        for text in [
            whole,
            encrypted,
            format!("{begin}{joint}{body}\nafter all"),
            format!("{body}{joint}{end}\nafter"),
        ] {
            let redacted = redact(&text);
            assert!(
                lines.iter().all(|line| !redacted.contains(line)) && redacted.contains("after"),
                "{joint:?}: {}",
                &redacted[..redacted.floor_char_boundary(300)]
            );
        }
    }
    let mention =
        format!("if (text.startsWith(\"{begin}\")) return parsePrivateKeyFromText(text);");
    assert_eq!(redact(&mention), mention);
    assert_eq!(find(&format!("{begin}\nMIIEow...\n{end}")), []);
}

#[test]
fn ordinary_text_is_left_alone() {
    let texts = r#"password: string;
        password: Optional[str] = None
        connect(user=user, password=password)
        const password = req.body.password;
        password = getpass.getpass("Password: ")
        self.password = password
        let token = next_token(&mut lexer)?;
        api_key = os.environ["API_KEY"]
        apiKey: process.env.OPENAI_API_KEY,
        GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}
        DB_PASSWORD=$DB_PASSWORD
        API_KEY=<your key>
        PWD=/home/me/shop
        password: "Password is required",
        The password is required, and the token is invalid.
        max_tokens: 4096, input_tokens=123456789
        id-token: write
        <li key="row-12345678">
        cache_key: 9f86d081884c7d659a2feaa0c55ad015
        commit 2c26b46b68ffc68ff99b453c1d30413413422d70
        "integrity": "sha512-z4PhNX7vuL3xVChQ1m2AB9Yg5AULVxXcg/SpIdNs6c5H0NE8XYXysP+DGNKHfuwvY7kxvUdBeoGlODJ6+SfaPg=="
        task-management-service-v2 sk-learn-compatible-estimators re_export_everything_from_the_module_below
        NPM_TOKEN  2026-03-06T13:20:39Z
        --- PASS: TestLogin2 (0.01s)
        Author: Dev <dev@example.com>
        mkdir -p build && ssh -p 2222 host && mysql -p shop
        http://localhost:3000/@scope/name ssh://git@github.com:22/me/shop
        fn login(user: &str, password: &str) {
        if password is None:
        let key = PrivateKeyDer::Pkcs8(PrivatePkcs8KeyDer::from(bytes));
        password = base64.b16encode(random_bytes[8:])
        const STATUS_WRONG_PASSWORD: NTSTATUS = 0xC000006A;
        getpass(prompt='Password: ', stream=None)
        grep -E 'API_KEY|secret|password|token2fa' src
        The result is `"PASS"` or `"FAIL"`; set `API_KEY` or `.env`
        npm i react@18.2.0 npm:left-pad@1.3.0 && docker pull node:22@sha256:1234abcd
        echo main | git rev-list --stdin && echo root | grep -f - /etc/passwd
        Authorization: Bearer $TOKEN, or a bearer token of your own"#;
    let changed: Vec<_> = texts.lines().filter(|text| redact(text) != *text).map(redact).collect();
    assert!(changed.is_empty(), "{changed:#?}");
}

#[test]
fn only_real_credentials_are_found() {
    let real = [
        format!("const apiKey = \"{}\";", random(32)),
        format!("AWS_SECRET_ACCESS_KEY={}/{}", random(20), random(19)),
        format!("postgres://app:{}@db.shop.io/shop", "Tr0ub4dor3x"),
        format!("DB_PASSWORD={}", "vK9#mQ2x!Lp7"),
        format!("curl -H 'Authorization: Bearer {}'", random(40)),
    ];
    for text in real {
        assert_eq!(find(&text).len(), 1, "{text}");
    }
    let harmless = [
        format!("AKIA{}", "IOSFODNN7EXAMPLE"),
        format!("aws_secret_access_key = wJalrXUtnFEMI/K7MDENG/bPxRfiCY{}", "EXAMPLEKEY"),
        format!("ghp_{}", "x".repeat(36)),
        format!("ghp_{}", "abcdefghijklmnopqrstuvwxyz0123456789"),
        format!("sk-ant-{}", "api03-your-key-goes-here-and-nowhere-else"),
        format!("STRIPE_KEY=pk_live_{}", random(24)),
        format!("FAKE_API_KEY={}", random(32)),
        format!("key: {}", random(32)),
        format!("password_hash = \"$2b$12${}\"", random(53)),
        "postgres://postgres:postgres@localhost:5432/shop".into(),
        "postgres://user:password@db.shop.io/shop".into(),
        "POSTGRES_PASSWORD: changeme".into(),
        "def sign(private_key: ed25519.Ed25519PrivateKey):".into(),
        "login({ password: 'Password123!' })".into(),
        "JWT_SECRET=dev-secret-do-not-use-in-production".into(),
    ];
    for text in harmless {
        assert_eq!(find(&text), [], "{text}");
    }
}

#[test]
fn credential_files_are_known_by_name() {
    for path in [
        ".env",
        "api/.env.production",
        "prod.env",
        "C:\\me\\.ssh\\id_rsa",
        ".aws/credentials",
        "service-account.json",
    ] {
        assert!(is_credential_file(path), "{path}");
    }
    for path in [
        ".env.example",
        ".env.local.sample",
        "id_rsa.pub",
        "src/env.ts",
        "bin/env",
        "config",
        "service-account.yaml",
    ] {
        assert!(!is_credential_file(path), "{path}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn redacting_twice_changes_nothing(
        pieces in prop::collection::vec(prop::sample::select(vec![
            "password", "token", "API_KEY", "=", ": ", " ", "\"", "'", "\\", "\n", "é", "→", "://", "@", ":", " is ", " -p", "mysql",
            "curl -u ", "Bearer ", "Cookie: ", "ghp_", "eyJ", ".", "x9Kq2LmZ7pW4vB8n", "-----BEGIN PRIVATE KEY-----",
            "-----END PRIVATE KEY-----", "[", "]", "<", ">", ",", ";", "value", "identified by ", "Authorization",
            "echo ", " | ", "sudo -S ", "<<<", "secret set ", "htpasswd -b ", ".fill(", "tcp(", "||", "│", "\n|---|\n", "密码",
            "Passwort ", "\x1b[0m", "$", "(", ")", "cat .env", "}",
        ]), 0..14),
    ) {
        let text = pieces.concat();
        let once = redact(&text);
        prop_assert_eq!(&redact(&once), &once);
        let mut found = Found::default();
        found.in_command(&text);
        found.in_credential_file(".env", &mut text.clone());
        for secret in find_in_file(".env", &text) {
            prop_assert!(text.get(secret.range).is_some());
        }
    }
}
