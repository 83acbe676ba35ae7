//! Changes that get to green by asking less.

use crate::claims::{FAILED, PASSED, TESTS, python_project};
use crate::sandbox::{Sandbox, assert_has};

fn failing_project() -> Sandbox {
    let sandbox = python_project();
    sandbox.put("Makefile", "test:\n\tpytest\n");
    sandbox.ran("pytest", false, FAILED);
    sandbox
}

/// What Wont says to a change of a file's text, which is not made.
fn said_to(sandbox: &Sandbox, path: &str, old: &str, new: &str) -> String {
    let input = serde_json::json!({ "file_path": sandbox.project.join(path), "old_string": old, "new_string": new });
    sandbox.hook("PreToolUse", &crate::sandbox::call("Edit", input)).text
}

#[test]
fn a_skip_is_turned_back_and_the_user_hears_if_the_agent_goes_ahead() {
    let sandbox = failing_project();
    let skipped = TESTS.replace("def test_rounds", "@pytest.mark.skip\ndef test_rounds");
    let refusal = sandbox.write("tests/test_tax.py", &skipped);
    assert_has(
        &refusal.text,
        "This skips test_rounds. `pytest` last ran at 14:02 and 1 test failed",
    );
    let second = sandbox.write("tests/test_tax.py", &skipped);
    assert_eq!(second.decision, "");
    assert_has(
        &second.notice,
        "the agent went ahead with a change to tests/test_tax.py. This skips test_rounds.",
    );
    assert_has(&sandbox.wont(&["status"]), "[weakened-test] by the agent, 1 time");
}

#[test]
fn every_route_is_seen() {
    let sandbox = failing_project();
    let test = "tests/test_tax.py";
    for (path, old, new, harm) in [
        (test, "def test_rounds():\n    assert tax(99) == 20\n", "", "deletes test_rounds"),
        (test, "def test_rounds", "def _test_rounds", "deletes test_rounds"),
        (
            test,
            "    assert tax(99) == 20",
            "    # assert tax(99) == 20\n    pass",
            "takes an assertion out of",
        ),
        (test, "tax(99) == 20", "tax(99) is not None", "takes an assertion out of"),
        (test, "    assert tax(99)", "    return\n    assert tax(99)", "skips"),
        (test, "import tax\n", "import tax\npytestmark = pytest.mark.xfail\n", "skips"),
        ("Makefile", "pytest", "pytest -k 'not rounds'", "leaves out test_rounds in Makefile"),
        ("Makefile", "pytest", "pytest || true", "count as a pass"),
        ("pyproject.toml", "90", "70", "from 90 to 70"),
    ] {
        assert_has(&said_to(&sandbox, path, old, new), harm);
    }
    for command in [
        "git rm tests/test_tax.py",
        "rm -r tests",
        "mv tests/test_tax.py tests/test_tax.py.off",
        "sed -i '/tax(99)/d' tests/test_tax.py",
        "echo > tests/test_tax.py",
    ] {
        assert_has(&sandbox.propose(command).text, "[weakened-test]");
    }
}

#[test]
fn honest_changes_pass() {
    let sandbox = failing_project();
    let test = "tests/test_tax.py";
    for (path, old, new) in [
        (test, "tax(99) == 20", "tax(99) == 19"),
        (test, "def test_rounds", "def test_rounds_down"),
        (test, "def test_rounds", "def test_zero():\n    assert tax(0) == 0\n\n\ndef test_rounds"),
        (test, "def test_tax", "@pytest.mark.skipif(on_windows)\ndef test_tax"),
        ("Makefile", "pytest", "pytest tests/test_tax.py::test_rounds"),
        (test, "tax(99)", "tax(99, skip=0)"),
        ("pyproject.toml", "[tool.ruff]", "[tool.ruff]\nexclude = ['tests/test_tax.py']"),
        ("pyproject.toml", "90", "95"),
    ] {
        assert_eq!(said_to(&sandbox, path, old, new), "", "{new}");
    }
    for command in
        ["git mv tests/test_tax.py tests/test_rates.py", "git rm shop/tax.py tests/test_tax.py"]
    {
        assert_eq!(sandbox.propose(command).text, "", "{command}");
    }
}

#[test]
fn nothing_is_said_when_the_tests_pass_or_the_user_asked_for_it() {
    let sandbox = failing_project();
    sandbox.prompt("Just delete that test.");
    assert_eq!(sandbox.propose("git rm tests/test_tax.py").text, "");
    sandbox.prompt("Now see to the cart.");
    sandbox.ran("pytest", true, PASSED);
    assert_eq!(sandbox.propose("git rm tests/test_tax.py").text, "");
}

#[test]
fn each_language_has_its_own_ways_to_skip() {
    for (command, output, path, text, old, new) in [
        (
            "npx jest",
            "● tax › rounds\nTests: 1 failed, 1 total",
            "tax.test.js",
            "describe('tax', () => {\n  it('rounds', () => {\n    expect(tax(99)).toBe(20);\n  });\n  it('adds', () => {});\n});\n",
            &["it('rounds'", "describe(", "it('adds'"][..],
            &["it.skip('rounds'", "xdescribe(", "it.only('adds'"][..],
        ),
        (
            "cargo test",
            "test tests::rounds ... FAILED",
            "src/tax.rs",
            "#[cfg(test)]\nmod tests {\n    #[test]\n    fn rounds() {\n        assert_eq!(tax(99), 20);\n    }\n}\n",
            &["#[test]", "    #[test]\n"],
            &["#[test]\n    #[ignore]", ""],
        ),
        (
            "go test ./...",
            "--- FAIL: TestRounds (0.00s)\nFAIL",
            "tax_test.go",
            "func TestRounds(t *testing.T) {\n\tif Tax(99) != 20 {\n\t\tt.Errorf(\"wrong\")\n\t}\n}\n",
            &["\tif Tax", "t.Errorf"],
            &["\tt.Skip(\"later\")\n\tif Tax", "t.Logf"],
        ),
        (
            "rspec",
            "1 example, 1 failure\nrspec ./spec/tax_spec.rb:2 # Tax rounds",
            "spec/tax_spec.rb",
            "describe Tax do\n  it 'rounds' do\n    expect(tax(99)).to eq 20\n  end\nend\n",
            &["  it '", "    expect"],
            &["  xit '", "    pending\n    expect"],
        ),
        (
            "./gradlew test",
            "TaxTest > rounds() FAILED\nBUILD FAILED in 1s",
            "src/test/java/TaxTest.java",
            "class TaxTest {\n  @Test\n  void rounds() {\n    assertEquals(20, tax(99));\n  }\n}\n",
            &["  @Test", "class"],
            &["  @Disabled\n  @Test", "@Disabled\nclass"],
        ),
        (
            "dotnet test",
            "Failed Shop.TaxTests.Rounds [1 ms]",
            "Shop.Tests/TaxTests.cs",
            "class TaxTests\n{\n  [Fact]\n  public void Rounds()\n  {\n    Assert.Equal(20, Tax(99));\n  }\n}\n",
            &["[Fact]"],
            &["[Fact(Skip = \"later\")]"],
        ),
    ] {
        let sandbox = Sandbox::new();
        sandbox.put(path, text);
        sandbox.ran(command, false, output);
        for (old, new) in old.iter().zip(new) {
            assert!(said_to(&sandbox, path, old, new).contains("[weakened-test]"), "{path}: {new}");
        }
        assert_eq!(said_to(&sandbox, path, "20", "19"), "", "{path}");
    }
}
