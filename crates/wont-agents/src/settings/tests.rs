use super::*;

fn in_json(binary: &str) -> Addition {
    let group = json!({"hooks": [hook(binary, "codex", 5)]});
    let hooks = vec![("Stop", vec![group.clone()]), ("PreToolUse", vec![group.clone(), group])];
    Addition(Form::Json { hooks, server: Some(json!({"command": binary})) })
}

fn in_toml(binary: &str) -> Addition {
    Addition(Form::Toml { server: json!({"command": binary, "args": ["mcp"]}) })
}

fn assert_reversible(addition: &Addition, original: &str) {
    let added = addition.add(original).unwrap();
    assert!(added.contains("neil"), "{added}");
    assert_eq!(addition.add(&added).unwrap(), added);
    assert_eq!(addition.remove(&added, &addition.empty_tables(original)).unwrap(), original);
}

#[test]
fn an_uninstall_gives_back_the_same_bytes() {
    const BINARY: &str = "/o'neil é/wont";
    for original in [
        "{}",
        "{\n}\n",
        "{ // none  \n}",
        "\u{feff}{\r\n\t\"z\": \"http://é\\\\\", /* a { */\r\n\t\"a\": \"}\" // é\r\n}\r\n",
        r#"{ "hooks": {}, "mcpServers": {"other": {}} }"#,
        r#"{"hooks": {"Stop": [], "Other": []}}"#,
        "// top\n{\n  // first\n  \"hooks\": {\n    \"Stop\": [\n      {\"hooks\": [{\"command\": \"x\"}]}\n    ]\n  }\n}\n",
    ] {
        assert_reversible(&in_json(BINARY), original);
    }
    for original in [
        "",
        "model = 'x' # mine",
        "\u{feff}# top\r\nmodel = \"x\"\r\n\r\n[mcp_servers.docs]\r\nurl = 'u'\r\n\r\n[tui]\r\na = 1\r\n# end\r\n",
        "[mcp_servers]\n",
        "a.b = 1\r\nc = '''x\ny'''\na.d = 3\n# [mcp_servers.old]",
        "mcp_servers.docs.url = 'u'\n",
        "mcp_servers = {docs = {url = 'u'}}",
    ] {
        assert_reversible(&in_toml(BINARY), original);
    }
}

#[test]
fn a_comment_stays_on_its_line() {
    let added = in_json("/wont").add("{\n  \"a\": 1 // why\n}\n").unwrap();
    assert!(added.starts_with("{\n  \"a\": 1, // why\n  \"hooks\""), "{added}");
}

#[test]
fn what_is_not_settings_is_left_alone() {
    for text in
        ["{", "[]", r#"{"hooks": []}"#, r#"{"hooks": {"Stop": {}}}"#, r#"{"mcpServers": 1}"#]
    {
        assert_eq!(in_json("/wont").add(text), None, "{text}");
    }
    for text in ["model = ", "mcp_servers = 1"] {
        assert_eq!(in_toml("/wont").add(text), None, "{text}");
    }
    let whole = Addition(Form::Whole { text: "// Wont's.\nnew".into() });
    assert_eq!(whole.add("// Mine."), None);
    assert_eq!(whole.remove("// Mine.", &[]).unwrap(), "// Mine.");
    assert_eq!(whole.add("// Wont's.\nold").unwrap(), "// Wont's.\nnew");
}

#[test]
fn a_server_that_the_user_set_up_stays() {
    let own = "[mcp_servers.wont]\ncommand = 'mine'\n";
    assert_eq!(in_toml("/wont").add(own).unwrap(), own);
    assert_eq!(in_toml("/wont").remove(own, &[]).unwrap(), own);
    let own = r#"{"mcpServers": {"wont": {"command": "mine"}}}"#;
    assert_eq!(in_json("/wont").remove(&in_json("/wont").add(own).unwrap(), &[]).unwrap(), own);
}

#[test]
fn what_the_user_added_since_keeps_its_place_and_its_comments() {
    let added = in_json("/old/wont").add("{\n}\n").unwrap();
    let added = splice::insert(&added, &[HOOKS, "Stop"], None, "/* mine */ 1").unwrap();
    let added = added.replace("\"Stop\": [", "\"Stop\": [ // why");
    let moved = in_json("/new/wont").add(&added).unwrap();
    let stop = &splice::value_of(&moved).unwrap()[HOOKS]["Stop"];
    assert_eq!(*stop, json!([{"hooks": [hook("/new/wont", "codex", 5)]}, 1]));

    let bare = in_json("/old/wont").remove(&moved, &[]).unwrap();
    assert_eq!(splice::value_of(&bare).unwrap(), json!({"hooks": {"Stop": [1]}}));
    assert!(bare.contains("// why") && bare.contains("/* mine */"), "{bare}");
}

#[test]
fn a_server_from_another_machine_gives_way() {
    for addition in [in_json, in_toml] {
        let moved = addition("/new/wont").add(&addition("/gone/wont").add("").unwrap()).unwrap();
        assert!(moved.contains("/new/wont") && !moved.contains("/gone"), "{moved}");
    }
}

#[test]
fn what_the_client_added_to_the_server_goes_with_it() {
    let added = in_toml("/wont").add("[tui]\na = 1\n").unwrap();
    for (more, kept) in [
        ("enabled = true\n", ""),
        ("\n[mcp_servers.wont.env]\nA = 'b'\n", ""),
        ("\n# Trusted.\n[hooks.state]\n", "\n# Trusted.\n[hooks.state]\n"),
    ] {
        let bare = in_toml("/wont").remove(&format!("{added}{more}"), &[]).unwrap();
        assert_eq!(bare, format!("[tui]\na = 1\n{kept}"));
    }
}
