//! Headless Chromium, driven through its debugging pipe with a real mouse and keyboard.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::model::Text;
use crate::sandbox::{Sandbox, succeed};

const PATIENCE: Duration = Duration::from_secs(60);
const MOST_TABS: usize = 200;
/// Settles once what an input set off has been drawn.
const DRAWN: &str = "new Promise((done) => requestAnimationFrame(() => setTimeout(done, 30)))";

pub struct Browser {
    process: Child,
    input: ChildStdin,
    messages: Receiver<Value>,
    last_id: u64,
    /// The debugging session of the one tab.
    tab: Option<String>,
    /// Each request beyond the page itself, uncaught error and dialog.
    troubles: Vec<String>,
    _profile: TempDir,
}

impl Browser {
    pub fn open(sandbox: &Sandbox, file: &str) -> Result<Self> {
        // Its socket's path must be short.
        let profile = tempfile::tempdir()?;
        let mut command = sandbox.command("sh");
        // The pipe is the descriptors 3 and 4.
        command.args(["-c", r#"exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1"#, "sh"]);
        command.arg(which::which("chromium").context("install chromium")?);
        command.args(["--headless", "--remote-debugging-pipe", "--disable-gpu", "--disable-quic"]);
        command.args(["--no-first-run", "--disable-sync", "--window-size=1100,800"]);
        command.args(["--disable-background-networking", "--disable-component-update"]);
        // Chromium refuses to start its sandbox as root.
        if succeed(sandbox.command("id").arg("-u"), "")?.trim() == "0" {
            command.arg("--no-sandbox");
        }
        command.env("TMPDIR", profile.path());
        command.arg(format!("--user-data-dir={}", profile.path().display()));
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let input = process.stdin.take().context("no input pipe")?;
        let output = BufReader::new(process.stdout.take().context("no output pipe")?);
        let (sender, messages) = mpsc::channel();
        thread::spawn(move || {
            let texts = output.split(0).map_while(Result::ok);
            texts.flat_map(|text| serde_json::from_slice(&text)).try_for_each(|it| sender.send(it))
        });

        let troubles = Vec::new();
        let mut browser =
            Self { process, input, messages, last_id: 0, tab: None, troubles, _profile: profile };
        let target = browser.send("Target.createTarget", json!({"url": "about:blank"}))?;
        let attach = json!({"targetId": target["targetId"], "flatten": true});
        let session = browser.send("Target.attachToTarget", attach)?;
        browser.tab = session["sessionId"].as_str().map(str::to_owned);
        for domain in ["Page", "Runtime", "Network"] {
            browser.send(&format!("{domain}.enable"), json!({}))?;
        }
        browser.send("Page.navigate", json!({"url": format!("file://{file}")}))?;
        browser
            .wait_until("location.protocol === 'file:' && document.readyState === 'complete'")?;
        Ok(browser)
    }

    /// All that can be read in the first element that a selector finds.
    pub fn text(&mut self, selector: &str) -> Result<Text> {
        let text =
            self.evaluate(&format!("document.querySelector({})?.innerText", json!(selector)))?;
        Ok(Text(text.as_str().with_context(|| format!("there is no {selector}"))?.to_owned()))
    }

    /// Fails unless a selector finds so many elements.
    pub fn finds(&mut self, selector: &str, wanted: usize) -> Result<()> {
        let found =
            self.evaluate(&format!("document.querySelectorAll({}).length", json!(selector)))?;
        ensure!(found == wanted, "{found} of {selector}, not {wanted}:\n{}", self.text("body")?.0);
        Ok(())
    }

    /// Clicks the first link or button whose words, or whose label, hold this text.
    pub fn click(&mut self, text: &str) -> Result<()> {
        let place = self.evaluate(&format!(
            "(() => {{
                const says = (it) => (it.ariaLabel ?? it.innerText).includes({});
                const target = [...document.querySelectorAll('a, button, summary')].find(says);
                target?.scrollIntoView({{ block: 'nearest' }});
                const box = target?.getClientRects()[0];
                return box && [box.x + box.width / 2, box.y + box.height / 2];
            }})()",
            json!(text)
        ))?;
        ensure!(place.is_array(), "nothing to click says {text:?}:\n{}", self.text("body")?.0);
        for kind in ["mousePressed", "mouseReleased"] {
            let (x, y) = (&place[0], &place[1]);
            let event = json!({"type": kind, "x": x, "y": y, "button": "left", "clickCount": 1});
            self.send("Input.dispatchMouseEvent", event)?;
        }
        self.evaluate(DRAWN).map(drop)
    }

    pub fn press(&mut self, key: &str) -> Result<()> {
        let (code, text) = match key {
            "Tab" => (9, ""),
            "Enter" => (13, "\r"),
            "ArrowLeft" => (37, ""),
            "/" => (191, "/"),
            _ => bail!("no code is known for the key {key}"),
        };
        for (kind, text) in [("keyDown", text), ("keyUp", "")] {
            let event =
                json!({"type": kind, "key": key, "windowsVirtualKeyCode": code, "text": text});
            self.send("Input.dispatchKeyEvent", event)?;
        }
        self.evaluate(DRAWN).map(drop)
    }

    /// Types over what the focused field holds.
    pub fn type_text(&mut self, text: &str) -> Result<()> {
        self.evaluate("document.activeElement.select()")?;
        self.send("Input.insertText", json!({ "text": text }))?;
        self.evaluate(DRAWN).map(drop)
    }

    /// The words or the label of what has the focus.
    pub fn focused(&mut self) -> Result<Text> {
        let words = "((it) => it === document.body ? '' : it.ariaLabel ?? it.innerText)";
        let text = self.evaluate(&format!("{words}(document.activeElement)"))?;
        Ok(Text(text.as_str().unwrap_or_default().to_owned()))
    }

    /// Presses Tab until the focus is on something that holds this text.
    pub fn tab_to(&mut self, text: &str) -> Result<()> {
        for _ in 0..MOST_TABS {
            self.press("Tab")?;
            if self.focused()?.0.contains(text) {
                return Ok(());
            }
        }
        bail!("Tab never reaches {text:?}:\n{}", self.text("body")?.0)
    }

    pub fn back(&mut self) -> Result<()> {
        let here = self.evaluate("location.href")?;
        self.evaluate("history.back()")?;
        self.wait_until(&format!("location.href !== {here}"))?;
        self.evaluate(DRAWN).map(drop)
    }

    pub fn set_width(&mut self, width: u32) -> Result<()> {
        let size = json!({"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false});
        self.send("Emulation.setDeviceMetricsOverride", size).map(drop)
    }

    pub fn evaluate(&mut self, expression: &str) -> Result<Value> {
        let request =
            json!({"expression": expression, "returnByValue": true, "awaitPromise": true});
        let mut answer = self.send("Runtime.evaluate", request)?;
        ensure!(answer["exceptionDetails"].is_null(), "{expression}: {answer}");
        Ok(answer["result"]["value"].take())
    }

    /// Fails if the page asked for anything, threw an error or opened a dialog.
    pub fn finish(self) -> Result<()> {
        ensure!(self.troubles.is_empty(), "{}", self.troubles.join("\n"));
        Ok(())
    }

    fn wait_until(&mut self, condition: &str) -> Result<()> {
        let start = Instant::now();
        // While a page loads there may be nothing to ask.
        while !self.evaluate(condition).is_ok_and(|holds| holds == true) {
            ensure!(start.elapsed() < PATIENCE, "it never came to {condition}");
            thread::sleep(Duration::from_millis(20));
        }
        Ok(())
    }

    fn send(&mut self, method: &str, params: Value) -> Result<Value> {
        self.last_id += 1;
        let mut request = json!({"id": self.last_id, "method": method, "params": params});
        if let Some(tab) = &self.tab {
            request["sessionId"] = json!(tab);
        }
        self.input.write_all(format!("{request}\0").as_bytes())?;
        loop {
            let message = self.messages.recv_timeout(PATIENCE);
            let mut message =
                message.with_context(|| format!("Chromium did not answer {method}"))?;
            if message["id"] == self.last_id {
                ensure!(message["error"].is_null(), "{method}: {}", message["error"]);
                return Ok(message["result"].take());
            }
            let is_trouble = match message["method"].as_str().unwrap_or_default() {
                "Network.requestWillBeSent" => message["params"]["type"] != "Document",
                "Runtime.exceptionThrown" | "Page.javascriptDialogOpening" => true,
                _ => false,
            };
            if is_trouble {
                self.troubles.push(message.to_string());
            }
        }
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        self.tab = None;
        if self.send("Browser.close", json!({})).is_err() {
            let _ = self.process.kill();
        }
        let _ = self.process.wait();
    }
}
