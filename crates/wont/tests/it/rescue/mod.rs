//! The safety net. The files that these tests ruin are their own, in their own project.

mod bringing_back;
mod coverage;
mod notices;

use std::fs;

use serde_json::{Value, json};

use crate::sandbox::{Answer, Sandbox, call};

const PLAN: &str =
    "# Plan\n\nMove refunds behind the queue, then retire the nightly batch before March.\n";
const CART: &str = "export function total(items) {\n  return items.reduce((sum, item) => sum + item.price, 0);\n}\n";
const REFUND: &str = "export function refund(order) {\n  return order.paid - order.shipping - order.restockingFee;\n}\n";
const RESULTS: &str = "trial,accuracy\nbaseline,0.71\nwider,0.78\n";

/// A session has started in a project with an untracked, a modified and an ignored file.
fn at_work(mut sandbox: Sandbox) -> Sandbox {
    sandbox.put("src/cart.js", CART);
    sandbox.put(".gitignore", "data/\nnode_modules/\ndist/\n.env\n");
    sandbox.commit("feat: add the cart");
    sandbox.put("plan.md", PLAN);
    sandbox.put("src/cart.js", format!("{CART}{REFUND}"));
    sandbox.put("data/results.csv", RESULTS);
    sandbox.start("first");
    sandbox
}

impl Sandbox {
    /// Reports a call, which goes ahead as after a yes. `effect` stands for what it does.
    fn during_tool(&self, tool: &str, input: Value, effect: impl FnOnce()) -> Answer {
        let mut fields = call(tool, input);
        self.hook("PreToolUse", &fields);
        effect();
        fields["tool_response"] = json!({ "stdout": "" });
        let mut answer = self.hook("PostToolUse", &fields);
        let later = self.hook("PostToolBatch", &json!({ "tool_calls": [] }));
        answer.text += &later.text;
        answer.notice += &later.notice;
        answer
    }

    fn during(&self, command: &str, effect: impl FnOnce()) -> Answer {
        self.during_tool("Bash", json!({ "command": command }), effect)
    }

    fn delete(&self, path: &str) {
        fs::remove_file(self.project.join(path)).unwrap();
    }

    fn text_of(&self, path: &str) -> String {
        fs::read_to_string(self.project.join(path)).unwrap()
    }

    /// The paths that `wont rescue` lists under a key.
    fn listed(&self, key: &str) -> Vec<String> {
        let rows = self.json(&["rescue"])[key].as_array().unwrap().clone();
        let mut paths: Vec<_> =
            rows.iter().map(|row| row["path"].as_str().unwrap().to_owned()).collect();
        paths.sort();
        paths
    }
}

#[track_caller]
fn assert_no_loss(answer: &Answer) {
    assert!(!answer.text.contains("[rescue]") && !answer.notice.contains("was lost"), "{answer:?}");
}
